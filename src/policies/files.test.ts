import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../test/support/stores.ts";
import { fixed, loadPolicy, readPolicyFile, softmax, trainPolicy, uniform, writePolicyFile } from "./index.ts";
import { SLOPED, simulatedLog } from "./logs.fixture.ts";

const log = simulatedLog({ ...SLOPED, rows: 400 });
const { policy } = await trainPolicy(log, { id: "route", algorithm: "thompson" });
const refusal = (message) => expect.objectContaining({ code: "POLICY_FILE", message: expect.stringMatching(message) });

test.each([policy, fixed("b"), uniform({ id: "even", version: "3" })])(
  "$id reads back as it was written",
  async (written) => {
    const path = join(scratchFolder(), "new", "policy.json");
    await writePolicyFile(path, written);
    const read = await readPolicyFile(path);
    expect(JSON.stringify(read)).toBe(JSON.stringify(written));
    expect(read.select({ x: 0.5 }, ["a", "b"]).probabilities).toEqual(
      written.select({ x: 0.5 }, ["a", "b"]).probabilities,
    );
  },
);

test("a file is never replaced, though the same may be written again", async () => {
  const folder = scratchFolder();
  const path = join(folder, "policy.json");
  await writePolicyFile(path, policy);
  await writePolicyFile(path, (await trainPolicy(log, { id: "route", algorithm: "thompson" })).policy);
  await expect(writePolicyFile(path, uniform())).rejects.toEqual(refusal(/already exists/));
  expect(JSON.parse(readFileSync(path, "utf8")).version).toBe(policy.version);
  expect(readdirSync(folder)).toEqual(["policy.json"]);
});

test("reformatting keeps a file valid", async () => {
  const path = join(scratchFolder(), "policy.json");
  const reversed = (_, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;
  writeFileSync(path, `\uFEFF${JSON.stringify(policy, reversed, 2)}`);
  expect((await readPolicyFile(path)).version).toBe(policy.version);
});

test("code is not mistaken for data", async () => {
  const path = join(scratchFolder(), "policy.json");
  for (const code of [softmax({ id: "s", scores: { a: 1 } }), { ...policy, select: uniform().select }]) {
    await expect(writePolicyFile(path, code)).rejects.toEqual(refusal(/is code/));
  }
});

test.each([
  [(file) => Object.assign(file, { loomPolicy: 2 }), /format 2.*Upgrade/],
  [(file) => delete file.loomPolicy, /not a Loom policy file/],
  [(file) => delete file.id, /id must be a string/],
  [(file) => delete file.model, /model.kind cannot be undefined/],
  [(file) => Object.assign(file.model, { epsilon: 2 }), /model.epsilon cannot be 2/],
  [(file) => Object.assign(file.model.fields[0].scale, { deviation: 0 }), /model.fields\[0\]/],
  [(file) => file.model.actions[1].weights.pop(), /model.actions\[1\].weights/],
  [(file) => file.model.unseen.covariance.fill(null), /model.unseen.covariance/],
  [(file) => file.model.actions[0].weights.fill(1), /changed since it became version/],
  [(file) => Object.assign(file.trainingRows, { rows: "!" }), /trainingRows/],
  [(file) => Object.assign(file.trainingRows, { rows: "AAAAAA==" }), /changed since it became version/],
  [(file) => delete file.trainingRows, /changed since it became version/],
])("damage %# is refused by name", (damage, message) => {
  const file = policy.toJSON();
  damage(file);
  expect(() => loadPolicy(file)).toThrow(refusal(message));
});

test("a missing or truncated file is named", async () => {
  const path = join(scratchFolder(), "policy.json");
  await expect(readPolicyFile(path)).rejects.toEqual(refusal(/policy.json.*Check the path/));
  writeFileSync(path, JSON.stringify(policy).slice(0, 99));
  await expect(readPolicyFile(path)).rejects.toEqual(refusal(/policy.json.*train again/));
});
