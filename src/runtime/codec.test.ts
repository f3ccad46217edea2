import fc from "fast-check";
import { expect, test } from "vitest";
import { checkJsonObject, decode, encode } from "./codec.ts";
import { StepTimeoutError } from "./errors.ts";

/** Through UTF-8, as a store would. */
const roundTrip = (value) => decode(Buffer.from(encode({ value }, "It")).toString()).value;
const nest = (depth, wrap) => Array.from({ length: depth }).reduce(wrap, 1);

test("any value of the supported kinds reads back equal", () => {
  const text = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("\0", "\ud83d", "a\\\udc00"));
  const values = fc.anything({
    withBigInt: true,
    withDate: true,
    withMap: true,
    withSet: true,
    withTypedArray: true,
    key: fc.constantFrom("a", "\ud83d", "toJSON", "constructor", ""),
    values: [text, fc.double(), fc.constantFrom(null, undefined, true)],
  });
  fc.assert(
    fc.property(values, (value) => {
      expect(roundTrip(value)).toEqual(value);
      expect(encode({ value }, "It")).not.toContain("\0");
    }),
    { seed: 2, numRuns: 500 },
  );
});

test("a Buffer stays one, and takes none of its pool along", () => {
  const bytes = Buffer.from("abc");
  expect(roundTrip(bytes)).toStrictEqual(bytes);
  expect(encode({ bytes }, "It").length).toBeLessThan(60);
  expect(roundTrip(Buffer.alloc(0))).toStrictEqual(Buffer.alloc(0));
});

test("a view of a larger array stores only its own bytes", () => {
  const view = new Uint8Array(5000).fill(7).subarray(10, 13);
  expect(roundTrip(view)).toEqual(new Uint8Array([7, 7, 7]));
  expect(roundTrip(view).buffer.byteLength).toBe(3);
});

test("an error keeps its class, code, fields and cause, and drops what cannot be stored", () => {
  const error = Object.assign(new TypeError("bad", { cause: new StepTimeoutError("s", 5) }), {
    code: "E_BAD",
    status: 429,
    socket: () => {},
  });
  Object.assign(error, { self: error });
  const copy = roundTrip(error);
  expect(copy).toBeInstanceOf(TypeError);
  expect(copy).toMatchObject({
    message: "bad",
    code: "E_BAD",
    status: 429,
    stack: error.stack,
    cause: { code: "STEP_TIMEOUT" },
  });
  expect(copy.cause).toBeInstanceOf(StepTimeoutError);
  expect(Object.keys(copy)).not.toContain("socket");
  expect(roundTrip(AbortSignal.abort().reason)).toMatchObject({ name: "AbortError", code: 20 });
});

test("cycles and shared parts are kept", () => {
  const ring = { name: "ring" };
  ring.next = ring;
  const copy = roundTrip(ring);
  expect(copy.next).toBe(copy);
  expect(encode({ value: nest(60, (part) => [part, part]) }, "It").length).toBeLessThan(1000);
});

test.each([
  [{ rows: [1, { done: () => {} }] }, "value.rows[1].done"],
  [{ client: new (class Client {})() }, "value.client"],
  [{ later: Promise.resolve() }, "value.later"],
])("what cannot be stored is refused by its path", (value, path) => {
  expect(() => roundTrip(value)).toThrow(
    expect.objectContaining({ code: "UNSTORABLE_VALUE", message: expect.stringContaining(path) }),
  );
});

test("size and nesting have limits", () => {
  expect(() => roundTrip("x".repeat(17 * 2 ** 20))).toThrow(/larger than/);
  expect(roundTrip(nest(90, (inner) => [inner]))).toHaveLength(1);
  expect(() => roundTrip(nest(100_000, (inner) => [inner]))).toThrow(/nests deeper/);
  expect(() => roundTrip(nest(200, (inner) => new Map([[1, inner]])))).toThrow(/nests deeper/);
});

test("a context is plain JSON", () => {
  expect(() => checkJsonObject("context", { a: [1, null], b: { c: undefined }, d: -0 })).not.toThrow();
  expect(() => checkJsonObject("context", { a: [{ at: new Date() }] })).toThrow("context.a[0].at is a Date");
  expect(() => checkJsonObject("context", { n: Number.NaN })).toThrow("context.n is NaN");
});
