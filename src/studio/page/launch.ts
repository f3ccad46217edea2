import { type Context, createContext } from "preact";
import type { Launch } from "../protocol.ts";

export const NOT_YET_KNOWN: Launch = { label: "", readOnly: true, policies: [] };

export const LaunchContext: Context<Launch> = createContext(NOT_YET_KNOWN);

export const READ_ONLY = "This studio was launched with --read-only.";
