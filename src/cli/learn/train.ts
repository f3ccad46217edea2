import { parse } from "node:path";
import { formatCount, InvalidInputError } from "../../learning/index.ts";
import { trainPolicy, writePolicyFile } from "../../policies/index.ts";
import { print, printJson } from "../output.ts";
import type { SourceFlags } from "./flags.ts";
import { type Log, withLog } from "./source.ts";

export interface TrainFlags extends SourceFlags {
  readonly out: string;
  readonly algorithm?: "linucb" | "thompson";
  readonly id?: string;
  readonly holdOut?: number;
  readonly optimism?: number;
  readonly epsilon?: number;
  readonly maxFeatures?: number;
}

export async function train(flags: TrainFlags): Promise<void> {
  const { out, id = parse(out).name, algorithm, holdOut, optimism: alpha, epsilon, maxFeatures } = flags;
  if (!/\.json$/i.test(out))
    throw new InvalidInputError(`--out ${out} must end in .json, by which --policy knows a policy file.`);
  // A store's contexts were recorded before each choice. A file's other columns may have been written at any time.
  const screenFields = flags.log !== undefined && flags.context === undefined;
  const options = { id, algorithm, holdOut, alpha, epsilon, maxFeatures, screenFields };
  const { policy, ...counts } = await withLog(flags, {}, (log: Log) => trainPolicy(() => log, options));
  await writePolicyFile(out, policy);

  const { version, trainedUntil } = policy;
  if (flags.json) return printJson({ out, policy: { id, version, trainedUntil }, ...counts });
  const { trained, heldOut, heldOutBy, unrewarded, actions, features, ignoredFields, hindsightFields } = counts;
  const held =
    heldOutBy === "unit"
      ? `${formatCount(heldOut)} of other units, since each unit keeps its action`
      : `the later ${formatCount(heldOut)}`;
  print(
    `Wrote ${out}: policy ${id}, version ${version}, with ${formatCount(actions)} actions and ${formatCount(features)} features.`,
    `Trained on ${formatCount(trained)} steps, and held out ${held}.`,
  );
  if (unrewarded > 0) print(`Steps left out for having no reward: ${formatCount(unrewarded)}.`);
  if (ignoredFields.length > 0) print(`Context fields left out: ${ignoredFields.join(", ")}.`);
  if (hindsightFields.length > 0) {
    print(
      `Left out for giving away the action or the reward: ${hindsightFields.join(", ")}. To use a column that was known before the choice, name it with --context.`,
    );
  }
  print(
    `Next, run loom learn eval --policy ${out} on the same log. It scores only steps that did not train the policy.`,
  );
}
