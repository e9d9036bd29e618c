import { X } from "lucide-react";
import { type ReactNode, useId } from "react";
import { createPortal } from "react-dom";
import { Button, IconButton } from "./Button";
import { Form } from "./Form";
import { ErrorNotice } from "./States";
import "./Dialog.css";

interface DialogProps {
  title: string;
  onClose: () => void;
  wide?: boolean;
  children?: ReactNode;
}

function open(dialog: HTMLDialogElement | null) {
  const opener = document.activeElement;
  dialog?.showModal();
  dialog?.querySelector<HTMLElement>("input, select, textarea")?.focus();
  return () => void queueMicrotask(() => opener instanceof HTMLElement && opener.focus());
}

/** It is open for as long as it is rendered. The browser keeps the focus in it, and closes it on Escape. */
export function Dialog({ title, onClose, wide, children }: DialogProps) {
  const heading = useId();
  return createPortal(
    <dialog ref={open} className="dialog" data-wide={wide} aria-labelledby={heading} onClose={onClose}>
      <header className="row spread">
        <h2 id={heading} className="grow">
          {title}
        </h2>
        <IconButton icon={X} label="Close" onClick={onClose} />
      </header>
      {children}
    </dialog>,
    document.body,
  );
}

interface FormDialogProps extends DialogProps {
  /** What the button says. */
  verb: string;
  danger?: boolean;
  /** What useAction gave. Its failure is shown in the dialog. */
  action: { isPending: boolean; error: unknown };
  onSubmit: () => void;
}

/** A dialog that ends in one action: a form, or a question to confirm. */
export function FormDialog({ verb, danger, action, onSubmit, children, ...dialog }: FormDialogProps) {
  return (
    <Dialog {...dialog}>
      <Form onSubmit={onSubmit}>
        {children}
        <ErrorNotice error={action.error} />
        <footer className="row">
          <Button onClick={dialog.onClose}>Cancel</Button>
          <Button type="submit" variant={danger ? "danger" : "primary"} busy={action.isPending}>
            {verb}
          </Button>
        </footer>
      </Form>
    </Dialog>
  );
}
