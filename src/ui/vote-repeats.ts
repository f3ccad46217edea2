import type { Mark, Vote } from "./vote-log.ts";

/** Room for the exposure and engagement of twice the nodes that count by default. */
const MAX_NODE_TOPICS = 256;

export function isVerdict([kind]: Mark): boolean {
  return kind === "rated" || kind === "outcome";
}

/** Equal for two marks when the later one replaces the earlier. */
function topicOf(mark: Mark): string {
  return mark[0] === "rated" ? mark[0] : `${mark[0]} ${mark[1]}`;
}

/**
 * What a viewer's later votes have said. Each page load reports its exposures anew, and storing those
 * would use up a frequent visitor's votes. It may miss a repeat, which only costs a vote.
 */
export class Repeats {
  readonly #said = new Map<string, string>();
  readonly #batches = new Set<string>();

  get size(): number {
    return this.#said.size + this.#batches.size;
  }

  add({ batch, marks }: Vote): void {
    if (this.#batches.has(batch)) return;
    this.#batches.add(batch);
    for (const mark of marks) {
      if (!isVerdict(mark) && this.#said.size >= MAX_NODE_TOPICS) continue;
      // Before its node's exposure a mark may have counted for nothing, and could count when it is said again.
      const node = mark[0] === "engaged" ? mark[1] : mark[0] === "rated" ? mark[2] : undefined;
      if (node === undefined || this.#said.has(topicOf(["exposed", node]))) this.#said.set(topicOf(mark), mark.join());
      else this.#said.delete(topicOf(mark));
    }
  }

  /** Whether the fold would end the same without these marks. */
  covers(marks: readonly Mark[]): boolean {
    return marks.every((mark) => this.#said.get(topicOf(mark)) === mark.join());
  }
}
