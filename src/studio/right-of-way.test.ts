import { expect, onTestFinished, test, vi } from "vitest";
import { RightOfWay } from "./right-of-way.ts";

const world = vi.hoisted(() => ({ now: 0, meanwhile: () => {} }));
vi.mock("node:timers/promises", () => ({
  setTimeout: async (ms) => {
    world.now += ms;
    world.meanwhile();
  },
}));

test("a reading rests while a view opens, and goes on even if views never stop opening", async () => {
  const clock = vi.spyOn(performance, "now").mockImplementation(() => world.now);
  onTestFinished(() => clock.mockRestore());
  const way = new RightOfWay();
  const rest = way.rests();
  world.now = 1000;
  await rest();
  expect(world.now).toBe(1000);
  way.claim();
  await rest();
  expect(world.now).toBe(1050);

  world.meanwhile = () => way.claim();
  way.claim();
  await rest();
  expect(world.now).toBe(2000);
});
