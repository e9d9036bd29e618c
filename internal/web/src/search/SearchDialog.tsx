import { type KeyboardEvent, useId, useState } from "react";
import { Link, useNavigate } from "react-router";
import { Dialog } from "../ui/Dialog";
import { ErrorNotice } from "../ui/States";
import { Titled } from "../ui/Table";
import { useDebounced } from "../ui/useDebounced";
import { useHits } from "./useHits";
import "./SearchDialog.css";

const steps: Record<string, number> = { ArrowUp: -1, ArrowDown: 1 };

function reveal(option: HTMLElement | null) {
  option?.scrollIntoView({ block: "nearest" });
}

export default function SearchDialog({ onClose }: { onClose: () => void }) {
  const list = useId();
  const navigate = useNavigate();
  const [text, setText] = useState("");
  const [position, setPosition] = useState(0);
  const { data: hits = [], error, isFetching } = useHits(useDebounced(text.trim(), 120));
  const active = Math.min(position, hits.length - 1);
  const onKeyDown = (event: KeyboardEvent) => {
    const step = steps[event.key];
    const hit = hits[active];
    if (step) {
      event.preventDefault();
      setPosition((active + step + hits.length) % hits.length || 0);
    } else if (event.key === "Enter" && hit) {
      event.preventDefault();
      onClose();
      void navigate(hit.to);
    }
  };
  const onType = (typed: string) => {
    setText(typed);
    setPosition(0);
  };
  return (
    <Dialog title="Search" onClose={onClose}>
      <div className="stack tight">
        <input
          role="combobox"
          aria-label="Search"
          aria-expanded
          aria-controls={list}
          aria-activedescendant={list + active}
          placeholder="A pipeline, a table, a column or a page"
          value={text}
          onChange={(event) => onType(event.target.value)}
          onKeyDown={onKeyDown}
        />
        <ErrorNotice error={error} />
        <div id={list} className="search-hits" role="listbox" aria-label="Results">
          {hits.map(({ to, title, note, icon: Icon }, index) => (
            <Link
              key={to + title + note}
              id={list + index}
              ref={index === active ? reveal : undefined}
              role="option"
              aria-selected={index === active}
              tabIndex={-1}
              to={to}
              onClick={onClose}
            >
              <Icon aria-hidden />
              <Titled title={title} note={note} />
            </Link>
          ))}
        </div>
        {hits.length === 0 && !isFetching && !error && <p className="muted">Nothing matches.</p>}
      </div>
    </Dialog>
  );
}
