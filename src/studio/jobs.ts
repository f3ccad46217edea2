/** A long request answers in lines of JSON as it goes. Closing the connection cancels it. */

import type { Context } from "hono";
import { stream } from "hono/streaming";
import { type EventStore, LimitExceededError } from "../index.ts";
import { messageOf } from "../learning/index.ts";
import { jsonText } from "../run/index.ts";
import type { JobUpdate } from "./protocol.ts";
import type { RightOfWay } from "./right-of-way.ts";
import { Scan } from "./scan.ts";

const MAX_JOBS = 16;

/** `preview` is given a way to make the result so far, which is then sent with each report of progress. */
export type Work<Result> = (scan: Scan, preview: (partial: () => Result) => void) => Promise<Result>;

export class Jobs {
  readonly #store: EventStore;
  readonly #way: RightOfWay;
  #running = 0;

  constructor(store: EventStore, way: RightOfWay) {
    this.#way = way;
    this.#store = store;
  }

  answer<Result>(c: Context, work: Work<Result>): Response {
    if (this.#running >= MAX_JOBS) {
      throw new LimitExceededError(`The studio is already reading the log ${MAX_JOBS} times. Wait, or cancel one.`);
    }
    this.#running++;
    c.header("Content-Type", "application/x-ndjson");
    return stream(c, async (out): Promise<void> => {
      const send = (update: JobUpdate<Result>): Promise<unknown> => out.writeln(jsonText(update));
      let partial: (() => Result) | undefined;
      const scan = new Scan(this.#store, c.req.raw.signal, {
        report: (progress) => send({ progress, partial: partial?.() }),
        rest: this.#way.rests(),
      });
      try {
        const result = await work(scan, (make) => {
          partial = make;
        });
        await send({ result });
      } catch (error) {
        await send({ error: messageOf(error) });
      } finally {
        this.#running--;
      }
    });
  }
}
