import { useEffect, useState } from "react";
import { hasStatus } from "../api/error";
import { queryClient } from "../api/hooks";
import { Dialog } from "../ui/Dialog";
import { SignIn } from "./SignIn";

/** Asks for a new sign-in over the page, so that what was typed there stays. */
export function Expiry() {
  const [expired, setExpired] = useState(false);
  useEffect(() => {
    const notice = (error: unknown) => hasStatus(error, 401) && setExpired(true);
    const stops = [
      queryClient
        .getQueryCache()
        .subscribe((event) => event.type === "updated" && event.action.type === "error" && notice(event.action.error)),
      queryClient
        .getMutationCache()
        .subscribe((event) => event.type === "updated" && event.action.type === "error" && notice(event.action.error)),
    ];
    return () => {
      for (const stop of stops) stop();
    };
  }, []);
  const resume = () => {
    setExpired(false);
    void queryClient.invalidateQueries();
  };
  if (!expired) return null;
  return (
    <Dialog title="Your session has ended" onClose={() => setExpired(false)}>
      <SignIn onDone={resume} />
    </Dialog>
  );
}
