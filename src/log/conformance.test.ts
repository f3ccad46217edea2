import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { freshStore, STORE_KINDS } from "../../test/support/stores.ts";
import { EXECUTION_STATUSES } from "./execution-index.ts";
import { openStore } from "./open-store.ts";

const event = (data = "{}", type = "t") => ({ type, at: 1_700_000_000_000, data });
const identity = { flow: "f", version: "1", tenant: null, principal: null, parent: null };
const flows = [{ name: "f", version: "1" }];
const queued = { status: "queued", owner: null, wakeAt: 0 };
const parked = { status: "waiting", owner: null, wakeAt: null };
const message = (stream, key) => ({ stream, key, type: "signal", at: 1, data: key });
const creation = (stream, state = queued, who = identity) => ({
  stream,
  expectedTip: 0,
  events: [event()],
  execution: { epoch: 0, identity: who, state },
});

describe.each(STORE_KINDS)("the %s store", (kind) => {
  async function open(location?: string, options?) {
    const store = await openStore(location ?? (await freshStore(kind)), options);
    onTestFinished(() => store.close());
    return store;
  }
  const rowOf = async (store, stream) => (await store.read(stream)).execution;

  test("appends only at the expected tip", async () => {
    const store = await open();
    expect(await store.append({ stream: "a", expectedTip: 1, events: [event()] })).toBe("conflict");
    expect(await store.append({ stream: "a", expectedTip: 0, events: [event("1"), event("2")] })).toBe("appended");
    for (const expectedTip of [0, 1, 3])
      expect(await store.append({ stream: "a", expectedTip, events: [event()] })).toBe("conflict");
    expect(await store.read("a")).toEqual({
      tip: 2,
      events: [
        { seq: 1, ...event("1") },
        { seq: 2, ...event("2") },
      ],
    });
    expect(await store.read("b")).toEqual({ tip: 0, events: [] });
  });

  test("reads a part of a stream", async () => {
    const store = await open();
    await store.append({ stream: "a", expectedTip: 0, events: ["x", "y", "x", "x"].map((type) => event("{}", type)) });
    const seqs = async (options) => (await store.read("a", options)).events.map(({ seq }) => seq);
    const read = await Promise.all(
      [{ after: 2 }, { types: ["y"] }, { types: [] }, { limit: 0 }, { after: 1, types: ["x"], limit: 1 }].map(seqs),
    );
    expect(read).toEqual([[3, 4], [2], [], [], [3]]);
  });

  test("creates the new streams of a batch in which other names are taken", async () => {
    const store = await open();
    const create = (data) => (stream) => store.append({ stream, expectedTip: 0, events: [event(data)] });
    await Promise.all(["b", "d", "old"].map(create("1")));
    const extended = store.append({ stream: "old", expectedTip: 1, events: [event("2")] });
    const results = await Promise.all([extended, ...["e", "d", "c", "b", "a"].map(create("2"))]);
    expect(results).toEqual(["appended", "appended", "conflict", "appended", "conflict", "appended"]);
    const held = await Promise.all(["a", "b", "c", "d", "e", "old"].map((stream) => store.read(stream)));
    expect(held.map(({ events }) => events.map(({ data }) => data).join(""))).toEqual(["2", "1", "2", "1", "2", "12"]);
  });

  test("lets timers run during an endless loop of reads", async () => {
    const store = await open();
    let fired = false;
    setTimeout(() => {
      fired = true;
    });
    for (let reads = 0; !fired && reads < 1_000_000; reads++) await store.read("a");
    expect(fired).toBe(true);
  });

  test("lets a conflict or a bad append fail alone", async () => {
    const store = await open();
    const appends = [
      { stream: "a", expectedTip: 0, events: [event()] },
      { stream: "b", expectedTip: 7, events: [event()] },
      { stream: "c", expectedTip: 0, events: [event("a\x1fb")] },
      { stream: "d", expectedTip: 0, events: [event("\ud83d")] },
      { stream: "e", expectedTip: 0, events: [{ ...event(), at: 0.5 }] },
      { stream: "f".repeat(3000), expectedTip: 0, events: [event()] },
      { stream: "g", expectedTip: 0, events: [event()] },
    ];
    const results = await Promise.all(appends.map((append) => store.append(append).catch((error) => error.code)));
    expect(results).toEqual([
      "appended",
      "conflict",
      "INVALID_INPUT",
      "INVALID_INPUT",
      "INVALID_INPUT",
      "LIMIT_EXCEEDED",
      "appended",
    ]);
  });

  test("lists what a filter over all rows would, whichever index it takes", async () => {
    const store = await open();
    const either = (...values) => fc.constantFrom(...values);
    const keys = {
      flow: either("f", "g"),
      tenant: either("t", "u"),
      principal: either("p", "q"),
      parent: either("a", "b"),
    };
    const kinds = fc.sample(fc.record({ ...keys, status: either(...EXECUTION_STATUSES) }), { seed: 1, numRuns: 300 });
    await store.append({ stream: "no execution", expectedTip: 0, events: [event()] });
    await Promise.all(
      kinds.map(({ status, ...who }, i) => {
        const state = {
          status,
          owner: status === "running" || (status === "waiting" && i % 2) ? "w" : null,
          wakeAt: null,
        };
        return store.append(creation(`e${i}`, state, { ...who, version: "1" }));
      }),
    );
    const all = await Promise.all(kinds.map((_, i) => rowOf(store, `e${i}`)));
    all.sort((a, b) => b.n - a.n);
    const filters = fc.record(
      {
        ...keys,
        statuses: fc.array(either(...EXECUTION_STATUSES), { maxLength: 4 }),
        before: fc.nat(300),
        limit: fc.nat(60),
      },
      { requiredKeys: ["limit"] },
    );
    const agrees = fc.asyncProperty(filters, fc.subarray(Object.keys(keys)), async (drawn, dropped) => {
      const filter = Object.fromEntries(Object.entries(drawn).filter(([key]) => !dropped.includes(key)));
      const { statuses = EXECUTION_STATUSES, before = Infinity, limit, ...equal } = filter;
      const wanted = all.filter(
        (row) =>
          statuses.includes(row.status) && row.n < before && Object.keys(equal).every((key) => row[key] === equal[key]),
      );
      expect(await store.executions.list(filter)).toEqual(wanted.slice(0, limit));
    });
    await fc.assert(agrees, { seed: 1, numRuns: 300 });
  });

  test("behaves as a map of lists under any concurrent appends", async () => {
    const store = await open();
    let round = 0;
    const text = fc.oneof(
      fc.string({ unit: "grapheme", minLength: 1 }),
      fc.constantFrom("NULL", '"', "\\", "{a,b}", " ", "'; --"),
    );
    const request = fc.record({
      name: fc.constantFrom("a", "b", 'c",\\'),
      expectedTip: fc.nat(3),
      texts: fc.array(text, { minLength: 1, maxLength: 2 }),
    });
    const property = fc.asyncProperty(fc.array(request, { maxLength: 12 }), async (requests) => {
      const prefix = `${round++}/`;
      const model = new Map(requests.map(({ name }) => [name, []]));
      const expected = requests.map(({ name, expectedTip, texts }) =>
        model.get(name).length === expectedTip && model.get(name).push(...texts) ? "appended" : "conflict",
      );
      const appends = requests.map(({ name, expectedTip, texts }) =>
        store.append({ stream: prefix + name, expectedTip, events: texts.map((data) => event(data)) }),
      );
      expect(await Promise.all(appends)).toEqual(expected);
      for (const [name, texts] of model)
        expect((await store.read(prefix + name)).events.map(({ data }) => data)).toEqual(texts);
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test("gives one of two connections each tip", async () => {
    const location = await freshStore(kind);
    const stores = await Promise.all([open(location), open(location)]);
    const streams = Array.from({ length: 50 }, (_, i) => `s${i}`);
    for (const expectedTip of [0, 1]) {
      const attempts = [streams, streams.toReversed()].flatMap((names, i) =>
        names.map((stream) => stores[i].append({ stream, expectedTip, events: [event()] })),
      );
      expect((await Promise.all(attempts)).filter((result) => result === "appended")).toHaveLength(50);
    }
  });

  test.each([5, 2100])("scans %i whole streams in order of creation", async (count) => {
    const store = await open();
    const names = Array.from({ length: count }, (_, i) => `x/${(i * 7919) % count}`);
    await store.append({ stream: "y/other", expectedTip: 0, events: [event()] });
    for (let i = 0; i < count; i += 15) {
      await Promise.all(
        names
          .slice(i, i + 15)
          .map((stream) => store.append({ stream, expectedTip: 0, events: [event("1"), event("2", "u")] })),
      );
    }
    await store.append({ stream: names[0], expectedTip: 2, events: [event("3".repeat(5000))] });
    const found = [];
    for await (const page of store.scan({ prefix: "x/", types: ["t"] })) found.push(...page);
    expect(found.map(({ stream }) => stream)).toEqual(names);
    expect(found[0].events.map(({ data }) => data)).toEqual(["1", "3".repeat(5000)]);
  });

  test("erases one stream and no other", async () => {
    const store = await open();
    for (const stream of ["a", "b"]) await store.append({ stream, expectedTip: 0, events: [event(stream)] });
    await store.erase("b");
    await store.append({ stream: "c", expectedTip: 0, events: [event("c")] });
    const data = async (stream) => (await store.read(stream)).events.map((each) => each.data);
    expect([await data("a"), await data("b"), await data("c")]).toEqual([["a"], [], ["c"]]);
  });

  test("commits what is queued when it closes, and refuses more", async () => {
    const location = await freshStore(kind);
    const store = await open(location);
    const append = store.append({ stream: "a", expectedTip: 0, events: [event()] });
    await store.close();
    expect(await append).toBe("appended");
    await expect(store.append({ stream: "a", expectedTip: 1, events: [event()] })).rejects.toMatchObject({
      code: "CLOSED",
    });
    expect((await (await open(location, { mode: "read" })).read("a")).tip).toBe(1);
  });

  test("neither creates nor changes a store in read mode", async () => {
    const location = await freshStore(kind);
    for (const mode of ["read", "write", "read"])
      await expect(openStore(location, { mode })).rejects.toMatchObject({ code: "STORE_FORMAT" });
    const store = await open(location);
    await store.append(creation("a"));
    const reader = await open(location, { mode: "read" });
    await expect(reader.append({ stream: "b", expectedTip: 0, events: [event()] })).rejects.toThrow(/read/);
    await expect(reader.executions.send(message("a", "k"))).rejects.toThrow(/read/);
    await expect(reader.executions.renew("w", 1000)).rejects.toThrow(/read/);
  });

  test("hands a due execution of a known flow to one worker", async () => {
    const store = await open();
    await store.append(creation("due"));
    await store.append(creation("later", { ...parked, wakeAt: store.now() + 60_000 }));
    await store.append(creation("other", queued, { ...identity, version: "2" }));
    const claims = await Promise.all(["v", "w"].map((worker) => store.executions.claim({ worker, flows, limit: 9 })));
    expect(claims.flat()).toEqual(["due"]);
    expect(await rowOf(store, "due")).toMatchObject({ status: "running", epoch: 1, wakeAt: null });
  });

  test("frees the executions of a silent worker, and refuses its writes", async () => {
    const store = await open();
    await store.executions.renew("silent", 30);
    await store.executions.renew("alive", 60_000);
    for (const owner of ["silent", "alive"])
      await store.append(creation(owner, { status: "running", owner, wakeAt: null }));
    await sleep(60);
    await store.executions.renew("alive", 60_000);
    expect(await rowOf(store, "silent")).toMatchObject({ status: "queued", owner: null, crashes: 1 });
    const late = (stream) => store.append({ stream, expectedTip: 1, events: [event()], execution: { epoch: 0 } });
    expect([await late("silent"), await late("alive")]).toEqual(["conflict", "appended"]);
    await store.executions.release("alive");
    expect(await rowOf(store, "alive")).toMatchObject({ status: "queued", crashes: 0 });
  });

  test("keeps a message until it is taken, and its key for good", async () => {
    const store = await open();
    const { executions } = store;
    await store.append(creation("a", parked));
    expect(await executions.claim({ worker: "w", flows, limit: 9 })).toEqual([]);
    const sent = [message("a", "2"), message("a", "1"), message("a", "2"), message("nobody", "1")];
    expect(await Promise.all(sent.map((each) => executions.send(each)))).toEqual([true, true, false, false]);
    expect(await executions.claim({ worker: "w", flows, limit: 9 })).toEqual(["a"]);
    expect([await executions.withMail("w"), await executions.withMail("v")]).toEqual([["a"], []]);
    expect(await executions.inbox(["a"])).toEqual(sent.slice(0, 2));
    await store.append({
      stream: "a",
      expectedTip: 1,
      events: [event()],
      execution: { epoch: 1, effects: { take: ["1", "2"] } },
    });
    expect([await executions.inbox(["a"]), await executions.withMail("w"), await executions.send(sent[0])]).toEqual([
      [],
      [],
      false,
    ]);
  });

  test("applies an append's effects only with the append", async () => {
    const store = await open();
    await store.append(creation("a"));
    const effects = {
      spawn: [creation("child")],
      send: [message("child", "hello")],
      shrink: [{ seq: 1, data: "small" }],
    };
    const state = async () => [
      (await store.read("child")).tip,
      (await store.executions.inbox(["child"])).length,
      (await store.read("a")).events[0].data,
    ];
    await store.append({ stream: "a", expectedTip: 1, events: [event()], execution: { epoch: 5, effects } });
    expect(await state()).toEqual([0, 0, "{}"]);
    await store.append({ stream: "a", expectedTip: 1, events: [event()], execution: { epoch: 0, effects } });
    expect(await state()).toEqual([1, 1, "small"]);
  });
});
