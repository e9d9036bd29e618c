import { useApi } from "../api/hooks";
import { useMay } from "../session/session";
import { usePathParam, useQueryParam } from "../shell/routing";
import { LoadedPage, Page } from "../ui/Page";
import { Loaded } from "../ui/States";
import { Tabs } from "../ui/Tabs";
import { crumbsOf } from "./crumbs";
import { DocumentActions } from "./DocumentActions";
import { DocumentNotices, Provenance } from "./DocumentNotices";
import { type Subject, titleOf, useFamily } from "./families";
import { Standing } from "./Standing";
import { tabsOf } from "./tabs";

export default function DocumentPage() {
  const family = useFamily();
  const name = usePathParam("id");
  const query = useApi(`${family.prefix}s_get`, { id: name });
  return (
    <LoadedPage query={query} title={name} crumbs={crumbsOf(family, "")}>
      {(document) => <Opened key={family.kind + name} working={{ family, id: document.id ?? name, document }} />}
    </LoadedPage>
  );
}

/** The body that the page shows: the version in the address, else the draft for its writers and the release for all others. */
function useShown({ family, id, document }: Subject) {
  const writes = useMay()(`${family.prefix}s_update`);
  const [asked] = useQueryParam("version");
  const version = Number(asked) || (!writes && document.current_version) || document.version || 0;
  const isOther = version !== document.version;
  const other = useApi(`${family.prefix}s_get_version`, { id, version }, { enabled: isOther });
  return isOther ? other : { ...other, data: document };
}

function Opened({ working }: { working: Subject }) {
  const { family, id, document } = working;
  const shown = useShown(working);
  const [tab, setTab] = useQueryParam("tab");
  return (
    <Page
      title={titleOf(shown.data ?? document)}
      crumbs={crumbsOf(family, id)}
      badges={<Standing of={document} />}
      description={
        shown.data && (
          <div className="stack tight">
            {shown.data.description}
            <Provenance working={working} shown={shown.data} />
          </div>
        )
      }
      actions={<DocumentActions {...working} />}
    >
      <Loaded query={shown}>
        {(body) => (
          <>
            <DocumentNotices working={working} shown={body} />
            <Tabs
              label={family.noun}
              tabs={tabsOf(working, { family, id, document: body })}
              selected={tab}
              onSelect={setTab}
            />
          </>
        )}
      </Loaded>
    </Page>
  );
}
