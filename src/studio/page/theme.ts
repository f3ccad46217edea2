import { Cell } from "./cell.ts";

const KEY = "loom-theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

export const dark = new Cell<boolean>(false);

function apply(): void {
  const chosen = localStorage.getItem(KEY);
  dark.set(chosen ? chosen === "dark" : systemIsDark.matches);
  document.documentElement.style.colorScheme = dark.value ? "dark" : "light";
}

/** Switching back to the system's theme follows the system again. */
export function switchTheme(): void {
  if (dark.value !== systemIsDark.matches) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, dark.value ? "light" : "dark");
  apply();
}

apply();
systemIsDark.addEventListener("change", apply);
