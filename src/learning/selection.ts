import { InvalidInputError } from "../runtime/errors.ts";
import { show } from "../runtime/limits.ts";
import { requireOption } from "./settings.ts";

/** One name, several, or a test of the event. */
export type Selector<Event> = string | readonly string[] | ((event: Event) => boolean);

const MAX_LISTED = 50;

/** Applies the `decision` or `outcome` option, and remembers the names that it met, to list them when that helps. */
export class Selection<Event> {
  readonly #option: string;
  readonly #noun: string;
  readonly #test: ((event: Event) => boolean) | undefined;
  /** Whether each chosen name has been met. */
  readonly #chosen: Map<string, boolean> | undefined;
  readonly #met = new Set<string>();

  constructor(option: string, noun: string, selector: Selector<Event> | undefined) {
    this.#option = option;
    this.#noun = noun;
    if (typeof selector === "function") this.#test = selector;
    else if (selector !== undefined) {
      const names = [selector].flat();
      const valid = names.length > 0 && names.every((name) => typeof name === "string");
      requireOption(valid, option, `a string, a list of ${noun}, or a function`, selector);
      this.#chosen = new Map(names.map((name) => [name, false]));
    }
  }

  accepts(name: string, event: Event): boolean {
    if (this.#test) return Boolean(this.#test(event));
    const met = this.#chosen?.get(name);
    if (met) return true;
    if (met === false) this.#chosen?.set(name, true);
    if (this.#met.size <= MAX_LISTED) this.#met.add(name);
    return !this.#chosen || met === false;
  }

  get ambiguous(): boolean {
    return !this.#chosen && this.#met.size > 1;
  }

  refuseIfAmbiguous(): void {
    if (!this.ambiguous) return;
    throw new InvalidInputError(
      `This log has several ${this.#noun}: ${this.#list()}. Choose with the "${this.#option}" option.`,
    );
  }

  /** A name may be right and merely have no traffic yet, so only a `strict` reader takes it for a slip. */
  unmatched(strict: boolean): string[] {
    const absent = [...(this.#chosen ?? [])].filter(([, met]) => !met);
    const others = this.#met.size > 0 ? ` The ${this.#noun} found are ${this.#list()}.` : "";
    const sentences = absent.map(([name]) => `Found no ${this.#option} ${show(name)}.${others}`);
    if (strict && sentences[0] && [...this.#met].some((name) => !this.#chosen?.has(name))) {
      throw new InvalidInputError(`${sentences[0]} Check the "${this.#option}" option.`);
    }
    return sentences;
  }

  #list(): string {
    const names = [...this.#met].slice(0, MAX_LISTED).sort().map(show).join(", ");
    return this.#met.size > MAX_LISTED ? `${names} and more` : names;
  }
}
