import type { VNode } from "preact";
import { counted } from "../format.ts";
import type { JobState } from "../job.ts";
import { Notice } from "./notice.tsx";

interface JobStatusProps {
  readonly state: JobState<unknown>;
  readonly onCancel?: () => void;
  readonly onRetry?: () => void;
}

/** A long request's progress, or why it has no result. */
export function JobStatus({ state, onCancel, onRetry }: JobStatusProps): VNode | null {
  const { status, progress, error } = state;
  if (status === "failed") return <Notice tone="bad">{error}</Notice>;
  if (status === "cancelled") {
    return (
      <div class="job">
        <span class="grow">Cancelled before the end of the log.</span>
        <button type="button" onClick={onRetry}>
          Start again
        </button>
      </div>
    );
  }
  if (status !== "running" || !progress) return null;
  return (
    <div class="job running">
      <strong>{progress.task}</strong>
      <progress class="grow" aria-label={progress.task} value={progress.fraction} />
      <span class="muted">{counted(progress.executions, "execution")}</span>
      {onCancel && (
        <button type="button" onClick={onCancel}>
          Cancel
        </button>
      )}
    </div>
  );
}
