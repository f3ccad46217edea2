import type { VNode } from "preact";
import { useContext, useEffect } from "preact/hooks";
import type { Evaluation, PinRow } from "../../protocol.ts";
import type { EvaluationRequest } from "../../requests.ts";
import { useCell } from "../cell.ts";
import { refresh, useQuery } from "../client.ts";
import { Job } from "../job.ts";
import { LaunchContext } from "../launch.ts";
import { NoDecision, numberIn, rewardSettings, useDecision, wholeLog } from "../log-summary.tsx";
import { Empty } from "../parts/empty.tsx";
import { JobStatus } from "../parts/job-status.tsx";
import { Notice } from "../parts/notice.tsx";
import { go, here, useParams } from "../route.ts";
import { PinHistory } from "./pin-history.tsx";
import { Results } from "./results.tsx";
import { Setup } from "./setup.tsx";

const evaluation = new Job<EvaluationRequest, Evaluation>("/evaluate");

function requestOf(params: URLSearchParams, decision: string, usual: readonly string[]): EvaluationRequest {
  return {
    decision,
    candidates: params.has("candidate") ? params.getAll("candidate").filter((spec) => spec !== "none") : [...usual],
    ...rewardSettings(params),
    pin: params.get("pin") ?? undefined,
    against: params.get("against") === "log" ? "log" : undefined,
    minLift: numberIn(params, "minLift"),
    floor: numberIn(params, "floor"),
    minSteps: numberIn(params, "minSteps"),
  };
}

export function EvaluatePage(): VNode {
  const params = useParams();
  const { state: reading, decision } = useDecision();
  const { data: pins = [], error } = useQuery<PinRow[]>("/pins", { live: true });
  const given = useContext(LaunchContext).policies.map(({ spec }) => spec);
  const state = useCell(evaluation);
  const name = decision?.name ?? params.get("decision");
  const request = name === null ? undefined : requestOf(params, name, given.length > 0 ? given : ["train:linucb"]);

  const run = (): void => {
    if (!request) return;
    go(here({ decision: request.decision, candidate: request.candidates }), { replace: true });
    evaluation.start(request);
  };
  // A link that names candidates is a link to their verdicts.
  useEffect(() => {
    if (params.has("candidate") && request?.candidates.length && evaluation.value.status === "idle") run();
  }, []);

  const pin = request?.pin ?? request?.decision;
  const history = pins.filter((row) => row.name === pin);
  const summary = reading.result;
  const current = state.key === JSON.stringify(request);
  return (
    <div class={decision ? "sided" : undefined}>
      {summary && decision && request && (
        <Setup
          decisions={summary.decisions}
          decision={decision}
          history={history}
          picked={request.candidates}
          onRun={run}
        />
      )}
      <div key="results" class="stack">
        {!summary && <JobStatus state={reading} onCancel={() => wholeLog.cancel()} onRetry={refresh} />}
        {summary && !decision && <NoDecision summary={summary} />}
        <JobStatus state={state} onCancel={() => evaluation.cancel()} onRetry={run} />
        {state.result && !current && <Notice tone="info">The settings have changed since this evaluation.</Notice>}
        {state.result && <Results evaluation={state.result} done={state.status === "done"} pins={pins} />}
        {decision && state.status === "idle" && (
          <div class="card">
            <Empty icon="fork" title="Would another policy do better?">
              <p>
                Pick candidates and press <kbd>e</kbd>. Each is judged from the log alone, and none serves anyone until
                you promote it.
              </p>
            </Empty>
          </div>
        )}
        {error && <Notice tone="bad">{error}</Notice>}
        {(decision || pins.length > 0) && <PinHistory pins={pins} first={pin} />}
      </div>
    </div>
  );
}
