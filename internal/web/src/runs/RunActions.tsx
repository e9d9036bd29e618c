import { RotateCw, Square } from "lucide-react";
import { useNavigate } from "react-router";
import { isUnderWay, type Run } from "../execution/useRun";
import { writesToDatasource } from "../pipelines/nodes";
import { useMay, useSession } from "../session/session";
import { ActionButton } from "../ui/ActionButton";
import { useDefinition } from "./useDefinition";

export function RunActions({ run }: { run: Run }) {
  if (run.kind !== "execution") return null;
  return isUnderWay(run) ? <Cancel run={run} /> : <RunAgain run={run} />;
}

function Cancel({ run }: { run: Run }) {
  const may = useMay();
  const isOwn = useSession().user === run.requested_by;
  if (!isOwn && !may("execution.manage")) return null;
  return (
    <ActionButton
      operation="executions_cancel"
      input={{ id: run.id }}
      verb="Stop"
      what="this run"
      danger
      button={{ variant: undefined, icon: Square }}
    >
      Its statements are cancelled. What its finished nodes wrote stays.
    </ActionButton>
  );
}

function RunAgain({ run }: { run: Run }) {
  const may = useMay();
  const navigate = useNavigate();
  const definition = useDefinition(run);
  const { id, version } = run.pipeline ?? {};
  const writes = !run.rehearsal && definition?.nodes?.some(writesToDatasource);
  const mayRun = may("pipelines_start") && (!(run.draft || run.rehearsal) || may("execution.run_drafts"));
  if (!id || !definition || !mayRun || (writes && !may("execution.run_writes"))) return null;
  // The server fills these in, from whoever asks.
  const given = Object.entries(run.parameters ?? {}).filter(([name]) => !definition.parameters?.[name]?.from_caller);
  return (
    <ActionButton
      operation="pipelines_start"
      input={{ id, version, parameters: Object.fromEntries(given), rehearse: run.rehearsal }}
      verb="Repeat"
      what="this run"
      button={{ variant: undefined, icon: RotateCw }}
      onDone={(started) => navigate(`/runs/${started.id}`)}
    >
      {run.draft ? "The draft, as it is now," : `Version ${version}`} runs again with the same parameters.
      {writes && " It writes to a datasource."}
    </ActionButton>
  );
}
