import { type PlotOptions, plot } from "@observablehq/plot";
import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

interface ChartProps {
  readonly label: string;
  readonly height: number;
  readonly options: () => PlotOptions;
  /** It is drawn again when one of these changes. */
  readonly inputs: readonly unknown[];
}

export function Chart({ label, height, options, inputs }: ChartProps): VNode {
  const frame = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(Math.floor(entry?.contentRect.width ?? 0)));
    observer.observe(frame.current as HTMLDivElement);
    return () => observer.disconnect();
  }, []);
  useEffect(() => {
    if (width === 0) return;
    // A tab that is out of view gets no frames, and so spends nothing on an evaluation's progress.
    const pending = requestAnimationFrame(() => {
      const drawn = plot({ width, height, ariaLabel: label, marginLeft: 48, marginTop: 12, ...options() });
      // The content security policy forbids inline style sheets, so chart.css stands in for Plot's.
      drawn.querySelector("style")?.remove();
      frame.current?.replaceChildren(drawn);
    });
    return () => cancelAnimationFrame(pending);
  }, [width, ...inputs]);
  return <div ref={frame} class="chart" style={{ height: `${height}px` }} />;
}
