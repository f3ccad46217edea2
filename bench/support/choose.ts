/** The names in a comma-separated flag, or all of them when it was not given. */
export function choose<Name extends string>(flag: string | undefined, all: readonly Name[]): Name[] {
  const chosen = (flag?.split(",") ?? [...all]) as Name[];
  const unknown = chosen.find((name) => !all.includes(name));
  if (unknown !== undefined) throw new Error(`Unknown name "${unknown}". Give any of ${all.join(", ")}.`);
  return chosen;
}
