import { RotateCw } from "lucide-react";
import { CheckList } from "../execution/CheckList";
import { IconButton } from "../ui/Button";
import { Loaded } from "../ui/States";
import type { Checks } from "./useChecks";

export function ChecksCard({ checks: { query, any }, pending }: { checks: Checks; pending: boolean }) {
  const unseen = <p className="muted">{any ? "They run when the release is made." : "It has none."}</p>;
  return (
    <section className="stack tight" aria-label="Checks">
      <div className="row spread">
        <h3>Checks</h3>
        {any && pending && query.data && (
          <IconButton
            icon={RotateCw}
            label="Run the checks again"
            busy={query.isFetching}
            onClick={() => query.refetch()}
          />
        )}
      </div>
      {any && query.isEnabled ? (
        <Loaded query={query} label="Running the checks">
          {(checks) => (checks.length > 0 ? <CheckList checks={checks} /> : unseen)}
        </Loaded>
      ) : (
        unseen
      )}
    </section>
  );
}
