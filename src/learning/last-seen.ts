/** Tells whether an array holds what the last one did, so that work on it is done once for a run of rows. */
export class LastSeen<Item> {
  #items: Item[] | undefined;
  #source: readonly Item[] | undefined;
  #frozen = false;

  /** Only a frozen array is trusted by identity, because a caller may fill any other one anew. */
  matches(items: readonly Item[]): boolean {
    if (items === this.#source && this.#frozen) return true;
    const last = this.#items;
    if (last === undefined || last.length !== items?.length) return false;
    const frozen = items === this.#source && Object.isFrozen(items);
    for (let i = 0; i < last.length; i++) if (last[i] !== items[i]) return false;
    this.#source = items;
    this.#frozen = frozen;
    return true;
  }

  remember(items: readonly Item[] | undefined): void {
    this.#items = items && [...items];
    this.#source = items;
    this.#frozen = false;
  }
}
