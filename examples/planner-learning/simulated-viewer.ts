import type { SignalCollector, Surface, SurfaceNode } from "loom-runtime/browser";

function leavesOf(node: SurfaceNode): SurfaceNode[] {
  return "children" in node ? node.children.flatMap(leavesOf) : [node];
}

/** These viewers are made to like tabs. The loop has to find that out from their signals alone. */
export async function simulateVisit(
  { root }: Surface,
  collector: SignalCollector,
  random: () => number,
): Promise<void> {
  const liking = root.role === "tabs" ? 0.85 : 0.25;
  for (const { id, role } of leavesOf(root)) {
    if (role === "placeholder") collector.exposure(id, { restricted: true });
    else if (random() < liking) collector.click(id);
    else collector.dwell(id, random() * 4_000);
  }
  if (random() < 0.5) collector.feedback(Math.round(liking * 4 + random()));
  if (random() < liking) collector.outcome("task-approved");
  await collector.close();
}
