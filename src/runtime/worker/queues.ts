/** First in, first out. `Array.prototype.shift` copies a long array each time. */
export class Queue<Item> {
  #items: (Item | undefined)[] = [];
  #head = 0;

  get size(): number {
    return this.#items.length - this.#head;
  }

  get first(): Item | undefined {
    return this.#items[this.#head];
  }

  push(item: Item): void {
    this.#items.push(item);
  }

  shift(): Item | undefined {
    if (this.size === 0) return undefined;
    const item = this.first;
    this.#items[this.#head++] = undefined;
    if (this.#head > 32 && this.#head > this.size) {
      this.#items = this.#items.slice(this.#head);
      this.#head = 0;
    }
    return item;
  }
}

interface Slot<Item> {
  readonly at: number;
  readonly order: number;
  readonly item: Item;
}

function precedes(a: Slot<unknown> | undefined, b: Slot<unknown> | undefined): boolean {
  return a !== undefined && b !== undefined && (a.at < b.at || (a.at === b.at && a.order < b.order));
}

/** Earliest first, and of equals the one added first. A binary heap. */
export class Agenda<Item> {
  readonly #heap: Slot<Item>[] = [];
  #added = 0;

  get first(): Item | undefined {
    return this.#heap[0]?.item;
  }

  add(at: number, item: Item): void {
    const heap = this.#heap;
    const slot = { at, order: this.#added++, item };
    let place = heap.length;
    for (; precedes(slot, heap[(place - 1) >> 1]); place = (place - 1) >> 1)
      heap[place] = heap[(place - 1) >> 1] as Slot<Item>;
    heap[place] = slot;
  }

  shift(): void {
    const heap = this.#heap;
    const slot = heap.pop();
    if (!slot || heap.length === 0) return;
    let place = 0;
    for (let child = 1; ; child = 2 * place + 1) {
      if (precedes(heap[child + 1], heap[child])) child++;
      if (!precedes(heap[child], slot)) break;
      heap[place] = heap[child] as Slot<Item>;
      place = child;
    }
    heap[place] = slot;
  }
}
