import { Search } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import { useShortcut } from "../ui/useShortcut";

const SearchDialog = lazy(() => import("./SearchDialog"));

export function SearchButton() {
  const [open, setOpen] = useState(false);
  useShortcut("k", () => setOpen(true));
  return (
    <>
      <button type="button" className="shell-link" aria-haspopup="dialog" onClick={() => setOpen(true)}>
        <Search aria-hidden />
        Search
        <kbd>{navigator.platform.startsWith("Mac") ? "⌘K" : "Ctrl K"}</kbd>
      </button>
      <Suspense>{open && <SearchDialog onClose={() => setOpen(false)} />}</Suspense>
    </>
  );
}
