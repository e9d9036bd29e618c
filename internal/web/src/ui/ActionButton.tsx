import type { ComponentProps, ReactNode } from "react";
import type { Input, Operation, Output } from "../api/client";
import { useAction } from "../api/hooks";
import { FormDialog } from "./Dialog";
import { DialogButton } from "./DialogButton";

interface Props<Name extends Operation> {
  /** The button says the verb, and the dialog asks "verb what?". */
  verb: string;
  what: string;
  danger?: boolean;
  operation: Name;
  input: Input<Name>;
  onDone?: (output: Output<Name>) => void;
  /** How the button looks, if it is to stand out or to say more. */
  button?: Partial<ComponentProps<typeof DialogButton>>;
  /** What will happen. */
  children: ReactNode;
}

/** A button that calls an operation, once the person has confirmed. */
export function ActionButton<Name extends Operation>(props: Props<Name>) {
  return (
    <DialogButton
      variant="quiet"
      aria-label={`${props.verb} ${props.what}`}
      dialog={(close) => <Confirmation {...props} onClose={close} />}
      {...props.button}
    >
      {props.button?.children ?? props.verb}
    </DialogButton>
  );
}

function Confirmation<Name extends Operation>(props: Props<Name> & { onClose: () => void }) {
  const { verb, what, danger, operation, input, onDone, onClose, children } = props;
  const action = useAction(operation, (output) => {
    onClose();
    onDone?.(output);
  });
  return (
    <FormDialog
      title={`${verb} ${what}?`}
      verb={verb}
      danger={danger}
      action={action}
      onClose={onClose}
      onSubmit={() => action.mutate(input)}
    >
      <p>{children}</p>
    </FormDialog>
  );
}
