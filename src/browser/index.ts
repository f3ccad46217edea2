export type { Surface, SurfaceNode } from "../signals/experience.ts";
export type { Rating, Signal, SignalBatch, View } from "../signals/signal.ts";
export type { CollectorOptions, NodeOptions } from "./collector.ts";
export { SignalCollector } from "./collector.ts";
export { observe } from "./observe.ts";
export type { RenderOptions } from "./render.ts";
export { renderSurface } from "./render.ts";
export { SURFACE_CSS } from "./surface-css.ts";
export type { Send } from "./transport.ts";
