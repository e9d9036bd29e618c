import { Lightbulb } from "lucide-react";
import { useState } from "react";
import { useList } from "../api/hooks";
import { Checkbox } from "../ui/Form";
import { Empty, Loaded } from "../ui/States";
import { More } from "../ui/Table";
import { FactCard } from "./FactCard";
import { RecordFactButton } from "./RecordFact";

export function LearnedFacts({ datasource }: { datasource: string }) {
  const [retired, setRetired] = useState(false);
  const facts = useList("semantics_list", { datasource, include_retired: retired });
  const none = (
    <Empty icon={Lightbulb} title="Nothing has been learned yet">
      Agents and people record what a schema does not show: units, time zones, what a status code means.
    </Empty>
  );
  return (
    <>
      <div className="row spread">
        <Checkbox label="Show retired facts" checked={retired} onChange={setRetired} />
        <RecordFactButton datasource={datasource} />
      </div>
      <Loaded query={facts}>
        {(all) => (all.length === 0 ? none : all.map((fact) => <FactCard key={fact.id} fact={fact} />))}
      </Loaded>
      <More of={facts} />
    </>
  );
}
