import { expect, test } from "vitest";
import { freshStore } from "../../test/support/stores.ts";
import { desk, refund } from "../run/desk.fixture.ts";
import { nextApproval, script, start } from "../run/harness.fixture.ts";
import { runLoom } from "./loom.fixture.ts";

async function parked() {
  const store = await freshStore("sqlite");
  const { state, governor } = desk();
  state.actions[1] = { ...refund, description: "Pay\u001b[2J back." };
  const { loom, result } = await start({ governor, selector: script("refund") }, { store });
  const { selectionId } = await nextApproval(loom);
  return { state, result, selectionId, cli: (...args) => runLoom([...args, "--store", store]) };
}

test("an approval is listed, refused to a clerk, and approved with an edit", async () => {
  const { state, result, selectionId, cli } = await parked();
  const approveAsClerk = (...flags) =>
    cli("approve", "run", selectionId, "--as", "clerk", "--tenant", "shop", ...flags);
  const [text, json, refused] = await Promise.all([
    cli("approvals"),
    cli("approvals", "run", "--json"),
    approveAsClerk(),
  ]);
  expect(text.stdout).toContain("refund: Pay\\u001b[2J back.");
  expect(text.stdout).toMatch(
    new RegExp(`selection +${selectionId}\n.*\n +arguments +{"amount":25}\n +made from +{"amount":"25"}`),
  );
  expect(JSON.parse(json.stdout)).toMatchObject([{ selectionId, arguments: { amount: 25 }, input: { amount: "25" } }]);
  expect(refused).toMatchObject({ code: 1, stdout: expect.stringMatching(/does not let this sender/) });

  expect(await approveAsClerk("--arguments", '{"amount":"9"}')).toMatchObject({ code: 0, stdout: "Approved.\n" });
  await result();
  expect(state.effects[0]).toEqual(["refund", { amount: 9 }]);
  const [late, empty] = await Promise.all([cli("approve", "run", selectionId), cli("approvals")]);
  expect(late).toMatchObject({ code: 1, stdout: expect.stringMatching(/Already approved by "clerk"/) });
  expect(empty.stdout).toBe("Nothing waits for approval.\n");
});

test("bad flags answer nothing, and a denial carries its reason", async () => {
  const { result, selectionId, cli } = await parked();
  const mistakes = await Promise.all([
    cli("approve", "run", selectionId, "--arguments", "{amount"),
    cli("approve", "run", selectionId, "--as", "clerk"),
    cli("deny", "run", selectionId),
  ]);
  expect(mistakes).toMatchObject(
    [/Give JSON/, /--tenant/, /--reason/].map((message) => ({ code: 2, stderr: expect.stringMatching(message) })),
  );
  const denied = await cli("deny", "run", selectionId, "--reason", "Too late.", "--json");
  expect(JSON.parse(denied.stdout)).toMatchObject({ ok: true, outcome: "denied" });
  expect((await result()).history[0]).toMatchObject({ outcome: "denied", reason: "Too late." });
});
