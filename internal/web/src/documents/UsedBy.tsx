import { useList } from "../api/hooks";
import { Status } from "../ui/Badge";
import { Empty, Loaded } from "../ui/States";
import { More, Table, Titled } from "../ui/Table";
import { pathOf, type Subject } from "./families";

export function UsedBy({ family, id }: Subject) {
  const uses = useList(`${family.prefix}s_used_by`, { id });
  return (
    <>
      <Loaded query={uses}>
        {(rows) => (
          <Table
            label="Used by"
            rows={rows}
            keyOf={(use) => `${pathOf(use)} ${use.state} ${use.pins}`}
            linkOf={pathOf}
            empty={<Empty title={`No draft or release pins this ${family.noun}`} />}
            columns={[
              { title: "Name", cell: (use) => <Titled title={`${use.id} v${use.version}`} note={use.kind} /> },
              { title: "State", cell: (use) => <Status of={use.state} /> },
              { title: "Pins", cell: (use) => `v${use.pins}` },
            ]}
          />
        )}
      </Loaded>
      <More of={uses} />
    </>
  );
}
