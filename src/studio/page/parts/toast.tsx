import type { VNode } from "preact";
import { Cell, useCell } from "../cell.ts";

const SHOWN_MS = 6000;
const message = new Cell<string>("");
let timer: ReturnType<typeof setTimeout> | undefined;

export function announce(text: string): void {
  message.set(text);
  clearTimeout(timer);
  timer = setTimeout(() => message.set(""), SHOWN_MS);
}

export function Toast(): VNode {
  return <output class="toast">{useCell(message)}</output>;
}
