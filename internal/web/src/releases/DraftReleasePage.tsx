import { useNavigate } from "react-router";
import type { Output } from "../api/client";
import { once, useAction, useApi } from "../api/hooks";
import { crumbsOf } from "../documents/crumbs";
import { type Family, pathOf, titleOf, useFamily } from "../documents/families";
import { May } from "../session/session";
import { usePathParam } from "../shell/routing";
import { LoadedPage, Page } from "../ui/Page";
import { Loaded } from "../ui/States";
import { useChanges } from "./changes";
import { ReleaseButton } from "./ReleaseButton";
import { ReleaseReview } from "./ReleaseReview";

/** Where a releaser puts a draft live that no one has filed a request for. */
export default function DraftReleasePage() {
  const family = useFamily();
  const name = usePathParam("id");
  // It is read once, so that the hash which is sent is that of what was reviewed.
  const query = useApi(`${family.prefix}s_preview_release`, { id: name }, { ...once, gcTime: 0 });
  return (
    <LoadedPage query={query} title={name} crumbs={crumbsOf(family, "")}>
      {(preview) => <DraftRelease key={preview.tree_hash} family={family} preview={preview} />}
    </LoadedPage>
  );
}

function DraftRelease({ family, preview }: { family: Family; preview: Output<"pipelines_preview_release"> }) {
  const { id = "", version, hash = "" } = preview.draft ?? {};
  const page = pathOf({ kind: family.kind, id });
  const changes = useChanges(preview);
  const navigate = useNavigate();
  const release = useAction(`${family.prefix}s_release`, () => navigate(`${page}?tab=versions`));
  const confirm = (reason?: string) =>
    release.mutate({ id, "If-Match": hash, tree_hash: preview.tree_hash, override_checks_reason: reason });
  const title = titleOf({ ...changes.data?.[0].after.definition, id });
  return (
    <Page title={`Release v${version}`} crumbs={[...crumbsOf(family, id), { label: title, to: page }]}>
      <Loaded query={changes}>
        {(loaded) => (
          <ReleaseReview
            changes={loaded}
            stage="pending"
            review={preview.review}
            decision={(checks) => (
              <May to={`${family.prefix}s_release`}>
                <div className="stack">
                  <ReleaseButton verb="Release" changes={loaded} checks={checks} action={release} onConfirm={confirm} />
                </div>
              </May>
            )}
          />
        )}
      </Loaded>
    </Page>
  );
}
