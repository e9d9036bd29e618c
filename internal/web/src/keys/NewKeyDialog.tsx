import type { Input } from "../api/client";
import { useAction } from "../api/hooks";
import { FormDialog } from "../ui/Dialog";
import { Disclosure } from "../ui/Disclosure";
import { SelectField, TextArea, TextField } from "../ui/Form";
import { amount, type Bind, useFields, words } from "../ui/useFields";
import { hasRole, type Kind, kinds } from "./kinds";
import { SecretDialog } from "./SecretDialog";

const blank = {
  name: "",
  kind: "mcp",
  role: "author",
  expires_in: "2160h",
  paths: "",
  requests_per_second: "",
  dashboards: "",
  datasources: "",
  attributes: "",
};

type Texts = typeof blank;

const lifetimes = [
  { value: "168h", label: "In 7 days" },
  { value: "720h", label: "In 30 days" },
  { value: "2160h", label: "In 90 days" },
  { value: "8760h", label: "In a year" },
  { value: "", label: "Never" },
];

const roles = [
  { value: "viewer", label: "Viewer: reads, and runs what is released" },
  { value: "author", label: "Author: also writes and runs drafts" },
  { value: "releaser", label: "Releaser: also runs what writes" },
  { value: "admin", label: "Admin: also reads everyone's runs" },
];

interface Props {
  /** What the fields start with. */
  preset?: Partial<Texts> & { kind: Kind };
  /** For an endpoint key, a URL to try it on. */
  sampleUrl?: string;
  onClose: () => void;
}

export function NewKeyDialog({ preset, sampleUrl, onClose }: Props) {
  const create = useAction("keys_create");
  const { texts, field } = useFields({ ...blank, ...preset }, create.error);
  const kind = texts.kind as Kind;
  if (create.data) return <SecretDialog made={create.data} sampleUrl={sampleUrl} onClose={onClose} />;
  const attributes = (
    <TextArea
      label="Attributes"
      placeholder="customer=42"
      hint="One name=value on each line. A parameter with fromCaller takes its value from these."
      {...field("attributes")}
    />
  );
  const standsForCustomer = kind === "endpoint" || kind === "dashboard";
  return (
    <FormDialog
      title="New key"
      verb="Make the key"
      action={create}
      onClose={onClose}
      onSubmit={() => create.mutate(requestOf(texts))}
    >
      <TextField label="Name" required hint="Lowercase letters, digits and hyphens." {...field("name")} />
      <SelectField
        label="For"
        options={Object.entries(kinds).map(([value, { label }]) => ({ value, label }))}
        hint={kinds[kind].purpose}
        {...field("kind")}
      />
      <Reach kind={kind} field={field} />
      <SelectField label="Expires" options={lifetimes} {...field("expires_in")} />
      {standsForCustomer && attributes}
      {hasRole(kind) && (
        <Disclosure summary="Datasources and attributes">
          <TextField label="Only these datasources" placeholder="All" {...field("datasources")} />
          {attributes}
        </Disclosure>
      )}
    </FormDialog>
  );
}

function Reach({ kind, field }: { kind: Kind; field: Bind<keyof Texts> }) {
  switch (kind) {
    case "endpoint":
      return (
        <div className="columns">
          <TextField label="Paths" required hint="Their starts, such as /sales/v1, or / for all." {...field("paths")} />
          <TextField
            label="Requests a second"
            type="number"
            min={1}
            placeholder="The API's own limit"
            {...field("requests_per_second")}
          />
        </div>
      );
    case "dashboard":
      return <TextField label="Dashboards" required hint="Ids or folders, with commas." {...field("dashboards")} />;
    case "server":
      return null;
    default:
      return <SelectField label="Role" options={roles} {...field("role")} />;
  }
}

/** Leaves out what was typed for a kind that is no longer chosen. */
function requestOf({ name, kind, expires_in, ...texts }: Texts): Input<"keys_create"> {
  const attributes = attributesOf(texts.attributes);
  const key = { name, kind, expires_in };
  if (hasRole(kind)) return { ...key, attributes, role: texts.role, datasources: words(texts.datasources) };
  if (kind === "dashboard") return { ...key, attributes, dashboards: words(texts.dashboards) };
  if (kind === "server") return key;
  return { ...key, attributes, paths: words(texts.paths), requests_per_second: amount(texts.requests_per_second) };
}

function attributesOf(text: string): Record<string, string> {
  const lines = text.split("\n").filter((line) => line.trim());
  return Object.fromEntries(
    lines.map((line) => {
      const [name = "", ...value] = line.split("=");
      return [name.trim(), value.join("=").trim()];
    }),
  );
}
