import { createHmac } from "node:crypto";
import { describe, expect, test } from "vitest";
import { freshStore, STORE_KINDS } from "../../test/support/stores.ts";
import { StoreUnavailableError } from "../index.ts";
import { ada, bob, dump, otherKey, pseudonymKey, testStore, view, viewerOf } from "./host.fixture.ts";
import { SeenLog, seenLogExposure, unitAlias } from "./index.ts";
import { Pseudonyms } from "./pseudonyms.ts";
import { identityOf } from "./viewer.ts";

test.each(STORE_KINDS)("remembers the exact version for one viewer of one tenant, until erased (%s)", async (kind) => {
  const location = await freshStore(kind);
  const log = new SeenLog({ store: await testStore(location), pseudonymKey });
  const replica = new SeenLog({ store: await testStore(location), pseudonymKey });
  await Promise.all([
    log.record(ada, view, { nodes: ["a"] }),
    replica.record(ada, view, { nodes: ["b"] }),
    log.record(bob, view),
  ]);
  expect(await replica.seen(ada, view)).toEqual(new Set(["a", "b"]));
  expect(await replica.seen(ada, { ...view, versionHash: "v2" })).toBeUndefined();
  expect(await replica.seen(viewerOf("ada", "umbra"), view)).toBeUndefined();
  expect(await replica.seen(ada, view, "broadcast")).toBeUndefined();
  await log.erase(ada);
  expect(await replica.seen(ada, view)).toBeUndefined();
  expect(await replica.seen(bob, view)).toEqual(new Set());
});

test("showing the same again writes nothing", async () => {
  const store = await testStore();
  const log = new SeenLog({ store, pseudonymKey });
  await log.record(ada, view, { nodes: ["a", "b"] });
  const before = await dump(store);
  await log.record(ada, view, { nodes: ["b"] });
  expect(await dump(store)).toBe(before);
});

test("finds and erases what was recorded under a previous key", async () => {
  const store = await testStore();
  await new SeenLog({ store, pseudonymKey }).record(ada, view, { nodes: ["a"] });
  const rotated = new SeenLog({ store, pseudonymKey: otherKey, previousKeys: [pseudonymKey] });
  await rotated.record(ada, view, { nodes: ["b"] });
  expect(await rotated.seen(ada, view)).toEqual(new Set(["a", "b"]));
  await rotated.erase(ada);
  expect(await dump(store)).toBe("[[],[]]");
});

describe("seenLogExposure", () => {
  test("takes a recorded version as enough by default, and otherwise wants the node", async () => {
    const log = new SeenLog({ store: await testStore(), pseudonymKey });
    await log.record(ada, view, { nodes: ["bound"], audience: "broadcast" });
    const query = { viewer: ada, view, audience: "broadcast" };
    expect((await seenLogExposure(log)(query)).has("static")).toBe(true);
    const strict = await seenLogExposure(log, { versionIsEnough: false })(query);
    expect([strict.has("bound"), strict.has("static")]).toEqual([true, false]);
    expect(await seenLogExposure(log)({ ...query, viewer: bob })).toBeUndefined();
  });

  test("answers no for an unreadable log, and lets an outage through", async () => {
    const store = await testStore();
    const checkOn = (read) =>
      seenLogExposure(new SeenLog({ store: { ...store, read }, pseudonymKey }))({ viewer: ada, view });
    expect(await checkOn(async () => ({ tip: 1, events: [{ data: "{broken" }] }))).toBeUndefined();
    await expect(checkOn(() => Promise.reject(new StoreUnavailableError("down")))).rejects.toThrow("down");
  });
});

describe("pseudonyms", () => {
  const key = new Pseudonyms(pseudonymKey);

  test("a voter's is the HMAC of the JSON of tenant and id, so no character shifts the boundary", () => {
    const expected = createHmac("sha256", pseudonymKey).update('["acme","ada"]').digest("base64url");
    expect(key.voter(identityOf(ada))).toBe(expected.slice(0, 22));
    expect(identityOf(viewerOf('b","c', "a"))).not.toBe(identityOf(viewerOf("c", 'a","b')));
  });

  test("a unit's is stable, depends on the key, and has a domain of its own", () => {
    expect(unitAlias(pseudonymKey, "ada")).toBe(unitAlias(Buffer.from(pseudonymKey), "ada"));
    const identity = identityOf(ada);
    const all = [
      unitAlias(pseudonymKey, identity),
      unitAlias(otherKey, identity),
      key.voter(identity),
      key.witness(identity),
    ];
    expect(new Set(all).size).toBe(4);
  });

  test.each([undefined, "", "short"])("refuses the key %j without quoting it", (weak) => {
    expect(() => unitAlias(weak, "ada")).toThrow(/^A pseudonym key must be a secret of at least 16 bytes/);
  });
});
