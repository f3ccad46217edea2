import type { VNode } from "preact";
import { useContext, useState } from "preact/hooks";
import type { AnswerResult } from "../../../run/index.ts";
import type { Approval } from "../../protocol.ts";
import { visibleLines } from "../../visible-text.ts";
import { call, refresh } from "../client.ts";
import { moment } from "../format.ts";
import { LaunchContext, READ_ONLY } from "../launch.ts";
import { Card } from "../parts/card.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { useDraft } from "../parts/form.tsx";
import { Notice } from "../parts/notice.tsx";
import { announce } from "../parts/toast.tsx";

export function ApprovalCard({ approval }: { approval: Approval }): VNode {
  const { executionId, selectionId, action, description, argumentsJson, input, requestedAt, expiresAt } = approval;
  const { readOnly, principal } = useContext(LaunchContext);
  const [asking, setAsking] = useState<"approve" | "edit" | "deny">();
  const [queued, setQueued] = useState<string>();
  const reason = useDraft();
  const edit = useDraft(input && visibleLines(JSON.stringify(JSON.parse(input), undefined, 2)));

  const answer = async (path: string, fields: object): Promise<void> => {
    const { ok, outcome, message } = await call<AnswerResult>(path, { executionId, selectionId, ...fields });
    if (outcome === "queued") setQueued(message);
    else announce(message);
    refresh();
    if (!ok && outcome !== "queued") throw new Error(message);
  };
  const approve = async (): Promise<void> =>
    answer("/approve", asking === "edit" ? { arguments: JSON.parse(edit.value) } : {});
  const deny = (): Promise<void> => answer("/deny", { reason: reason.value });
  const button = (asks: typeof asking, label: string, style?: string): VNode => (
    <button
      type="button"
      class={style}
      disabled={readOnly}
      title={readOnly ? READ_ONLY : undefined}
      onClick={() => setAsking(asks)}
    >
      {label}
    </button>
  );
  const close = (): void => setAsking(undefined);
  const proposed =
    input === undefined ? <p class="muted">It takes no arguments.</p> : <pre class="whole">{argumentsJson}</pre>;
  const who = (
    <p class="muted small">You answer as {principal ? `${principal.id} of ${principal.tenant}` : "the host"}.</p>
  );
  const expiry = expiresAt === undefined ? "" : `, until ${moment(expiresAt)}`;
  return (
    <div class="pending">
      <Card title={`${action} waits for approval`} hint={`since ${moment(requestedAt)}${expiry}`}>
        <div class="body">
          <p>{description}</p>
          {proposed}
          {queued && <Notice tone="info">{queued}</Notice>}
          <div class="row">
            {button("approve", "Approve", "primary")}
            {input !== undefined && button("edit", "Edit")}
            {button("deny", "Deny")}
          </div>
        </div>
      </Card>
      {(asking === "approve" || asking === "edit") && (
        <Dialog title={`Approve ${action}?`} confirm={{ label: "Approve", act: approve }} onClose={close}>
          {asking === "edit" ? (
            <textarea class="code" aria-label="Arguments, as JSON" rows={8} spellcheck={false} {...edit} />
          ) : (
            proposed
          )}
          {who}
        </Dialog>
      )}
      {asking === "deny" && (
        <Dialog title={`Deny ${action}?`} confirm={{ label: "Deny", danger: true, act: deny }} onClose={close}>
          <label class="field">
            Reason, which the run's selector is told
            <textarea rows={3} required {...reason} />
          </label>
          {who}
        </Dialog>
      )}
    </div>
  );
}
