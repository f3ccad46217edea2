import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { openStore } from "../index.ts";
import { eventStoreLineageStore } from "./vote-log.ts";

test("every mark reads back as it was written, whatever its name begins with", async () => {
  const store = await openStore(":memory:");
  onTestFinished(() => store.close());
  const log = eventStoreLineageStore(store);
  const name = fc.stringMatching(/^[xe15_.:-]{1,4}$/);
  const rating = fc.integer({ min: 1, max: 5 });
  const mark = fc.oneof(
    fc.tuple(fc.constantFrom("exposed", "engaged"), name),
    fc.tuple(fc.constant("rated"), rating),
    fc.tuple(fc.constant("rated"), rating, name),
    fc.tuple(fc.constant("outcome"), name, fc.boolean()),
  );
  const votes = fc
    .sample(fc.array(mark), { seed: 1, numRuns: 200 })
    .map((marks, at) => ({ type: "vote", at, keyId: "k", viewerKey: "v", batch: "b", marks }));
  await log.append("votes/d", 0, votes);
  expect(await log.read("votes/d")).toEqual(votes);
});
