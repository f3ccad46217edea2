export type { StudioOptions } from "./options.ts";
export type { Studio } from "./server.ts";
export { startStudio } from "./server.ts";
