import { Link } from "react-router";
import type { Output } from "../api/client";
import { useApi } from "../api/hooks";
import { changeTones, Reach, ReviewView } from "../explain/ReviewView";
import { usePathParam } from "../shell/routing";
import { Badge, Status } from "../ui/Badge";
import { count, sentence } from "../ui/format";
import { Facts, LoadedPage, Page, Section } from "../ui/Page";
import { Loaded, Notice } from "../ui/States";
import { Time } from "../ui/Time";
import { Comments } from "./Comments";
import { Decision } from "./Decision";
import { FileDiff } from "./FileDiff";
import { ProjectGraph } from "./ProjectGraph";
import { nodePath, type Proposal, useMayWrite } from "./project";
import { Warnings } from "./Warnings";

type Preview = Output<"proposals_preview">;

const crumbs = [{ label: "Proposals", to: "/proposals" }];

export default function ProposalPage() {
  const query = useApi("proposals_get", { id: usePathParam("id") }, { refetchInterval: 2000 });
  return (
    <LoadedPage query={query} title="Proposal" crumbs={crumbs}>
      {(proposal) => <Opened key={proposal.id} proposal={proposal} />}
    </LoadedPage>
  );
}

function Opened({ proposal }: { proposal: Proposal }) {
  const { id, status, revises, superseded_by } = proposal;
  const pending = status === "pending";
  const preview = useApi("proposals_preview", { id }, { enabled: pending });
  const mayWrite = useMayWrite();
  // What is pending is compared with the files as they are now, and what is decided as they were.
  const files = (pending && preview.data?.files) || proposal.files;
  return (
    <Page
      title={proposal.title}
      crumbs={crumbs}
      badges={<Status of={status.toUpperCase()} />}
      description={proposal.rationale}
      actions={pending && mayWrite && <Decision id={id} />}
    >
      <Facts
        of={{
          "Proposed by": proposal.author,
          When: <Time at={proposal.created_at} />,
          Decided: proposal.decided_at && <Time at={proposal.decided_at} />,
          Revises: revises && <Link to={`/proposals/${revises}`}>An earlier proposal</Link>,
          "Superseded by": superseded_by && <Link to={`/proposals/${superseded_by}`}>A later proposal</Link>,
        }}
      />
      {pending && <Loaded query={preview}>{(loaded) => <Consequences {...loaded} />}</Loaded>}
      <Section title={count(files.length, "file")}>
        {files.map((file) => (
          <FileDiff key={file.path} {...file} />
        ))}
      </Section>
      <Comments proposal={proposal} />
    </Page>
  );
}

function Consequences({ changed_files, warnings, review, graph, statuses }: Preview) {
  const legend = Object.entries(changeTones).filter(([change]) => Object.values(statuses).includes(change));
  return (
    <>
      {changed_files.length > 0 && (
        <Notice tone="warn" title="Files have changed since this was proposed">
          Accepting it would overwrite what has changed in {changed_files.join(", ")}.
        </Notice>
      )}
      <Warnings title={`It brings ${count(warnings.length, "new warning")}`} of={warnings} />
      <div className="with-aside">
        <Section title="What changes">
          <ReviewView review={review} />
        </Section>
        <div className="card">
          <Reach review={review} linkOf={nodePath} />
        </div>
      </div>
      {graph && legend.length > 0 && (
        <Section
          title="The graph afterwards"
          actions={legend.map(([change, tone]) => (
            <Badge key={change} tone={tone}>
              {sentence(change)}
            </Badge>
          ))}
        >
          <ProjectGraph label="The graph afterwards" view={around(graph, statuses)} changes={statuses} />
        </Section>
      )}
    </>
  );
}

/** What a proposal touches, and what that reads directly: a large project would drown it. */
function around({ nodes, edges }: NonNullable<Preview["graph"]>, statuses: Preview["statuses"]) {
  const near = edges.filter(({ to }) => Object.hasOwn(statuses, to));
  const names = new Set([...Object.keys(statuses), ...near.map(({ from }) => from)]);
  return { nodes: nodes.filter(({ name }) => names.has(name)), edges };
}
