import { cellText } from "../ui/cell";

/** The values that a run was given, or that a schedule gives each of its runs. */
export function ParameterValues({ of }: { of: Record<string, unknown> }) {
  return (
    <span className="row">
      {Object.entries(of).map(([name, value]) => (
        <code key={name}>
          <span className="muted">{name}=</span>
          {cellText(value)}
        </code>
      ))}
    </span>
  );
}
