import { useApi } from "../api/hooks";
import { Filters } from "../ui/Filters";
import { ErrorNotice, Loaded } from "../ui/States";
import { type Choice, upheld, useChoices } from "./choices";
import { FilterField } from "./FilterField";
import type { Configuration } from "./protocol";
import { TileCard } from "./TileCard";
import { Toolbar } from "./Toolbar";
import { useRefresh } from "./useRefresh";
import "./Dashboard.css";

interface Showing {
  id: string;
  /** A release's number, or the draft's. Without it, the current release. */
  version?: number;
}

/** A dashboard at work: its filters, and its tiles as they fill in. */
export default function DashboardView({ id, version }: Showing) {
  return (
    <Loaded query={useApi("dashboards_config", { id, version })}>
      {(configuration) => (
        <Dashboard key={configuration.configuration_id} id={id} version={version} configuration={configuration} />
      )}
    </Loaded>
  );
}

function Dashboard({ configuration, ...showing }: Showing & { configuration: Configuration }) {
  const [asked, choose] = useChoices();
  const { configuration_id } = configuration;
  const refresh = useRefresh({ ...showing, configuration_id, values: Object.fromEntries(asked) });
  const { evaluation, evaluated, answers, earlier, end } = refresh;
  const choices = evaluation && evaluated ? upheld(asked, evaluation) : asked;
  const change = (name: string, choice: Choice | undefined) => {
    const next = new Map(choices);
    if (choice === undefined) next.delete(name);
    else next.set(name, choice);
    choose(next);
  };
  const tiles = configuration.tiles.toSorted(
    (a, b) => (a.row ?? 0) - (b.row ?? 0) || (a.column ?? 0) - (b.column ?? 0),
  );
  return (
    <div className="dashboard stack">
      <div className="dashboard-head">
        <Filters>
          {evaluation?.parameters
            .filter(({ hidden }) => !hidden)
            .map((filter) => (
              <FilterField
                key={filter.name}
                filter={filter}
                choice={choices.get(filter.name)}
                onChange={(choice) => change(filter.name, choice)}
              />
            ))}
        </Filters>
        <Toolbar
          configuration={configuration}
          refresh={refresh}
          onReset={asked.size > 0 ? () => choose(new Map()) : undefined}
        />
      </div>
      <ErrorNotice error={end?.error} />
      <div className="dashboard-grid">
        {tiles.map((tile) => (
          <TileCard
            key={tile.id}
            tile={tile}
            answer={answers.get(tile.id) ?? earlier.get(tile.id)}
            waiting={!end && !answers.has(tile.id)}
          />
        ))}
      </div>
    </div>
  );
}
