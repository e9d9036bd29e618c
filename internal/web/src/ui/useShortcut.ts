import { useEffect, useEffectEvent } from "react";

/** Acts on a letter that is pressed with Ctrl, or with Command. */
export function useShortcut(letter: string, act: () => void) {
  const listener = useEffectEvent((event: KeyboardEvent) => {
    if (event.key !== letter || !(event.ctrlKey || event.metaKey) || event.defaultPrevented) return;
    event.preventDefault();
    act();
  });
  useEffect(() => {
    window.addEventListener("keydown", listener);
    return () => window.removeEventListener("keydown", listener);
  }, []);
}
