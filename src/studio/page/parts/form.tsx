import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { go, here, useParams } from "../route.ts";

export function submitted(act: () => void): (event: Event) => void {
  return (event) => {
    event.preventDefault();
    act();
  };
}

/** What is being typed, which a redraw must not undo. It starts again whenever `committed` changes. */
export function useDraft(committed = ""): { value: string; onInput: (event: Event) => void } {
  const [value, setValue] = useState(committed);
  useLayoutEffect(() => setValue(committed), [committed]);
  return { value, onInput: (event) => setValue((event.currentTarget as HTMLInputElement).value) };
}

interface FieldProps {
  /** The parameter of the address that holds its value. */
  readonly name: string;
  readonly label: string;
  /** What applies while it is empty. */
  readonly fallback: string;
  readonly type?: "number" | "text";
  readonly choices?: readonly string[];
  /** A parameter that a change here makes meaningless. */
  readonly clears?: string;
}

export function Field({ name, label, fallback, type = "number", choices, clears = name }: FieldProps): VNode {
  const value = useParams().get(name) ?? "";
  const draft = useDraft(value);
  const kind = type === "number" ? ({ type, step: "any" } as const) : {};
  const onChange = (event: Event): void => {
    go(here({ [clears]: undefined, [name]: (event.currentTarget as HTMLInputElement).value }), { replace: true });
  };
  return (
    <div class="field">
      <label for={name}>{label}</label>
      {choices ? (
        <select id={name} value={value} onChange={onChange}>
          {[...new Set(["", ...choices, value])].map((choice) => (
            <option key={choice} value={choice}>
              {choice || fallback}
            </option>
          ))}
        </select>
      ) : (
        <input id={name} {...kind} placeholder={fallback} {...draft} onChange={onChange} />
      )}
    </div>
  );
}
