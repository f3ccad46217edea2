import { type Context, createContext } from "preact";
import type { Launch } from "../protocol.ts";

export const LaunchContext: Context<Launch> = createContext<Launch>({ label: "", readOnly: true, policies: [] });

export const READ_ONLY = "This studio was launched with --read-only.";
