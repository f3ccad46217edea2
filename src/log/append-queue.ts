import { ClosedError, InvalidInputError, LimitExceededError } from "./errors.ts";
import { GroupCommit } from "./group-commit.ts";
import type { Append, AppendResult } from "./store.ts";

export const MAX_STREAM_EVENTS: number = 2 ** 28 - 1;
const MAX_NAME_BYTES = 2048;
const MAX_APPEND_LENGTH = 400 * 1024 * 1024;
const UNSTORABLE = /[^ -\ud7ff\ue000-\u{10ffff}]/u;

function lengthOf(append: Append): number {
  let length = 0;
  for (const event of append.events) length += event.data.length;
  return length;
}

function checkText(what: string, text: string): void {
  if (typeof text === "string" && text !== "" && !UNSTORABLE.test(text)) return;
  throw new InvalidInputError(
    `${what} must be well-formed text, not empty, without control characters. JSON.stringify gives that.`,
  );
}

function checkAppend(append: Append): void {
  const { stream, expectedTip, events, execution } = append;
  checkText("A stream's name", stream);
  if (!Number.isInteger(expectedTip) || expectedTip < 0) {
    throw new InvalidInputError(`expectedTip must be a whole number from 0, but is ${expectedTip}.`);
  }
  if (events.length === 0 && !execution) throw new InvalidInputError("An append needs at least one event.");
  for (const { type, at, data } of events) {
    checkText("An event's type", type);
    checkText("An event's data", data);
    if (!Number.isSafeInteger(at)) throw new InvalidInputError(`An event's time must be a whole number, but is ${at}.`);
  }
  if (stream.length * 3 > MAX_NAME_BYTES && Buffer.byteLength(stream) > MAX_NAME_BYTES) {
    throw new LimitExceededError(`A stream's name may have ${MAX_NAME_BYTES} bytes. Shorten or hash it.`);
  }
  if (expectedTip + events.length > MAX_STREAM_EVENTS || lengthOf(append) > MAX_APPEND_LENGTH) {
    throw new LimitExceededError(
      `A stream holds ${MAX_STREAM_EVENTS} events, and an append ${MAX_APPEND_LENGTH} characters. Split the work.`,
    );
  }
}

export interface Committer {
  commit(batch: Append[]): AppendResult[] | Promise<AppendResult[]>;
  readonly lanes: number;
}

/** Both stores' way in. An append is checked before it is queued, so a bad one cannot fail its batch. */
export class AppendQueue {
  readonly #group: GroupCommit<Append, AppendResult>;
  #closed = false;

  constructor({ commit, lanes }: Committer) {
    this.#group = new GroupCommit({
      commit,
      lanes,
      keyOf: (append) => append.stream,
      // A batch closes at 512 appends or 16 MB, whichever comes first.
      maxWeight: 512,
      weigh: (append) => 1 + (lengthOf(append) >> 15),
    });
  }

  submit(append: Append): Promise<AppendResult> {
    try {
      if (this.#closed) throw new ClosedError("The store is closed. Open it again to write to it.");
      checkAppend(append);
    } catch (error) {
      return Promise.reject(error);
    }
    return this.#group.submit(append);
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.#group.idle();
  }
}
