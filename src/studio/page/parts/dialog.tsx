import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { submitted } from "./form.tsx";
import { Notice } from "./notice.tsx";

interface DialogProps {
  readonly title: string;
  readonly dismiss?: string;
  /** The dialog closes once `act` resolves, and shows the message if it rejects. */
  readonly confirm?: { readonly label: string; readonly danger?: boolean; act(): Promise<void> };
  readonly onClose: () => void;
  readonly children: ComponentChildren;
}

export function Dialog({ title, dismiss = "Cancel", confirm, onClose, children }: DialogProps): VNode {
  const element = useRef<HTMLDialogElement>(null);
  const [{ busy, error }, setState] = useState<{ busy?: boolean; error?: string }>({});
  useLayoutEffect(() => element.current?.showModal(), []);
  const close = (): void => element.current?.close();
  const submit = (): void => {
    setState({ busy: true });
    confirm?.act().then(close, ({ message }: Error) => setState({ error: message }));
  };
  return (
    <dialog ref={element} aria-label={title} onClose={onClose}>
      <form class="stack" onSubmit={submitted(submit)}>
        <h2>{title}</h2>
        {children}
        {error && <Notice tone="bad">{error}</Notice>}
        <footer class="row">
          <button type="button" onClick={close}>
            {dismiss}
          </button>
          {confirm && (
            <button type="submit" class={confirm.danger ? "danger" : "primary"} disabled={busy}>
              {confirm.label}
            </button>
          )}
        </footer>
      </form>
    </dialog>
  );
}
