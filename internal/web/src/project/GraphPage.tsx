import { Network } from "lucide-react";
import { useNavigate } from "react-router";
import { useApi } from "../api/hooks";
import { count } from "../ui/format";
import { Page } from "../ui/Page";
import { Empty, Loaded } from "../ui/States";
import { ProjectGraph } from "./ProjectGraph";
import { nodePath, useProject } from "./project";
import { Warnings } from "./Warnings";
import "./project.css";

export default function GraphPage() {
  const project = useProject();
  const navigate = useNavigate();
  return (
    <Page
      title={project?.name || "Graph"}
      description={project && [count(project.nodes, "node"), project.dialect].filter(Boolean).join(" · ")}
    >
      <Loaded query={useApi("graph_get", {})}>
        {(view) => (
          <div className="stack whole-graph">
            <Warnings title={`${count(view.warnings.length, "thing")} could not be read in full`} of={view.warnings} />
            {view.nodes.length === 0 ? (
              <Empty icon={Network} title="The project has no models yet" />
            ) : (
              <ProjectGraph label="The project" view={view} onSelect={(name) => navigate(nodePath(name))} />
            )}
          </div>
        )}
      </Loaded>
    </Page>
  );
}
