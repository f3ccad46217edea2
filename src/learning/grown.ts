/** A longer copy of `numbers`, whose new places hold `fill`. */
export function grown(numbers: Float64Array, length: number, fill: number): Float64Array {
  const longer = new Float64Array(length);
  longer.set(numbers);
  // Untouched pages of a new array cost no memory.
  return fill === 0 ? longer : longer.fill(fill, numbers.length);
}
