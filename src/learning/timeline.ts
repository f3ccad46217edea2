const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
/** Each is a multiple of the one before, so periods merge exactly. After the last they double. */
const PERIODS = [1, 10, 100, 1000, 5000, 15_000, MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, DAY];

export class Counts {
  steps = 0;
  rewarded = 0;
  rewards = 0;

  add(steps: number, rewarded: number, rewards: number): void {
    this.steps += steps;
    this.rewarded += rewarded;
    this.rewards += rewards;
  }
}

/** Counts by action and period, in periods that lengthen as the log's span grows, so that there are never too many. */
export class Timeline {
  periodMs = 1;
  readonly #most: number;
  /** By slot, then by the period's start. */
  #series: Map<number, Counts>[] = [];

  constructor(most: number) {
    this.#most = most;
  }

  /** Makes the periods long enough for this span. */
  cover(first: number, last: number): void {
    while (Math.floor(last / this.periodMs) - Math.floor(first / this.periodMs) >= this.#most) {
      this.periodMs = PERIODS.find((period) => period > this.periodMs) ?? this.periodMs * 2;
      const shorter = this.#series;
      this.#series = [];
      shorter.forEach((series, slot) => {
        for (const [from, counts] of series) this.at(slot, from).add(counts.steps, counts.rewarded, counts.rewards);
      });
    }
  }

  at(slot: number, time: number): Counts {
    const from = Math.floor(time / this.periodMs) * this.periodMs;
    const series = this.#series[slot] ?? new Map<number, Counts>();
    this.#series[slot] = series;
    const known = series.get(from);
    if (known) return known;
    const counts = new Counts();
    series.set(from, counts);
    return counts;
  }

  of(slot: number): [from: number, counts: Counts][] {
    return [...(this.#series[slot] ?? [])].sort(([a], [b]) => a - b);
  }
}
