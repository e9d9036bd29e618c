import type { ReactNode } from "react";
import { Link } from "react-router";
import "./Split.css";

/** A narrow column to choose in, beside what is chosen. At phone width it is above it. */
export function Split({ side, children }: { side: ReactNode; children: ReactNode }) {
  return (
    <div className="split">
      <div className="stack tight">{side}</div>
      <div className="stack">{children}</div>
    </div>
  );
}

interface Entry {
  group: string;
  label: string;
  to: string;
  current: boolean;
}

export function PickList({ label, entries }: { label: string; entries: Entry[] }) {
  return (
    <nav className="pick-list" aria-label={label}>
      {[...Map.groupBy(entries, ({ group }) => group)].map(([group, members]) => (
        <div key={group}>
          <p className="muted truncate">{group}</p>
          {members.map(({ label, to, current }) => (
            <Link key={to} to={to} className="truncate" title={label} aria-current={current} preventScrollReset>
              {label}
            </Link>
          ))}
        </div>
      ))}
    </nav>
  );
}
