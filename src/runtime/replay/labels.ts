import type { Era } from "./history.ts";

function nameOf(id: string): string {
  return id.replace(/#\d+$/, "");
}

function idFor(name: string, use: number): string {
  return use === 1 ? name : `${name}#${use}`;
}

/**
 * Gives each call its id and each random draw its label, by counting. A retry takes some calls out of the
 * count, so a turn that it keeps is handed what it had before. Otherwise branches would swap results.
 */
export class Labels {
  /** For each name, how many of its ids are used without a gap. */
  readonly #uses = new Map<string, number>();
  #draws = 0;
  #era: Era | undefined;
  /** For each call made since a retry, the number of retries before it was first made. */
  #retries: Map<string, number> | undefined;
  /** What this turn had before and has not yet asked for again, last first. */
  #again: { readonly calls: Map<string, (readonly [string, number])[]>; readonly draws: string[] } | undefined;

  /** `after` is the call whose result begins the turn. */
  beginTurn(after: string, era: Era | undefined): void {
    this.#era = era;
    this.#again = undefined;
    const turn = era?.kept?.turns.get(after);
    if (!turn) return;
    const calls = new Map<string, (readonly [string, number])[]>();
    for (const call of turn.calls.toReversed()) {
      if (!calls.get(nameOf(call[0]))?.push(call)) calls.set(nameOf(call[0]), [call]);
    }
    this.#again = { calls, draws: turn.draws.toReversed() };
  }

  nextId(name: string): string {
    const before = this.#again?.calls.get(name)?.at(-1);
    if (before) return before[0];
    let use = (this.#uses.get(name) ?? 0) + 1;
    if (!this.#era) return idFor(name, use);
    while (this.#retries?.has(idFor(name, use))) this.#uses.set(name, use++);
    while (this.#retries?.has(idFor(name, use)) || this.#era.kept?.ids.has(idFor(name, use))) use++;
    return idFor(name, use);
  }

  claimId(name: string): string {
    const id = this.nextId(name);
    if (!this.#era) this.#uses.set(name, (this.#uses.get(name) ?? 0) + 1);
    else {
      this.#retries ??= new Map();
      this.#retries.set(id, this.#again?.calls.get(name)?.pop()?.[1] ?? this.#era.retries);
    }
    return id;
  }

  /** Tells a call from a forgotten one that had its id. */
  retriesBefore(id: string): number {
    return this.#retries?.get(id) ?? 0;
  }

  draw(): string {
    return this.#again?.draws.pop() ?? (this.#era ? `${this.#draws++}.${this.#era.retries}` : `${this.#draws++}`);
  }
}
