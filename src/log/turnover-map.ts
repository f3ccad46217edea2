const DELETES_PER_TABLE = 128;

/**
 * A map for entries that come and go by the thousand each second.
 *
 * A long-lived `Map` leaves its outgrown tables in V8's old generation, and until a full collection they keep all
 * that they once held alive. Moving to a new `Map` now and then lets the tables, and so the entries, die young.
 */
export class TurnoverMap<Key, Value> {
  #map = new Map<Key, Value>();
  #deletes = 0;

  get size(): number {
    return this.#map.size;
  }

  has(key: Key): boolean {
    return this.#map.has(key);
  }

  get(key: Key): Value | undefined {
    return this.#map.get(key);
  }

  set(key: Key, value: Value): void {
    this.#map.set(key, value);
  }

  delete(key: Key): void {
    this.#map.delete(key);
    if (++this.#deletes < DELETES_PER_TABLE + this.#map.size) return;
    this.#map = new Map(this.#map);
    this.#deletes = 0;
  }

  /** The values as they are now, oldest first. */
  values(): Value[] {
    return [...this.#map.values()];
  }
}
