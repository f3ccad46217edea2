import fc from "fast-check";
import { expect, test } from "vitest";
import { Agenda, Queue } from "./queues.ts";

test("a queue behaves as an array does, and an agenda as one kept in order", () => {
  const moves = fc.array(fc.option(fc.nat(9), { freq: 2 }), { minLength: 300, maxLength: 400 });
  const property = fc.property(moves, (times) => {
    const [queue, agenda, arrived, sorted] = [new Queue(), new Agenda(), [], []];
    for (const at of times) {
      if (at === null) {
        expect(queue.shift()).toBe(arrived.shift());
        expect(agenda.first).toBe(sorted.shift());
        agenda.shift();
      } else {
        const item = { at };
        for (const list of [queue, arrived, sorted]) list.push(item);
        agenda.add(at, item);
        sorted.sort((a, b) => a.at - b.at);
      }
    }
    expect(queue.size).toBe(arrived.length);
  });
  fc.assert(property, { seed: 1, numRuns: 20 });
});
