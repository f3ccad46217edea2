import { z } from "zod";
import { InvalidInputError } from "../../runtime/errors.ts";
import type { RunCommand } from "./commands.ts";
import { ENTRY_STATUSES, STRATEGIES } from "./entities.ts";
import { UUID } from "./ids.ts";

const id = z.string().regex(UUID, "Expected a UUID in lower case");
const count = z.int().nonnegative();
const strategy = z.enum(STRATEGIES);

const command = z.discriminatedUnion("type", [
  z.strictObject({
    type: z.literal("ProjectCatalogue"),
    catalogue_id: id,
    turn_id: id,
    frontier: z.string(),
    case_revision: z.int(),
    entries: z.array(z.object({ action: z.string(), status: z.enum(ENTRY_STATUSES) })),
  }),
  z.strictObject({
    type: z.literal("SelectAction"),
    selection_id: id,
    catalogue_id: id,
    action: z.string(),
    confidence: z.number().optional(),
    strategy,
    case_revision: z.int(),
  }),
  z.strictObject({
    type: z.literal("RecordSelection"),
    selection_record_id: id,
    selection_id: id,
    strategy,
    candidate_count: count,
    chosen_action: z.string(),
    confidence: z.number().optional(),
    fell_back_to: strategy.optional(),
    latency_ms: count,
    input_tokens: count.nullable(),
    output_tokens: count.nullable(),
  }),
  z.strictObject({ type: z.literal("OverruleSelection"), selection_id: id, replacement_id: id }),
  z.strictObject({ type: z.literal("RequestArguments"), argument_request_id: id, selection_id: id }),
  z.strictObject({
    type: z.literal("RevalidateSelection"),
    selection_id: id,
    case_revision: z.int(),
    frontier_actions: z.array(z.string()),
  }),
]);

/** A checked copy, so that the caller cannot change the record through what it passed in. */
export function parseCommand(input: unknown): RunCommand {
  const { data, error } = command.safeParse(input);
  if (error) throw new InvalidInputError(`This is not a command of a run record:\n${z.prettifyError(error)}`);
  return data as RunCommand;
}
