import { Link } from "react-router";
import { useList } from "../api/hooks";
import { Actor } from "../ui/Actor";
import { Badge, Status } from "../ui/Badge";
import { Section } from "../ui/Page";
import { Loaded } from "../ui/States";
import { More, Table } from "../ui/Table";
import { Time } from "../ui/Time";
import { EditHistory } from "./EditHistory";
import { pathOf, type Subject } from "./families";
import { VersionActions } from "./VersionActions";

export default function Versions(subject: Subject) {
  const { family, id } = subject;
  const versions = useList(`${family.prefix}s_list_versions`, { id });
  return (
    <>
      <Section title="Releases and the draft">
        <Loaded query={versions}>
          {(rows) => (
            <Table
              label="Versions"
              rows={rows}
              keyOf={({ version, hash }) => `${version} ${hash}`}
              columns={[
                {
                  title: "Version",
                  cell: ({ version }) => <Link to={pathOf({ kind: family.kind, id, version })}>v{version}</Link>,
                },
                {
                  title: "State",
                  cell: ({ current, state }) =>
                    current ? (
                      <Badge tone="good">Live</Badge>
                    ) : state === "RELEASED" ? (
                      <Badge>Released</Badge>
                    ) : (
                      <Status of={state} />
                    ),
                },
                { title: "By", minor: true, cell: ({ by }) => <Actor user={by.user} surface={by.surface} /> },
                { title: "When", minor: true, cell: ({ by }) => <Time at={by.time} /> },
                { title: "Note", minor: true, cell: ({ note }) => <span className="muted small">{note}</span> },
                {
                  title: "Actions",
                  align: "right",
                  cell: (version) => <VersionActions subject={subject} of={version} />,
                },
              ]}
            />
          )}
        </Loaded>
        <More of={versions} />
      </Section>
      <EditHistory {...subject} />
    </>
  );
}
