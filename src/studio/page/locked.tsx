import type { VNode } from "preact";
import { Empty } from "./parts/empty.tsx";
import { submitted, useDraft } from "./parts/form.tsx";
import { unlock, wasRefused } from "./token.ts";

export function Locked(): VNode {
  const draft = useDraft();
  return (
    <main>
      <Empty icon="lock" title="This studio needs its token">
        <p>
          Each launch has a new token, and links never carry it. Paste the address that <code>loom studio</code>{" "}
          printed, and this link will open.
        </p>
        <form class="row" onSubmit={submitted(() => unlock(draft.value))}>
          <input
            class="grow"
            aria-label="The launch address"
            placeholder={`${location.origin}/#token=…`}
            autocomplete="off"
            required
            {...draft}
          />
          <button type="submit" class="primary">
            Unlock
          </button>
        </form>
        {wasRefused() && <p class="small">The last token given is not this launch's.</p>}
      </Empty>
    </main>
  );
}
