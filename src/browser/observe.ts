import type { NodeOptions, SignalCollector } from "./collector.ts";

const NODE = "data-loom-node";
const MARKED = "[data-loom-node]";
/** Controls that a click is about to open. */
const CLOSED = 'details:not([open])>summary,[aria-expanded="false"]';
const SAMPLE_MS = 250;
/** A longer gap between samples is a machine asleep, and no time spent looking. */
const LONGEST_GAP_MS = 1_000;
/** Half of a large node may never fit the screen, so this many pixels of it are enough. */
const ENOUGH_PIXELS = 150;

type Sink = Pick<SignalCollector, "exposure" | "dwell" | "click" | "expand">;

function nodeOf(element: Element): [string, NodeOptions] {
  const restricted = element.getAttribute("data-loom-restricted");
  return [element.getAttribute(NODE) as string, { restricted: restricted !== null && restricted !== "false" }];
}

function showsEnough({ intersectionRect: part, boundingClientRect: whole }: IntersectionObserverEntry): boolean {
  return (["width", "height"] as const).every(
    (side) => part[side] > 0 && part[side] >= Math.min(whole[side] / 2, ENOUGH_PIXELS),
  );
}

/**
 * Reports the exposure, dwell, clicks and expands of the elements marked `data-loom-node` in `root`,
 * now or later, and returns its teardown. Nothing counts while the page or the element is hidden.
 */
export function observe(root: Element | Document | ShadowRoot, collector: Sink): () => void {
  /** The elements that touch the viewport, and whether enough of each is in it. */
  const onScreen = new Map<Element, boolean>();
  const partlyOnScreen = new Set<Element>();
  let lastSeen = new Map<string, NodeOptions>();
  let sampledAt = 0;

  // No event tells of a change in CSS visibility or opacity, so the few elements on screen are sampled.
  function sample(): void {
    const now = performance.now();
    const seen = new Map<string, NodeOptions>();
    for (const [element, enough] of onScreen) {
      const painted = element.checkVisibility?.({ checkOpacity: true, checkVisibilityCSS: true }) ?? true;
      if (enough && painted && !document.hidden && element.matches(MARKED)) seen.set(...nodeOf(element));
    }
    for (const [node, options] of seen) {
      if (lastSeen.has(node)) collector.dwell(node, Math.min(now - sampledAt, LONGEST_GAP_MS), options);
      else collector.exposure(node, options);
    }
    lastSeen = seen;
    sampledAt = now;
  }

  const intersections = new IntersectionObserver(
    (entries) => {
      for (const entry of entries) {
        if (entry.isIntersecting && root.contains(entry.target)) onScreen.set(entry.target, showsEnough(entry));
        else onScreen.delete(entry.target);
        if (entry.isIntersecting && (entry.intersectionRatio < 0.5 || !showsEnough(entry))) {
          partlyOnScreen.add(entry.target);
        }
      }
      sample();
    },
    { threshold: [0, 0.5] },
  );

  /** Observing anew also measures anew. */
  function watch(element: Element): void {
    intersections.unobserve(element);
    if (root.contains(element) && element.matches(MARKED)) intersections.observe(element);
    else onScreen.delete(element);
  }

  function watchTree(top: Node): void {
    if ((top as Element).matches?.(MARKED)) watch(top as Element);
    (top as Element).querySelectorAll?.(MARKED).forEach(watch);
  }

  const mutations = new MutationObserver((records) => {
    for (const { target, attributeName, addedNodes, removedNodes } of records) {
      if (attributeName) watch(target as Element);
      addedNodes.forEach(watchTree);
      removedNodes.forEach(watchTree);
    }
  });

  const timer = setInterval(() => {
    if (document.hidden) return;
    sample();
    // A large node comes into view, and leaves it, without crossing any threshold.
    partlyOnScreen.forEach(watch);
    partlyOnScreen.clear();
  }, SAMPLE_MS);

  function onClick({ target, isTrusted }: Event): void {
    const element = (target as Element).closest?.(MARKED);
    if (!isTrusted || !element || !root.contains(element)) return;
    collector[element.contains((target as Element).closest(CLOSED)) ? "expand" : "click"](...nodeOf(element));
  }

  const watching = new AbortController();
  // Capturing sees a control before it opens, and a click that the page keeps from bubbling.
  const listening = { capture: true, signal: watching.signal };
  root.addEventListener("click", onClick, listening);
  document.addEventListener("visibilitychange", sample, listening);
  mutations.observe(root, { subtree: true, childList: true, attributeFilter: [NODE] });
  watchTree(root);

  return (): void => {
    watching.abort();
    clearInterval(timer);
    mutations.disconnect();
    intersections.disconnect();
    onScreen.clear();
  };
}
