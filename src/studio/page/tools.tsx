import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Launch } from "../protocol.ts";
import { useCell } from "./cell.ts";
import { refresh } from "./client.ts";
import { SHORTCUTS } from "./keyboard.ts";
import { Badge } from "./parts/badge.tsx";
import { Dialog } from "./parts/dialog.tsx";
import { Icon, type IconName } from "./parts/icon.tsx";
import { announce } from "./parts/toast.tsx";
import { dark, switchTheme } from "./theme.ts";

function copyLink(): void {
  navigator.clipboard.writeText(location.origin + location.pathname + location.search).then(
    () => announce("Link copied. It carries no token."),
    () => announce("The browser refused the clipboard. Copy the address instead."),
  );
}

export function Tools({ launch }: { launch?: Launch }): VNode {
  const [helping, setHelping] = useState(false);
  const tools: [icon: IconName, label: string, key: string, act: () => void][] = [
    ["refresh", "Read the store again", "r", refresh],
    ["link", "Copy link", "c", copyLink],
    [useCell(dark) ? "sun" : "moon", "Switch theme", "t", switchTheme],
    ["keyboard", "Keyboard shortcuts", "?", () => setHelping(true)],
  ];
  return (
    <div class="tools">
      {launch?.readOnly && <Badge>read-only</Badge>}
      <span class="store">
        <Icon name="store" />
        <span class="clip">{launch?.label}</span>
      </span>
      {tools.map(([icon, label, key, act]) => (
        <button
          key={key}
          type="button"
          class="quiet"
          aria-label={label}
          title={`${label} (${key})`}
          aria-keyshortcuts={key}
          onClick={act}
        >
          <Icon name={icon} />
        </button>
      ))}
      {helping && (
        <Dialog title="Keyboard shortcuts" dismiss="Close" onClose={() => setHelping(false)}>
          <dl class="shortcuts">
            {SHORTCUTS.map(([keys, does]) => (
              <div key={keys}>
                <dt>{does}</dt>
                <dd>
                  {keys.split(" ").map((key) => (
                    <kbd key={key}>{key}</kbd>
                  ))}
                </dd>
              </div>
            ))}
          </dl>
        </Dialog>
      )}
    </div>
  );
}
