import { CodeXml, RefreshCw, Square } from "lucide-react";
import { NewKeyDialog } from "../keys/NewKeyDialog";
import { May } from "../session/session";
import { Button } from "../ui/Button";
import { DialogButton } from "../ui/DialogButton";
import { duration } from "../ui/format";
import type { Configuration } from "./protocol";
import type { Refresh } from "./useRefresh";

const setbacks: Record<string, string> = {
  PARTIAL: "Some tiles failed",
  FAILED: "Failed",
  ABORTED: "Stopped",
  TIMED_OUT: "Timed out",
};

interface Props {
  configuration: Configuration;
  refresh: Refresh;
  onReset?: () => void;
}

export function Toolbar({
  configuration: { id, draft, tiles },
  refresh: { answers, end, again, stop },
  onReset,
}: Props) {
  return (
    <div className="row">
      <span className="muted small" role="status">
        {end
          ? (setbacks[end.status] ?? `Loaded in ${duration(end.duration_ms ?? 0)}`)
          : `${answers.size} of ${tiles.length} tiles`}
      </span>
      {onReset && (
        <Button variant="quiet" onClick={onReset}>
          Reset filters
        </Button>
      )}
      <Button icon={end ? RefreshCw : Square} onClick={end ? again : stop}>
        {end ? "Refresh" : "Stop"}
      </Button>
      {!draft && (
        <May to="keys_create">
          <DialogButton
            icon={CodeXml}
            dialog={(close) => <NewKeyDialog preset={{ kind: "dashboard", dashboards: id }} onClose={close} />}
          >
            Embed
          </DialogButton>
        </May>
      )}
    </div>
  );
}
