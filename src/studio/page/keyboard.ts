/** A key presses the control that has it in `aria-keyshortcuts`, so each view declares its own. */

export const SHORTCUTS: readonly (readonly [keys: string, does: string])[] = [
  ["1 2 3 4", "Go to a page"],
  ["j k", "Move down and up a list"],
  ["Enter", "Open the row"],
  ["n p", "Next and previous page of executions"],
  ["/", "Find an execution"],
  ["e", "Evaluate"],
  ["Escape", "Close the execution, or leave a field"],
  ["r", "Read the store again"],
  ["c", "Copy a link to this view"],
  ["t", "Switch between light and dark"],
  ["?", "Show this list"],
];

const TEXT_FIELDS = "input:not([type=checkbox]), select, textarea";

function moveInList(by: number): void {
  const rows = [...document.querySelectorAll<HTMLElement>("[data-row]")];
  const focused = rows.indexOf(document.activeElement as HTMLElement);
  const from = focused >= 0 ? focused : rows.findIndex((row) => row.ariaCurrent === "true");
  rows[Math.max(0, Math.min(rows.length - 1, from + by))]?.focus();
}

export function listenForKeys(): void {
  addEventListener("keydown", (event: KeyboardEvent): void => {
    const { key } = event;
    const target = event.target as HTMLElement;
    if (event.metaKey || event.ctrlKey || event.altKey || document.querySelector("dialog[open]")) return;
    if (target.matches(TEXT_FIELDS)) {
      if (key === "Escape") target.blur();
      return;
    }
    const control = document.querySelector<HTMLElement>(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
    if (key === "j" || key === "k") moveInList(key === "j" ? 1 : -1);
    else if (control?.matches(TEXT_FIELDS)) control.focus();
    else if (control) control.click();
    else return;
    event.preventDefault();
  });
}
