import fc from "fast-check";
import { createLoom, defineFlow, openStore } from "loom-runtime";
import { describe, expect, onTestFinished, test } from "vitest";
import { looms } from "../support/looms.ts";
import { freshStore, STORE_KINDS } from "../support/stores.ts";

const read = defineFlow("read", (ctx, name) => ctx.pinned(name));

describe.each(STORE_KINDS)("pins on %s", (kind) => {
  test("act as a stack, for their writer, for a newcomer and on replay", async () => {
    const open = await looms(kind);
    const [writer, reader] = [await open([read]), await open([read], { worker: false })];
    let names = 0;
    const property = fc.asyncProperty(fc.array(fc.boolean(), { minLength: 1, maxLength: 12 }), async (moves) => {
      const name = `pin ${names++}`;
      const [stack, entries] = [[], []];
      for (const [n, pins] of moves.entries()) {
        const pinning = pins || stack.length === 0;
        pinning ? stack.push({ n }) : stack.pop();
        entries.push(await (pinning ? writer.pin(name, { n }, { by: "test" }) : writer.rollback(name)));
        expect(entries[n]).toMatchObject({ revision: n + 1, manifest: stack.at(-1) });
        expect(await writer.run(read, name, { id: `${name} ${n}` })).toEqual(stack.at(-1));
      }
      for (const n of moves.keys()) expect(await reader.replay(`${name} ${n}`)).toEqual({ ok: true });
      expect(await reader.pins(name)).toEqual(entries);
      expect(await reader.pins(name, { last: 2 })).toEqual(entries.slice(-2));
    });
    await fc.assert(property, { seed: 1, numRuns: 15 });
    expect(await reader.pins(undefined, { last: 1 })).toHaveLength(names);
  });

  test("cost a new worker one manifest, however long the history", async () => {
    const store = await openStore(await freshStore(kind));
    const admin = await createLoom({ store, worker: false });
    for (let n = 0; n < 30; n++) await admin.pin("p", { n });
    await admin.rollback("p");
    let manifests = 0;
    const counting = async (stream, options) => {
      const slice = await store.read(stream, options);
      manifests += slice.events.filter(({ type }) => type === "pin.set").length;
      return slice;
    };
    const worker = await createLoom({ store: { ...store, read: counting }, flows: [read] });
    onTestFinished(() => worker.close().then(() => store.close()));
    expect(await Promise.all([worker.run(read, "p"), worker.run(read, "p")])).toEqual([{ n: 28 }, { n: 28 }]);
    expect(manifests).toBe(1);
  });
});
