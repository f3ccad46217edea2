import { createLoom, executionAccessPolicy, InvalidInputError, type Loom, type Principal } from "../index.ts";
import {
  type AnswerOptions,
  type AnswerResult,
  type ApprovalRef,
  approve,
  deny,
  type PendingApproval,
  pendingApprovals,
} from "../run/index.ts";
import { EXIT } from "./exit.ts";
import { formatTime, print, printJson } from "./output.ts";
import type { StoreOptions } from "./store-options.ts";
import { withLoom } from "./with-loom.ts";

export interface ListFlags extends StoreOptions {
  readonly flow?: string;
  readonly limit?: number;
  readonly json?: boolean;
}

interface AnswerFlags extends StoreOptions {
  readonly as?: string;
  readonly tenant?: string;
  readonly wait?: number;
  readonly json?: boolean;
}

export interface ApproveFlags extends AnswerFlags {
  readonly arguments?: { readonly value: unknown };
}

export interface DenyFlags extends AnswerFlags {
  readonly reason: string;
}

export async function listApprovals(executionId: string | undefined, flags: ListFlags): Promise<void> {
  const { flow, limit } = flags;
  const pending = await withLoom(flags, "read", (loom: Loom) => pendingApprovals(loom, { executionId, flow, limit }));
  if (flags.json) printJson(pending.map(asJson));
  else if (pending.length === 0) print("Nothing waits for approval.");
  else print(...pending.flatMap(describe), "Answer with: loom approve|deny <execution> <selection>");
}

function asJson({ argumentsJson, input, ...approval }: PendingApproval): object {
  return { ...approval, arguments: JSON.parse(argumentsJson), input: input && JSON.parse(input) };
}

/** Not a table, because an approver must see the arguments in full. */
function describe(approval: PendingApproval): string[] {
  const { action, description, argumentsJson, input, requestedAt, expiresAt } = approval;
  const expiry = expiresAt === undefined ? "" : `, until ${formatTime(expiresAt)}`;
  return [
    `${action}: ${description}`,
    `  execution  ${approval.executionId}`,
    `  selection  ${approval.selectionId}`,
    `  flow       ${approval.flow}`,
    `  arguments  ${input === undefined ? "none" : argumentsJson}`,
    ...(input === undefined || input === argumentsJson ? [] : [`  made from  ${input}`]),
    `  waiting    since ${formatTime(requestedAt)}${expiry}`,
    "",
  ];
}

export function approveSelection(approval: ApprovalRef, flags: ApproveFlags): Promise<void> {
  return answer(flags, (loom: Loom, options: AnswerOptions) =>
    approve(loom, approval, { ...options, arguments: flags.arguments?.value }),
  );
}

export function denySelection(approval: ApprovalRef, flags: DenyFlags): Promise<void> {
  return answer(flags, (loom: Loom, options: AnswerOptions) =>
    deny(loom, approval, { ...options, reason: flags.reason }),
  );
}

/** Whoever can write to the store is its host, so the name given is for the governor to judge and no rule here does. */
export const OPERATOR = executionAccessPolicy({ rules: { read: (): boolean => true, signal: (): boolean => true } });

export function principalOf({ as: id, tenant }: Pick<AnswerFlags, "as" | "tenant">): Principal | undefined {
  if (id !== undefined && tenant !== undefined) return { id, tenant };
  if (id === undefined && tenant === undefined) return undefined;
  throw new InvalidInputError("--as and --tenant name one principal together. Give both, or neither for the host.");
}

async function answer(
  flags: AnswerFlags,
  send: (loom: Loom, options: AnswerOptions) => Promise<AnswerResult>,
): Promise<void> {
  const principal = principalOf(flags);
  const result = await withLoom(flags, "write", async ({ store }: Loom): Promise<AnswerResult> => {
    const loom = await createLoom({ store, worker: false, access: OPERATOR });
    return send(loom, { principal, wait: flags.wait }).finally(() => loom.close());
  });
  if (flags.json) printJson(result);
  else print(result.message);
  if (!result.ok) process.exitCode = EXIT.refused;
}
