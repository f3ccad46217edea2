import { setTimeout as sleep } from "node:timers/promises";

/** About the time that a browser takes over an answer before it asks for the next thing. */
const CLAIM_MS = 50;

/** The browser runs on this machine too, so a long reading rests while a view is being opened. */
export class RightOfWay {
  #claimedUntil = 0;

  claim(): void {
    this.#claimedUntil = performance.now() + CLAIM_MS;
  }

  /** Gives what one reading awaits between its pages. However many views open, it rests at most half of its time. */
  rests(): () => Promise<void> {
    const began = performance.now();
    let rested = 0;
    return async (): Promise<void> => {
      for (let now = performance.now(); now < this.#claimedUntil && rested < (now - began) / 2; ) {
        const from = now;
        await sleep(this.#claimedUntil - now);
        now = performance.now();
        rested += now - from;
      }
    };
  }
}
