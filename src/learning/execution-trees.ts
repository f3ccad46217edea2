/** Gathers a log's events into execution trees, holding each tree only until its last child has been read. */

import { InvalidInputError } from "../runtime/errors.ts";
import type { LoomEvent } from "../runtime/events.ts";
import { show } from "../runtime/limits.ts";

export type Decision = LoomEvent<"decision.recorded">;
export type Outcome = LoomEvent<"outcome.recorded">;
/** How an execution finished. */
export type Ending = LoomEvent<"execution.completed" | "execution.failed" | "execution.cancelled">;

export class Execution {
  readonly id: string;
  readonly parent: Execution | undefined;
  readonly root: Execution;
  /** Its decisions and children, in the order that it made them. */
  parts: (Decision | Execution)[] = [];
  outcomes: Outcome[] = [];
  ending: Ending | undefined;
  /** On a root, how many executions of the tree have yet to be read. */
  unread = 1;
  /** On a root, that the tree repeats another's history. */
  forked = false;

  constructor(id: string, parent?: Execution) {
    this.id = id;
    this.parent = parent;
    this.root = parent?.root ?? this;
  }

  /** A retry can make a decision again. The later replaces the earlier, and the outcomes that judged that one. */
  dropReplacedDecisions(): void {
    if (this.parts.length < 2) return;
    const latest = new Map<string | undefined, Decision>();
    let decisions = 0;
    for (const part of this.parts) {
      if (part instanceof Execution) continue;
      latest.set(part.id, part);
      decisions++;
    }
    if (latest.size === decisions) return;
    this.parts = this.parts.filter((part) => part instanceof Execution || latest.get(part.id) === part);
    this.outcomes = this.outcomes.filter((outcome) => outcome.seq > (latest.get(outcome.decisionId)?.seq ?? -1));
  }
}

export class ExecutionTrees {
  /** Children that were started and have not been read. */
  readonly #awaited = new Map<string, Execution>();
  readonly #onTree: (root: Execution) => void;
  #current: Execution | undefined;
  /** The current execution's children, by call. They are awaited from its end, when it is known which ones stand. */
  readonly #started = new Map<string, Execution>();

  constructor(onTree: (root: Execution) => void) {
    this.#onTree = onTree;
  }

  get awaited(): number {
    return this.#awaited.size;
  }

  add(event: LoomEvent): void {
    if (typeof event?.executionId !== "string" || typeof event.type !== "string") {
      throw new InvalidInputError(`Expected an event from loom.events(), but got ${show(event)}.`);
    }
    const execution = this.#current?.id === event.executionId ? this.#current : this.#begin(event.executionId);
    switch (event.type) {
      case "decision.recorded":
        execution.parts.push(event);
        break;
      case "outcome.recorded":
        execution.outcomes.push(event);
        break;
      case "child.started":
        this.#startChild(execution, event.id, event.childId);
        break;
      case "execution.forked":
        execution.forked = true;
        this.#started.clear();
        break;
      case "execution.completed":
      case "execution.failed":
      case "execution.cancelled":
        execution.ending = event;
        break;
      case "execution.retried":
        execution.ending = undefined;
    }
  }

  /** Gives up on the children that never appeared. */
  finish(): void {
    this.#end();
    for (const root of new Set([...this.#awaited.values()].map((child) => child.root))) this.#emit(root);
    this.#awaited.clear();
  }

  #begin(id: string): Execution {
    this.#end();
    const child = this.#awaited.size > 0 ? this.#awaited.get(id) : undefined;
    if (child) this.#awaited.delete(id);
    this.#current = child ?? new Execution(id);
    return this.#current;
  }

  /** A child that a retry replaced is never awaited, so it becomes a tree of its own and shares no terminal reward. */
  #startChild(parent: Execution, call: string, childId: string): void {
    const child = new Execution(childId, parent);
    // All of a fork's children stay with it, to be left out together.
    this.#started.set(parent.root.forked ? childId : call, child);
    parent.parts.push(child);
  }

  #end(): void {
    if (!this.#current) return;
    const { root } = this.#current;
    this.#current.dropReplacedDecisions();
    this.#current = undefined;
    if (this.#started.size > 0) {
      for (const child of this.#started.values()) {
        if (this.#awaited.has(child.id)) continue;
        this.#awaited.set(child.id, child);
        root.unread++;
      }
      this.#started.clear();
    }
    if (--root.unread === 0) this.#emit(root);
  }

  #emit(root: Execution): void {
    if (!root.forked) this.#onTree(root);
  }
}
