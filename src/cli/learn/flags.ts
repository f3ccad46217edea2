/** The groups of flags that the `learn` commands share. */

import { type Command, InvalidArgumentError } from "commander";
import { isoTime } from "../iso-time.ts";
import { type LogFlags, logOptions } from "../logs/log-flags.ts";
import { collect, parseCount, parseDuration, parseNumber } from "../option-values.ts";
import { addStoreOptions, type StoreOptions } from "../store-options.ts";

export interface SourceFlags extends Partial<StoreOptions>, LogFlags {
  readonly log?: string;
  readonly outcome?: readonly string[];
  readonly discount?: number;
  readonly missingReward?: number;
  readonly until?: number;
  readonly json?: boolean;
}

export interface GateFlags {
  readonly baseline?: string;
  readonly clip?: number;
  readonly rewardRange?: [number, number];
  readonly rewardModel?: string;
  readonly alpha?: number;
  readonly comparisons?: number;
  readonly seed?: number;
  readonly minSteps?: number;
  readonly minLift?: number;
  readonly minEffectiveSamples?: number;
}

/** With `pins`, the store is where a pin goes, and so is needed even beside `--log`. */
export function addSourceFlags(command: Command, { pins = false }: { pins?: boolean } = {}): Command {
  addStoreOptions(command.optionsGroup("The log:"), { required: pins })
    .option("--log <file>", "a CSV, TSV, JSON Lines or Parquet file")
    .option("--decision <name>", "which decision, where there are several (repeatable)", collect)
    .option("--outcome <key>", "which outcome in a store is the reward (repeatable, and then averaged)", collect)
    .option("--discount <factor>", "discounts an execution's own reward for each earlier decision", parseNumber)
    .option("--missing-reward <score>", "what silence scores (default: the step is skipped)", parseNumber)
    .option("--until <time|age>", "leaves out decisions too young for a reward, as 2026-01-31 or 3d", parseUntil)
    .optionsGroup("Reading a --log file:");
  for (const option of logOptions()) command.addOption(option);
  return command.optionsGroup("Options:").hook("preAction", (): void => checkSource(command, pins));
}

/** A flag that would be ignored is refused, since its user believes that it changed the result. */
function checkSource(command: Command, pins: boolean): void {
  const { log, store } = command.opts<SourceFlags>();
  const given = (flag: string): boolean => command.getOptionValueSource(flag) === "cli";
  if (log === undefined && store === undefined) command.error("error: give --store FILE|URL or --log FILE.");
  const misplaced =
    log === undefined
      ? logOptions().map((option) => option.attributeName())
      : ["outcome", "discount", ...(pins ? [] : ["store", "schema"])];
  const flag = misplaced.find(given);
  if (flag === undefined) return;
  command.error(
    `error: --${flag} ${log === undefined ? "describes a --log file, not a store" : "cannot be used with --log"}. Leave it out.`,
  );
}

export function addRewardRange(command: Command): Command {
  return command.option(
    "--reward-range <low,high>",
    "the least and greatest possible reward (default: 0,1)",
    parseRange,
  );
}

export function addGateFlags(command: Command): Command {
  return addRewardRange(command.optionsGroup("The estimate and the gate:"))
    .option("--baseline <policy>", "measure lift against this policy (default: whatever wrote the log)")
    .option("--clip <weight|none>", "the largest importance weight (default: 100)", parseClip)
    .option("--reward-model <module>", "exports (context, action) => reward, for the doubly robust estimate")
    .option("--min-steps <count>", "the fewest evaluated steps (default: 1000)", parseCount)
    .option("--min-lift <reward>", "what the interval's lower end must exceed (default: 0)", parseNumber)
    .option(
      "--min-effective-samples <count>",
      "the least effective sample size (default: a tenth of --min-steps)",
      parseNumber,
    )
    .option("--alpha <chance>", "how often a policy that is no better may pass (default: 0.05)", parseNumber)
    .option("--comparisons <count>", "how many policies were tried on this log, if more than are given", parseCount)
    .option("--seed <number>", "seeds a policy that draws at random (default: 0)", parseCount)
    .optionsGroup("Options:");
}

function parseClip(text: string): number {
  return /^(none|inf(inity)?)$/i.test(text) ? Number.POSITIVE_INFINITY : parseNumber(text);
}

function parseRange(text: string): [number, number] {
  const [low, high, ...more] = text.split(/,|:|\.\./).map(parseNumber);
  if (low !== undefined && high !== undefined && low < high && more.length === 0) return [low, high];
  throw new InvalidArgumentError("Give the least and the greatest reward, as 0,5 or -1,1.");
}

function parseUntil(text: string): number {
  if (!/^\d{4}-\d\d-\d\d/.test(text)) return Date.now() - parseDuration(text);
  const at = isoTime(text);
  if (at === undefined) throw new InvalidArgumentError("Give a time such as 2026-01-31T14:00Z, or an age such as 3d.");
  return at;
}
