import type { VNode } from "preact";
import { useContext, useState } from "preact/hooks";
import type { Evaluation, JudgedCandidate, PromotionResult } from "../../protocol.ts";
import type { CandidateRequest } from "../../requests.ts";
import { useCell } from "../cell.ts";
import { refresh } from "../client.ts";
import { Job } from "../job.ts";
import { LaunchContext, READ_ONLY } from "../launch.ts";
import { Dialog } from "../parts/dialog.tsx";
import { JobStatus } from "../parts/job-status.tsx";
import { announce } from "../parts/toast.tsx";

const promotion = new Job<CandidateRequest, PromotionResult>("/promote");

export function Promote({ evaluation, candidate }: { evaluation: Evaluation; candidate: JudgedCandidate }): VNode {
  const { readOnly } = useContext(LaunchContext);
  const [asking, setAsking] = useState(false);
  const state = useCell(promotion);
  const act = async (): Promise<void> => {
    await promotion.start({ evaluation: evaluation.id, candidate: candidate.spec });
    const { result, error } = promotion.value;
    if (!result) throw new Error(error);
    if (!result.verdict.ok) throw new Error(`Nothing was pinned. ${result.verdict.reasons.join(" ")}`);
    announce(`Pinned as ${evaluation.pin}, revision ${result.revision}.`);
    refresh();
  };
  const close = (): void => {
    promotion.reset();
    setAsking(false);
  };
  return (
    <>
      <button
        type="button"
        class="primary"
        disabled={readOnly}
        title={readOnly ? READ_ONLY : undefined}
        onClick={() => setAsking(true)}
      >
        Promote
      </button>
      {asking && (
        <Dialog title={`Promote ${candidate.label}?`} confirm={{ label: "Promote", act }} onClose={close}>
          <p>
            The gate is asked again, on the log and the pin as they are now. If it agrees, flows that read the pin{" "}
            <code>{evaluation.pin}</code> serve this policy within a second. You can roll it back here.
          </p>
          {state.status === "running" && <JobStatus state={state} />}
        </Dialog>
      )}
    </>
  );
}
