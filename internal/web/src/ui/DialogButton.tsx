import { type ComponentProps, type ReactNode, useState } from "react";
import { Button } from "./Button";

type Props = ComponentProps<typeof Button> & { dialog: (close: () => void) => ReactNode };

/** A button that opens a dialog, which starts afresh each time. */
export function DialogButton({ dialog, ...button }: Props) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button aria-haspopup="dialog" onClick={() => setOpen(true)} {...button} />
      {open && dialog(() => setOpen(false))}
    </>
  );
}
