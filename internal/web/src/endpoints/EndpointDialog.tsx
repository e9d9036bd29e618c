import { useState } from "react";
import { useNavigate } from "react-router";
import { useAction } from "../api/hooks";
import { PinFields, pinOf, pinTexts } from "../pipelines/PinFields";
import { FormDialog } from "../ui/Dialog";
import { Disclosure } from "../ui/Disclosure";
import { Checkbox, TextField } from "../ui/Form";
import { useFields, words } from "../ui/useFields";
import type { Endpoint } from "./endpoint";

function textsOf(endpoint?: Endpoint) {
  return {
    ...pinTexts(endpoint?.pipeline),
    name: endpoint?.name ?? "",
    path: endpoint?.path ?? "",
    description: endpoint?.description ?? "",
    timeout: endpoint?.timeout ?? "",
    cache: endpoint?.cache ?? "",
    cors: endpoint?.cors?.origins?.join(", ") ?? "",
  };
}

/** Publishes a pipeline, or changes how one is published. */
export function EndpointDialog({ endpoint, onClose }: { endpoint?: Endpoint; onClose: () => void }) {
  const navigate = useNavigate();
  const save = useAction(endpoint ? "endpoints_update" : "endpoints_create", ({ name }) =>
    endpoint ? onClose() : navigate(`/endpoints/${name}`),
  );
  const { texts, field } = useFields(textsOf(endpoint), save.error);
  const [tool, setTool] = useState(endpoint?.tool ?? false);
  const { name, path, description, timeout, cache } = texts;
  const cors = { origins: words(texts.cors) };
  return (
    <FormDialog
      title={endpoint ? `Edit ${endpoint.name}` : "New endpoint"}
      verb={endpoint ? "Save" : "Publish"}
      action={save}
      onClose={onClose}
      onSubmit={() => save.mutate({ name, path, description, timeout, cache, cors, tool, pipeline: pinOf(texts) })}
    >
      {!endpoint && <TextField label="Name" required placeholder="orders" {...field("name")} />}
      <PinFields field={field} />
      <TextField
        label="Path"
        required
        placeholder="/sales/v1/orders/{order_id}"
        hint="A category, a version and the rest. A {name} is a parameter, and the others come from the query."
        {...field("path")}
      />
      <TextField label="Description" placeholder="The pipeline's" {...field("description")} />
      <Checkbox label="Offer it to agents too, as an MCP tool" checked={tool} onChange={setTool} />
      <Disclosure summary="Timeout, cache and other sites">
        <div className="columns">
          <TextField label="Timeout" placeholder="30s" {...field("timeout")} />
          <TextField label="Keep an answer for" placeholder="No time, or such as 5m" {...field("cache")} />
        </div>
        <TextField label="Sites whose pages may call it" placeholder="https://app.example.com" {...field("cors")} />
      </Disclosure>
    </FormDialog>
  );
}
