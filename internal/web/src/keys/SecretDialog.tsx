import type { Output } from "../api/client";
import { embedUrl } from "../dashboards/embedding";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Snippet, shellWord } from "../ui/Snippet";
import { Notice } from "../ui/States";

interface Props {
  made: Output<"keys_create">;
  sampleUrl?: string;
  onClose: () => void;
}

/** The only place that ever shows a key's secret. */
export function SecretDialog({ made, sampleUrl, onClose }: Props) {
  const [lead, text] = firstUse(made, sampleUrl);
  return (
    <Dialog title={`The key ${made.name}`} onClose={onClose}>
      <div className="stack">
        <Notice tone="warn">Copy it now. It is not kept, so it cannot be shown again.</Notice>
        <Snippet text={made.key} />
        <div className="stack tight">
          <p className="muted">{lead}</p>
          <Snippet text={text} />
        </div>
        <footer className="row">
          <Button variant="primary" onClick={onClose}>
            Done
          </Button>
        </footer>
      </div>
    </Dialog>
  );
}

function firstUse({ kind, key, paths, dashboards }: Props["made"], sampleUrl?: string): [lead: string, text: string] {
  const bearer = shellWord(`Authorization: Bearer ${key}`);
  const curl = (path: string) => `curl -H ${bearer} ${shellWord(location.origin + path)}`;
  switch (kind) {
    case "mcp":
      return [
        "Give an agent the MCP server. For Claude Code:",
        `claude mcp add --transport http datapipelines ${location.origin}/mcp --header ${bearer}`,
      ];
    case "endpoint":
      return ["Call an endpoint with it:", curl(sampleUrl ?? `/api${paths?.[0]?.replace(/\/$/, "")}/…`)];
    case "dashboard":
      return [
        "Put a dashboard in your page. Whoever can read the page has the key.",
        `<iframe src="${embedUrl(dashboards?.[0] ?? "", key)}" title="Dashboard" width="100%" height="720"></iframe>`,
      ];
    case "server":
      return [
        "Store it in the workspace of the deployment that promotes to this one:",
        `kubectl create secret generic datapipelines-promotion --from-literal key=${key}`,
      ];
    default:
      return ["Try it:", curl("/api/v1/auth/me")];
  }
}
