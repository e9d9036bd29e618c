import { type KeyboardEvent, type ReactNode, Suspense, useId } from "react";
import { Loading } from "./States";
import "./Tabs.css";

export interface Tab {
  id: string;
  label: ReactNode;
  content: ReactNode;
}

interface Props {
  label: string;
  /** A tab that is false is left out. */
  tabs: (Tab | false)[];
  selected: string;
  onSelect: (id: string) => void;
}

const steps: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

export function Tabs({ label, tabs: offered, selected, onSelect }: Props) {
  const prefix = useId();
  const tabs = offered.filter((tab) => tab !== false);
  const current = tabs.find((tab) => tab.id === selected) ?? tabs[0];
  if (!current) return null;
  const move = (event: KeyboardEvent) => {
    const step = steps[event.key];
    const next = step && tabs.at((tabs.indexOf(current) + step) % tabs.length);
    if (!next) return;
    onSelect(next.id);
    document.getElementById(prefix + next.id)?.focus();
  };
  return (
    <div className="stack">
      <div className="tabs" role="tablist" aria-label={label} onKeyDown={move}>
        {tabs.map((tab) => (
          <button
            key={tab.id}
            id={prefix + tab.id}
            type="button"
            role="tab"
            aria-selected={tab === current}
            tabIndex={tab === current ? 0 : -1}
            onClick={() => onSelect(tab.id)}
          >
            {tab.label}
          </button>
        ))}
      </div>
      <div key={current.id} className="stack tab-panel" role="tabpanel" aria-labelledby={prefix + current.id}>
        <Suspense fallback={<Loading />}>{current.content}</Suspense>
      </div>
    </div>
  );
}
