import { useNavigate } from "react-router";
import type { Item } from "../api/client";
import { ActionButton } from "../ui/ActionButton";
import type { Subject } from "./families";
import { useRights } from "./useRights";

export function VersionActions({ subject, of }: { subject: Subject; of: Item<"pipelines_list_versions"> }) {
  const {
    family: { prefix, path, noun },
    id,
    document,
  } = subject;
  const may = useRights(subject);
  const navigate = useNavigate();
  const { version, state, current, hash } = of;
  const live = document.current_version;
  return (
    <>
      {may.promote && current && (
        <ActionButton verb="Promote" what={`v${version}`} operation={`${prefix}s_promote`} input={{ id, version }}>
          It goes to the next deployment with all that it pins, and passes the gates again there.
        </ActionButton>
      )}
      {may.release && state === "RELEASED" && !current && (
        <ActionButton verb="Switch" what={`to v${version}`} operation={`${prefix}s_switch`} input={{ id, version }}>
          It goes live at once, for everything that does not pin a version.
        </ActionButton>
      )}
      {may.release && state === "RELEASED" && (
        <ActionButton
          danger
          verb="Discard"
          what={`v${version}`}
          operation={`${prefix}s_discard`}
          input={{ id, version }}
        >
          It can no longer be run or pinned{current && ", and the release before it, if there is one, goes live"}. It
          can be restored later.
        </ActionButton>
      )}
      {may.release && state === "DISCARDED" && (
        <ActionButton verb="Restore" what={`v${version}`} operation={`${prefix}s_restore`} input={{ id, version }}>
          It can be run and pinned again. If it was the last to be released or switched to, it goes live.
        </ActionButton>
      )}
      {may.edit && state === "DRAFT" && hash === document.hash && (
        <ActionButton
          danger
          verb="Drop"
          what="the draft"
          operation={`${prefix}s_purge_draft`}
          input={{ id, "If-Match": hash }}
          onDone={live ? undefined : () => navigate(path)}
        >
          {live
            ? `The working copy goes back to v${live}. The draft stays in the history.`
            : `Nothing is live, so the ${noun} is deleted.`}
        </ActionButton>
      )}
    </>
  );
}
