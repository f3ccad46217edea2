/** Evaluates on promotion's own terms, so that the verdict on the page is the one that promoting will get. */

import { randomUUID } from "node:crypto";
import { LRUCache } from "lru-cache";
import { InvalidInputError, type Loom } from "../index.ts";
import { type EvaluationReport, evaluatePolicies, messageOf, type Policy, promotionGate } from "../learning/index.ts";
import { promotePolicy } from "../policies/index.ts";
import { asServed, type Candidate, candidateOf, isPortable, policyIn } from "./candidates.ts";
import { LookRecorder } from "./looks.ts";
import type { StudioOptions } from "./options.ts";
import type { Evaluation, PromotionResult } from "./protocol.ts";
import type { CandidateRequest, EvaluationRequest } from "./requests.ts";
import type { Scan } from "./scan.ts";
import { creditOf } from "./summaries.ts";

interface Finished {
  readonly request: EvaluationRequest;
  readonly candidates: readonly Candidate[];
}

interface Reference {
  readonly baseline?: Policy<unknown>;
  readonly notPromotable?: string;
}

export class Evaluations {
  readonly #options: StudioOptions;
  /** Kept so that what is promoted is the very policy that was shown, and the page never sends one. */
  readonly #finished = new LRUCache<string, Finished>({ max: 32 });

  constructor(options: StudioOptions) {
    this.#options = options;
  }

  run(scan: Scan, request: EvaluationRequest, preview: (partial: () => Evaluation) => void): Promise<Evaluation> {
    const { decision, pin = decision, rewardRange, minLift = 0, minSteps, floor } = request;
    return scan.read(async (loom: Loom): Promise<Evaluation> => {
      const log = scan.log(loom, { ...creditOf(request), strict: true });
      const [current] = await loom.pins(pin, { last: 1 });
      const revision = current?.revision ?? 0;
      const { baseline, notPromotable } = await referenceOf(current?.manifest, request);
      const sources = { scan, loom, log, pin, revision, given: this.#options.policies ?? [] };
      const candidates: Candidate[] = [];
      for (const spec of new Set(request.candidates)) candidates.push(await candidateOf(spec, sources));
      const served = await Promise.all(
        candidates.map(({ policy }) => (isPortable(policy) ? asServed(policy, { floor }) : policy)),
      );

      const heading = { id: randomUUID(), decision, pin, revision, minLift, notPromotable };
      const recorder = new LookRecorder();
      const judge = (reports: readonly EvaluationReport<unknown>[]): Evaluation => ({
        ...heading,
        candidates: reports.map((report, i) => {
          const { policy, ...name } = candidates[i] as Candidate;
          const verdict = promotionGate(report, { minLift, minSteps });
          return { ...name, portable: isPortable(policy), report, verdict, looks: recorder.upTo(report, i) };
        }),
      });
      await scan.begin("Evaluating");
      const reports = await evaluatePolicies(log, served, {
        baseline,
        rewardRange,
        onProgress(evaluator): void {
          recorder.consider(evaluator);
          preview(() => judge(evaluator.reports()));
        },
      });
      this.#finished.set(heading.id, { request, candidates });
      return judge(reports);
    });
  }

  /** Gates again, on the log and the pin as they are now. The candidates that were tried beside it still count. */
  promote(scan: Scan, chosen: CandidateRequest): Promise<PromotionResult> {
    const { request, candidates, policy } = this.find(chosen);
    const { decision, pin: name = decision, rewardRange, minLift, minSteps, floor } = request;
    return scan.read(async (loom: Loom): Promise<PromotionResult> => {
      await scan.begin("Checking the gate again");
      const { verdict, pin } = await promotePolicy(loom, name, policy, {
        log: scan.log(loom, creditOf(request)),
        floor,
        by: this.#options.by,
        evaluation: { rewardRange, comparisons: candidates.length },
        thresholds: { minLift, minSteps },
      });
      return { verdict, revision: pin?.revision };
    });
  }

  find({ evaluation, candidate }: CandidateRequest): Finished & { readonly policy: Policy<unknown> } {
    const finished = this.#finished.get(evaluation);
    const policy = finished?.candidates.find(({ spec }) => spec === candidate)?.policy;
    if (!finished || !policy) throw new InvalidInputError("The studio no longer holds that evaluation. Run it again.");
    return { ...finished, policy };
  }
}

async function referenceOf(manifest: object | undefined, { against }: EvaluationRequest): Promise<Reference> {
  if (!manifest) return {};
  if (against === "log") return { notPromotable: "To be promoted, a candidate must be compared with the current pin." };
  try {
    return { baseline: await asServed(policyIn(manifest), { manifest }) };
  } catch (error) {
    return { notPromotable: `The current pin cannot be loaded, so this compares with the log. ${messageOf(error)}` };
  }
}
