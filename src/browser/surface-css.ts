/** A look for `renderSurface`, light or dark as the page's `color-scheme` is. The page's own rules win over its layer. */
export const SURFACE_CSS: string = `@layer loom {
.loom-surface {
  --accent: var(--loom-accent, light-dark(#4338ca, #a5b4fc));
  --line: color-mix(in srgb, CanvasText 13%, transparent);
  --muted: color-mix(in srgb, CanvasText 66%, Canvas);
  overflow-wrap: anywhere;
  :focus-visible { outline: 2px solid var(--accent); outline-offset: 2px }
  p, .loom-title { margin: 0 }
  [role=tablist] { display: flex; flex-wrap: wrap; gap: 0 1.5rem; margin: .75rem 0 1rem; border-bottom: 1px solid var(--line) }
  [role=tab] { padding: .6rem 0; margin-bottom: -1px; border: 0; border-bottom: 2px solid transparent; background: none; color: var(--muted); font: inherit; font-weight: 600; cursor: pointer }
  [aria-selected=true] { color: var(--accent); border-color: currentColor }
  [role=tabpanel] > .loom-flat > .loom-title { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%) }
  summary { margin-top: .5rem; color: var(--muted); font-size: .85em; cursor: pointer }
  table { width: 100%; border-collapse: collapse; font-size: .925em; overflow-wrap: normal }
  th { color: var(--muted); font-weight: 500 }
  th, td { padding: .55rem .5rem; text-align: start }
  :is(th, td):first-child { padding-inline-start: 0 }
  :is(th, td):last-child { padding-inline-end: 0 }
  td { border-top: 1px solid var(--line) }
  .loom-number { text-align: end; font-variant-numeric: tabular-nums }
  .loom-flat { display: flex; flex-wrap: wrap; gap: 1rem }
  .loom-flat > * { flex: 1 1 100%; min-width: 0; box-sizing: border-box }
  .loom-flat > :is(.loom-metric, .loom-placeholder) { flex-basis: 10rem }
  .loom-card { padding: 1.1rem 1.25rem; border: 1px solid var(--line); border-radius: .75rem; background: var(--loom-card, Canvas) }
  .loom-card > .loom-title { margin-bottom: .5rem; color: var(--muted); font-size: .875em; font-weight: 600 }
  .loom-text p { white-space: pre-line }
  .loom-placeholder { display: grid; place-items: center; border-style: dashed; background: none; color: var(--muted); text-align: center }
  .loom-value { font-size: 2em; font-weight: 650; line-height: 1.2 }
  .loom-value small, .loom-note { color: var(--muted); font-size: .85rem; font-weight: 400 }
  .loom-scroll { overflow-x: auto }
  .loom-chart { display: grid; grid-template: 10rem auto / auto minmax(0, 1fr); gap: .4rem .75rem; margin-top: 1.1rem; color: var(--muted); font-size: .75em }
  .loom-x, .loom-y { display: flex; justify-content: space-between }
  .loom-x { grid-column: 2 }
  .loom-y { flex-direction: column; margin-block: -.75em; text-align: end }
  svg { width: 100%; height: 100%; overflow: visible; border-block: 1px dashed var(--line); box-sizing: border-box }
  polyline { fill: none; stroke: var(--accent); stroke-width: 2; stroke-linejoin: round; vector-effect: non-scaling-stroke }
}
}`;
