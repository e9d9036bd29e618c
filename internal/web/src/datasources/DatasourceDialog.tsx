import { useNavigate } from "react-router";
import type { Input } from "../api/client";
import { useAction } from "../api/hooks";
import { FormDialog } from "../ui/Dialog";
import { Disclosure } from "../ui/Disclosure";
import { SelectField, TextField } from "../ui/Form";
import { amount, useFields } from "../ui/useFields";
import { type Datasource, dialects, writers } from "./datasource";
import { SecretCommand } from "./SecretCommand";

function textsOf(datasource?: Datasource) {
  return {
    name: datasource?.name ?? "",
    description: datasource?.description ?? "",
    dialect: datasource?.dialect ?? "postgres",
    path: datasource?.path ?? "",
    "url_secret_ref.name": datasource?.url_secret_ref?.name ?? "",
    "url_secret_ref.key": datasource?.url_secret_ref?.key ?? "uri",
    writes: datasource ? (datasource.writes ?? "released") : "never",
    statement_timeout: datasource?.statement_timeout ?? "",
    max_concurrency: String(datasource?.max_concurrency ?? ""),
  };
}

/** Registers a datasource, or changes one. */
export function DatasourceDialog({ datasource, onClose }: { datasource?: Datasource; onClose: () => void }) {
  const navigate = useNavigate();
  const save = useAction(datasource ? "datasources_update" : "datasources_create", ({ name }) =>
    datasource ? onClose() : navigate(`/datasources/${name}`),
  );
  const { texts, field } = useFields(textsOf(datasource), save.error);
  const dialect = dialects[texts.dialect];
  // A lake is either: without a path, it is in a bucket.
  const inFiles = Boolean(dialect?.path && (texts.path || !dialect.url));
  const secret = { name: texts["url_secret_ref.name"] || texts.name, key: texts["url_secret_ref.key"] };
  const spec: Input<"datasources_create"> = {
    name: texts.name,
    description: texts.description,
    dialect: texts.dialect,
    writes: texts.writes,
    statement_timeout: texts.statement_timeout,
    max_concurrency: amount(texts.max_concurrency),
    ...(inFiles ? { path: texts.path } : { url_secret_ref: secret, tls: datasource?.tls }),
  };
  return (
    <FormDialog
      title={datasource ? `Edit ${datasource.name}` : "Register a datasource"}
      verb={datasource ? "Save" : "Register"}
      action={save}
      onClose={onClose}
      onSubmit={() => save.mutate(spec)}
    >
      <div className="columns">
        {!datasource && <TextField label="Name" required placeholder="pg-prod" {...field("name")} />}
        <SelectField
          label="Kind"
          options={Object.entries(dialects).map(([value, { label }]) => ({ value, label }))}
          {...field("dialect")}
        />
      </div>
      {dialect?.path && (
        <TextField
          label="Path"
          required={inFiles}
          placeholder={dialect.path}
          hint={`Below the workspace's files.${dialect.url ? " Leave it empty for a bucket." : ""}`}
          {...field("path")}
        />
      )}
      {!inFiles && (
        <SecretCommand
          secret={secret}
          replaces={datasource !== undefined}
          example={dialect?.url}
          onDialect={field("dialect").onChange}
        />
      )}
      <TextField label="Description" placeholder="What it holds, for people and agents" {...field("description")} />
      <SelectField label="Who may write to it" options={writers} {...field("writes")} />
      <Disclosure summary={inFiles ? "Limits" : "Limits, and a Secret that exists"}>
        <div className="columns">
          <TextField label="Statement timeout" placeholder="10m" {...field("statement_timeout")} />
          <TextField label="Runs at once" type="number" min={1} placeholder="No limit" {...field("max_concurrency")} />
          {!inFiles && <TextField label="Secret" placeholder={texts.name} {...field("url_secret_ref.name")} />}
          {!inFiles && <TextField label="Its key" required {...field("url_secret_ref.key")} />}
        </div>
      </Disclosure>
    </FormDialog>
  );
}
