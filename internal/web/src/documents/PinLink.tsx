import { Link } from "react-router";
import { pathOf } from "./families";

export interface Ref {
  kind?: string;
  id?: string;
  version?: number;
}

export function PinLink({ kind, id, version }: Ref) {
  return <Link to={pathOf({ kind, id, version })}>{version ? `${id} v${version}` : id}</Link>;
}

/** Links to several versions. Those that name no kind are of the one that is given. */
export function Pins({ kind, pins }: { kind?: string; pins: Ref[] }) {
  return pins.map((pin, index) => (
    <span key={pathOf({ kind, ...pin })}>
      {index > 0 && ", "}
      <PinLink kind={kind} {...pin} />
    </span>
  ));
}
