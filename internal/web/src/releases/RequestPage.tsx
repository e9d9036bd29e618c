import { useApi } from "../api/hooks";
import { titleOf } from "../documents/families";
import { usePathParam } from "../shell/routing";
import { Actor } from "../ui/Actor";
import { Status } from "../ui/Badge";
import { LoadedPage, Page } from "../ui/Page";
import { Loaded } from "../ui/States";
import { Time } from "../ui/Time";
import { useChanges } from "./changes";
import { ReleaseReview } from "./ReleaseReview";
import { RequestDecision } from "./RequestDecision";
import { RequestOutcome } from "./RequestOutcome";
import type { ReleaseRequest } from "./requests";
import type { Stage } from "./useChecks";

const crumbs = [{ label: "Releases", to: "/releases" }];
const stages: Record<string, Stage> = { OPEN: "pending", APPROVED: "pending", RELEASED: "released" };

/** An open request may be outdated at any time, and an approved one is about to be released. */
function pauseFor(request: ReleaseRequest | undefined): number | false {
  if (!request || stages[request.phase] !== "pending") return false;
  return request.decision ? 1000 : 5000;
}

export default function RequestPage() {
  const name = usePathParam("name");
  const query = useApi("release_requests_get", { name }, { refetchInterval: ({ state }) => pauseFor(state.data) });
  return (
    <LoadedPage query={query} title={name} crumbs={crumbs}>
      {(request) => <Request key={name} request={request} />}
    </LoadedPage>
  );
}

function Request({ request }: { request: ReleaseRequest }) {
  const { draft, requested_by: by } = request;
  const changes = useChanges(request);
  return (
    <Page
      title={`${titleOf({ ...changes.data?.[0].after.definition, id: draft?.id })} v${draft?.version}`}
      crumbs={crumbs}
      badges={<Status of={request.phase} />}
      description={
        <>
          <Actor user={by.user} surface={by.surface} /> asked for this release <Time at={by.time} />
        </>
      }
    >
      <RequestOutcome request={request} />
      <Loaded query={changes}>
        {(loaded) => (
          <ReleaseReview
            changes={loaded}
            review={request.review}
            lines={request.review_lines}
            stage={stages[request.phase] ?? "closed"}
            decision={(checks) => <RequestDecision request={request} changes={loaded} checks={checks} />}
          >
            {request.note && <blockquote className="release-note prose">{request.note}</blockquote>}
          </ReleaseReview>
        )}
      </Loaded>
    </Page>
  );
}
