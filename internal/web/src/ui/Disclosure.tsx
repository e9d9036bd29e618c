import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import "./Disclosure.css";

/** What few need, behind a line that opens it. It is rendered only while it is open. */
export function Disclosure({ summary, children }: { summary: ReactNode; children: ReactNode }) {
  const [open, setOpen] = useState(false);
  return (
    <details className="disclosure" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <ChevronRight aria-hidden />
        {summary}
      </summary>
      {open && <div className="stack">{children}</div>}
    </details>
  );
}
