import { type EvaluationReport, evaluatePolicies, promotionGate } from "../../learning/index.ts";
import { EXIT } from "../exit.ts";
import type { GateFlags, SourceFlags } from "./flags.ts";
import { evaluationOf, thresholdsOf } from "./gate-settings.ts";
import { ignoresContext, policyFor } from "./policy-spec.ts";
import { printJsonWithActions } from "./print-actions.ts";
import { type Log, withLog } from "./source.ts";
import { type Judged, printVerdicts } from "./verdicts.ts";

export interface EvalFlags extends SourceFlags, GateFlags {
  readonly policy: readonly string[];
  readonly check?: boolean;
}

export async function evaluate(flags: EvalFlags): Promise<void> {
  const options = await evaluationOf(flags);
  const blind = !options.rewardModel && [...flags.policy, flags.baseline ?? "uniform"].every(ignoresContext);
  const candidates = await Promise.all(flags.policy.map((spec: string) => policyFor(flags, spec)));
  const reports = await withLog(flags, { needsPropensity: true, ignoresContext: blind }, (log: Log) =>
    evaluatePolicies(log, candidates, options),
  );
  const judged = reports.map(
    (report: EvaluationReport<unknown>): Judged => ({ report, verdict: promotionGate(report, thresholdsOf(flags)) }),
  );

  if (flags.json) printJsonWithActions(judged.length === 1 ? judged[0] : judged);
  else printVerdicts(flags.policy, judged);
  if (flags.check && judged.some(({ verdict }: Judged) => !verdict.ok)) process.exitCode = EXIT.refused;
}
