import { useLayoutEffect, useState } from "preact/hooks";

/** A value that outlives the components that show it. */
export class Cell<Value> {
  #value: Value;
  readonly #listeners = new Set<() => void>();

  constructor(value: Value) {
    this.#value = value;
  }

  get value(): Value {
    return this.#value;
  }

  set(value: Value): void {
    this.#value = value;
    for (const listener of this.#listeners) listener();
  }

  watch(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }
}

export function useCell<Value>(cell: Cell<Value>): Value {
  const [, setShown] = useState(cell.value);
  useLayoutEffect(() => {
    setShown(cell.value);
    return cell.watch(() => setShown(cell.value));
  }, [cell]);
  return cell.value;
}
