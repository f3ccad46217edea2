/** Symmetric matrices, kept as their lower triangle row by row: entry (i, j), for j <= i, is at `triangle(i) + j`. */

import type { SparseVector } from "./encoder.ts";

/** How many entries the first `rows` rows hold. */
export function triangle(rows: number): number {
  return (rows * (rows + 1)) >>> 1;
}

export function diagonalOf(matrix: Float64Array, size: number): Float64Array {
  return new Float64Array(size).map((_, i) => matrix[triangle(i) + i] as number);
}

export function dot(a: Float64Array, aStart: number, b: Float64Array, bStart: number, length: number): number {
  let sum = 0;
  for (let i = 0; i < length; i++) sum += (a[aStart + i] as number) * (b[bStart + i] as number);
  return sum;
}

/** Adds x xᵀ. This is training's inner loop, and taking four rows at a time more than halves its time. */
export function addOuterProduct(matrix: Float64Array, { indices, values, length }: SparseVector): void {
  let i = 0;
  for (; i + 4 <= length; i += 4) {
    const row0 = triangle(indices[i] as number);
    const row1 = triangle(indices[i + 1] as number);
    const row2 = triangle(indices[i + 2] as number);
    const row3 = triangle(indices[i + 3] as number);
    const x0 = values[i] as number;
    const x1 = values[i + 1] as number;
    const x2 = values[i + 2] as number;
    const x3 = values[i + 3] as number;
    for (let j = 0; j < i; j++) {
      const column = indices[j] as number;
      const value = values[j] as number;
      (matrix[row0 + column] as number) += x0 * value;
      (matrix[row1 + column] as number) += x1 * value;
      (matrix[row2 + column] as number) += x2 * value;
      (matrix[row3 + column] as number) += x3 * value;
    }
  }
  // What is left: the corner of each block of four, and the rows after the last block.
  for (let k = 0; k < length; k++) {
    const row = triangle(indices[k] as number);
    const value = values[k] as number;
    for (let j = k < i ? k & ~3 : 0; j <= k; j++) {
      (matrix[row + (indices[j] as number)] as number) += value * (values[j] as number);
    }
  }
}

/** xᵀ M x. */
export function quadraticForm(matrix: Float64Array, { indices, values, length }: SparseVector): number {
  let sum = 0;
  for (let i = 0; i < length; i++) {
    const index = indices[i] as number;
    const row = triangle(index);
    const value = values[i] as number;
    let before = 0;
    for (let j = 0; j < i; j++) before += (matrix[row + (indices[j] as number)] as number) * (values[j] as number);
    sum += value * (2 * before + value * (matrix[row + index] as number));
  }
  return sum;
}

export function multiply(matrix: Float64Array, vector: Float64Array): Float64Array {
  const product = new Float64Array(vector.length);
  for (let i = 0; i < vector.length; i++) {
    const row = triangle(i);
    product[i] = dot(matrix, row, vector, 0, i + 1);
    for (let j = 0; j < i; j++) (product[j] as number) += (matrix[row + j] as number) * (vector[i] as number);
  }
  return product;
}

/** The Cholesky factor of `matrix` with `ridge` added to its diagonal. */
export function factorize(matrix: Float64Array, ridge: Float64Array): Float64Array {
  const factor = matrix.slice();
  for (let i = 0, done = 0; i < ridge.length; i++) {
    if (i % 4 === 0) done = i + 4 <= ridge.length ? factorFourRows(factor, i) : 0;
    const row = triangle(i);
    for (let j = done; j < i; j++) {
      const other = triangle(j);
      const rest = (factor[row + j] as number) - dot(factor, row, factor, other, j);
      factor[row + j] = rest / (factor[other + j] as number);
    }
    // What is left of the diagonal is below 0 only by rounding.
    const rest = Math.max(0, (factor[row + i] as number) - dot(factor, row, factor, row, i));
    factor[row + i] = Math.sqrt(rest + (ridge[i] as number));
  }
  return factor;
}

/** Does the columns before `first` of four rows together, whose sums need not wait for each other. Returns how many. */
function factorFourRows(factor: Float64Array, first: number): number {
  const row0 = triangle(first);
  const row1 = triangle(first + 1);
  const row2 = triangle(first + 2);
  const row3 = triangle(first + 3);
  for (let j = 0; j < first; j++) {
    const other = triangle(j);
    let sum0 = 0;
    let sum1 = 0;
    let sum2 = 0;
    let sum3 = 0;
    for (let k = 0; k < j; k++) {
      const value = factor[other + k] as number;
      sum0 += (factor[row0 + k] as number) * value;
      sum1 += (factor[row1 + k] as number) * value;
      sum2 += (factor[row2 + k] as number) * value;
      sum3 += (factor[row3 + k] as number) * value;
    }
    const pivot = factor[other + j] as number;
    factor[row0 + j] = ((factor[row0 + j] as number) - sum0) / pivot;
    factor[row1 + j] = ((factor[row1 + j] as number) - sum1) / pivot;
    factor[row2 + j] = ((factor[row2 + j] as number) - sum2) / pivot;
    factor[row3 + j] = ((factor[row3 + j] as number) - sum3) / pivot;
  }
  return first;
}

/** The x with M x = `target`, given M's factor. */
export function solve(factor: Float64Array, target: Float64Array): Float64Array {
  const x = target.slice();
  for (let i = 0; i < x.length; i++) {
    const row = triangle(i);
    x[i] = ((x[i] as number) - dot(factor, row, x, 0, i)) / (factor[row + i] as number);
  }
  for (let i = x.length - 1; i >= 0; i--) {
    const row = triangle(i);
    const value = (x[i] as number) / (factor[row + i] as number);
    x[i] = value;
    for (let j = 0; j < i; j++) (x[j] as number) -= (factor[row + j] as number) * value;
  }
  return x;
}

/** M⁻¹, given M's factor. */
export function invert(factor: Float64Array, size: number): Float64Array {
  const inverse = new Float64Array(factor.length);
  for (let i = 0; i < size; i++) {
    const column = solve(factor, new Float64Array(size).fill(1, i, i + 1));
    inverse.set(column.subarray(0, i + 1), triangle(i));
  }
  return inverse;
}
