import type { Loom } from "../../index.ts";
import { InvalidInputError } from "../../learning/index.ts";
import { promotePolicy } from "../../policies/index.ts";
import { EXIT } from "../exit.ts";
import { print } from "../output.ts";
import { withLoom } from "../with-loom.ts";
import type { GateFlags, SourceFlags } from "./flags.ts";
import { evaluationOf, thresholdsOf } from "./gate-settings.ts";
import { authorOf, entryJson, type PinFlags } from "./pins.ts";
import { policyOf } from "./policy-spec.ts";
import { printJsonWithActions } from "./print-actions.ts";
import { type Log, withLog } from "./source.ts";
import { printVerdicts } from "./verdicts.ts";

export type PromoteFlags = SourceFlags & GateFlags & PinFlags & { readonly policy: string; readonly floor?: number };

export async function promote(name: string | undefined, flags: PromoteFlags): Promise<void> {
  const candidate = await policyOf(flags.policy);
  const options = {
    by: authorOf(flags),
    floor: flags.floor,
    evaluation: await evaluationOf(flags),
    thresholds: thresholdsOf(flags),
  };
  const { report, verdict, pin } = await withLoom(flags, "write", (loom: Loom) =>
    withLog(flags, { loom, needsPropensity: true }, async (log: Log) =>
      promotePolicy(loom, name ?? (await decisionName(flags, log)), candidate, {
        ...options,
        log,
      }),
    ),
  );
  if (!pin) process.exitCode = EXIT.refused;
  if (flags.json) return printJsonWithActions({ report, verdict, pin: pin && entryJson(pin) });
  printVerdicts([flags.policy], [{ report, verdict }]);
  print(
    "",
    pin
      ? `Pinned as ${pin.name}, revision ${pin.revision}. To undo it, run loom learn rollback ${pin.name}.`
      : "Nothing was pinned.",
  );
}

async function decisionName({ decision = [], log: file }: SourceFlags, log: Log): Promise<string> {
  if (decision.length === 1) return decision[0] as string;
  // With none chosen a store's log has one decision, or else its reading fails before anything is pinned.
  if (decision.length === 0 && file === undefined) {
    for await (const page of log.pages()) {
      const step = page[0]?.steps[0];
      if (step) return step.name ?? step.decisionId;
    }
  }
  throw new InvalidInputError("The log does not show which pin is meant. Name it, as in loom learn promote route.");
}
