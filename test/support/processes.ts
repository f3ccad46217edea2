/** Arguments that make `node` run a TypeScript file of this project against the sources. */
export const FROM_SOURCE: readonly string[] = ["--conditions=loom-source", "--import", import.meta.resolve("tsx")];
