import { useEffect, useState } from "react";
import { useSession } from "../session/session";

/** The body that an edit is made on top of. A new document's has no hash. */
export interface Base {
  hash?: string;
  text: string;
}

interface Edit {
  base: Base;
  text: string;
}

/** An edit in progress. Until it is saved it stays with the tab, through a reload or a visit to another page. */
export function useEdit(name: string, stored: () => Base) {
  const session = useSession();
  const key = `dp.edit ${session.user} ${session.name} ${name}`;
  const [resumed] = useState(() => JSON.parse(sessionStorage.getItem(key) ?? "null") as Edit | null);
  const [initial] = useState(() => resumed ?? { base: stored(), text: stored().text });
  const [base, setBase] = useState(initial.base);
  const [text, setText] = useState(initial.text);
  const unsaved = text !== base.text;
  useEffect(() => {
    if (!unsaved) return sessionStorage.removeItem(key);
    sessionStorage.setItem(key, JSON.stringify({ base, text }));
    const warn = (event: Event) => event.preventDefault();
    window.addEventListener("beforeunload", warn);
    return () => window.removeEventListener("beforeunload", warn);
  }, [key, unsaved, base, text]);
  const forget = () => sessionStorage.removeItem(key);
  return { initialText: initial.text, resumed: resumed !== null, base, setBase, text, setText, unsaved, forget };
}
