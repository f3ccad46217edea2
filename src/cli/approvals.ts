import { InvalidInputError, type Loom, type Principal } from "../index.ts";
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
import { formatTime, type OutputFlags, print, printJson, printResult } from "./output.ts";
import type { StoreOptions } from "./store-options.ts";
import { withLoom } from "./with-loom.ts";

export interface ListFlags extends StoreOptions, OutputFlags {
  readonly flow?: string;
  readonly limit?: number;
}

interface AnswerFlags extends StoreOptions, OutputFlags {
  readonly as?: string;
  readonly tenant?: string;
  readonly wait?: number;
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
  else {
    for (const approval of pending) print(...describe(approval));
    print("Answer with: loom approve|deny <execution> <selection>");
  }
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
  const result = await withLoom(flags, "write", (loom: Loom) => send(loom, { principal, wait: flags.wait }));
  printResult(flags, result, result.message);
  if (!result.ok) process.exitCode = EXIT.refused;
}
