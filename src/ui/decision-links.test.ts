import { expect, test } from "vitest";
import { freshStore, STORE_KINDS } from "../../test/support/stores.ts";
import { first, second, testStore, view } from "./host.fixture.ts";
import { DecisionLinks, LinkConflictError } from "./index.ts";

const linksOn = (store) => new DecisionLinks({ store, visibleTo: "everyone" });
const link = { tenant: "acme", nodes: { a: first, b: second } };

test.each(STORE_KINDS)(
  "a link outlives its process, and of two replicas' rival links one stands (%s)",
  async (kind) => {
    const location = await freshStore(kind);
    const [one, two] = [linksOn(await testStore(location)), linksOn(await testStore(location))];
    expect(await two.find({ tenant: "acme" }, view)).toBeUndefined();
    await one.register("home", "v1", link);
    expect(await two.find({ tenant: "acme" }, view)).toEqual({
      decisions: [first, second],
      nodes: new Map(Object.entries(link.nodes)),
    });

    const race = await Promise.allSettled([
      one.register("home", "v2", { tenant: "acme", nodes: { a: first } }),
      two.register("home", "v2", { tenant: "acme", nodes: { a: second } }),
    ]);
    expect(race.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
    const v2 = { ...view, versionHash: "v2" };
    expect(await one.find({ tenant: "acme" }, v2)).toEqual(await two.find({ tenant: "acme" }, v2));
  },
);

test("the same link may be registered again in any order, and other decisions are refused", async () => {
  const links = linksOn(await testStore());
  await links.register("home", "v1", link);
  await links.register("home", "v1", { tenant: "acme", nodes: { b: { ...second }, a: first }, decisions: [second] });
  await expect(links.register("home", "v1", { tenant: "acme", nodes: { a: first, b: first } })).rejects.toThrow(
    LinkConflictError,
  );
  expect((await links.find({ tenant: "acme" }, view)).decisions).toEqual([first, second]);
});

test("one experience id in two tenants is two links", async () => {
  const links = linksOn(await testStore());
  await links.register("home", "v1", { tenant: "acme", nodes: { a: first } });
  await links.register("home", "v1", { tenant: "umbra", nodes: { a: second } });
  expect((await links.find({ tenant: "acme" }, view)).decisions).toEqual([first]);
  expect((await links.find({ tenant: "umbra" }, view)).decisions).toEqual([second]);
  expect(await links.find({ tenant: "other" }, view)).toBeUndefined();
});

test.each([
  ["home", { nodes: { a: first } }, /tenant/],
  ["home", { tenant: "", nodes: { a: first } }, /tenant/],
  ["home", { tenant: "acme", nodes: {} }, /needs a decision/],
  ["home", { tenant: "acme", nodes: { "a b": first } }, /node's id/],
  ["home", { tenant: "acme", nodes: { a: { decisionId: "variant" } } }, /executionId/],
  ["home/page", link, /experience's id/],
])("refuses %s with %j", async (id, bad, message) => {
  await expect(linksOn(await testStore()).register(id, "v1", bad)).rejects.toThrow(message);
});

test("visibility has no default", async () => {
  const store = await testStore();
  expect(() => new DecisionLinks({ store })).toThrow(/visibleTo/);
});

test("lists each decision of its namespace once, when it is old enough", async () => {
  let now = 1000;
  const store = { ...(await testStore()), now: () => now };
  const links = linksOn(store);
  await links.register("home", "v1", { tenant: "acme", nodes: { a: first } });
  now = 2000;
  await links.register("home", "v2", link);
  await new DecisionLinks({ store, visibleTo: "everyone", namespace: "other" }).register("home", "v1", {
    tenant: "acme",
    nodes: { a: { ...first, executionId: "elsewhere" } },
  });
  const list = async (olderThan) => {
    const found = [];
    for await (const decision of links.decisions({ olderThan })) found.push(decision);
    return found;
  };
  expect([await list(1001), await list(500), await list(0)]).toEqual([[], [first], [first, second]]);
});

test("refuses a link in a newer format", async () => {
  const store = await testStore();
  await store.append({
    stream: "link/default/home/v1/acme",
    expectedTip: 0,
    events: [{ type: "link", at: 1, data: "[2,{}]" }],
  });
  await expect(linksOn(store).find({ tenant: "acme" }, view)).rejects.toThrow(/format 2.*Upgrade/);
});
