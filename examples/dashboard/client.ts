import { observe, renderSurface, SignalCollector, type Surface } from "loom-runtime/browser";

function find(selector: string): HTMLElement {
  return document.querySelector(selector) as HTMLElement;
}

const root = find("#surface");
const surface: Surface = JSON.parse(root.dataset.surface as string);
root.append(renderSurface(surface, { headingLevel: 1 }));

// Sooner than the default, so that the report follows the clicks.
const collector = new SignalCollector({ view: surface.view, endpoint: "/signals", flushMs: 300 });
observe(root, collector);

find("#rating").addEventListener("change", ({ target }) => {
  collector.feedback(Number((target as HTMLInputElement).value));
});

find("#approve").addEventListener("click", () => {
  collector.outcome("task-approved");
  find("#approve").textContent = "Approved";
});

// Settling closes the visit, so its last signals have to be in first.
find("#finish").addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target as HTMLFormElement;
  form.action = (event.submitter as HTMLButtonElement).getAttribute("formaction") as string;
  form.inert = true;
  await collector.close();
  form.submit();
});

// The Back button may restore the page of a visit that is over.
addEventListener("pageshow", ({ persisted }) => persisted && find("#finish").inert && location.reload());

let shown = "";

/** The panel is the server's own markup, escaped there. */
async function refreshReport(): Promise<void> {
  const response = document.hidden ? undefined : await fetch("/report").catch(() => undefined);
  const panel = response?.ok ? await response.text() : shown;
  if (panel !== shown) find("#report").innerHTML = panel;
  shown = panel;
  setTimeout(refreshReport, 600);
}
refreshReport();
