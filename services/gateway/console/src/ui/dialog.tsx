import { type ReactNode, useEffect, useId, useRef } from 'react';
import { Button } from './button.js';
import { ErrorNote } from './states.js';
import { useText } from './text.js';

interface DialogProps {
  title: string;
  onClose: () => void;
  /** Without it, the dialog can only be read and closed. */
  confirm?: { label: string; danger?: boolean; run: () => void };
  /** The state of what `confirm` started, such as the result of `useAction`. */
  action?: { isPending: boolean; error: unknown };
  children: ReactNode;
}

/** A modal form. It is open for as long as it is rendered. */
export function Dialog({ title, onClose, confirm, action, children }: DialogProps): ReactNode {
  const text = useText();
  const titleId = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-labelledby={titleId} onClose={onClose}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          if (!action?.isPending) confirm?.run();
        }}
      >
        <h2 id={titleId}>{title}</h2>
        {children}
        <ErrorNote error={action?.error} />
        <div className="row end">
          <Button onClick={() => dialog.current?.close()}>
            {confirm ? text.cancel : text.close}
          </Button>
          {confirm && (
            <Button
              type="submit"
              kind={confirm.danger ? 'danger' : 'primary'}
              busy={action?.isPending}
            >
              {confirm.label}
            </Button>
          )}
        </div>
      </form>
    </dialog>
  );
}
