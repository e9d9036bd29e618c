import type { Parameter, Parameters } from "../parameters/values";
import { cellText } from "../ui/cell";
import { type Column, Table, Titled } from "../ui/Table";

type Row = [name: string, parameter: Parameter];

export function ParameterTable({ parameters, path = "" }: { parameters: Parameters; path?: string }) {
  const originOf = ([name, { from_caller }]: Row) => {
    if (from_caller) return `The key's ${from_caller.attribute ?? from_caller.claim}`;
    return path.includes(`{${name}}`) ? "The path" : "The query";
  };
  const columns: Column<Row>[] = [
    { title: "Name", cell: ([name, { description }]) => <Titled title={<code>{name}</code>} note={description} /> },
    { title: "Type", cell: ([, { type = "", list }]) => `${list ? "list of " : ""}${type.toLowerCase()}` },
    { title: "Comes from", cell: originOf },
    {
      title: "Without it",
      minor: true,
      cell: ([, { required, from_caller, default: fallback = null }]) =>
        required || from_caller ? "Refused" : <code>{cellText(fallback)}</code>,
    },
  ];
  return <Table label="Parameters" rows={Object.entries(parameters)} columns={columns} keyOf={([name]) => name} />;
}
