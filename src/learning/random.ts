/** Numbers in [0, 1) that depend only on `seed`, an integer. The generator is SFC32, and is not for secrets. */
export function seededRandom(seed: number): () => number {
  const state = Int32Array.of(0x6c6f6f6d, seed, seed / 2 ** 32, 1);
  const next = (): number => {
    const b = state[1] as number;
    const c = state[2] as number;
    const counter = state[3] as number;
    const output = ((state[0] as number) + b + counter) | 0;
    state[0] = b ^ (b >>> 9);
    state[1] = c + (c << 3);
    state[2] = ((c << 21) | (c >>> 11)) + output;
    state[3] = counter + 1;
    return (output >>> 0) / 2 ** 32;
  };
  // Neighbouring seeds give similar numbers until the state is mixed.
  for (let i = 0; i < 16; i++) next();
  return next;
}
