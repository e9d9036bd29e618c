import { KeyRound } from "lucide-react";
import { NewKeyDialog } from "../keys/NewKeyDialog";
import { useMay } from "../session/session";
import { DialogButton } from "../ui/DialogButton";
import { Section } from "../ui/Page";
import { Snippet, shellWord } from "../ui/Snippet";
import type { Endpoint } from "./endpoint";

export function SampleCall({ endpoint, sample }: { endpoint: Endpoint; sample: NonNullable<Endpoint["sample"]> }) {
  const mayMakeKey = useMay()("keys_create");
  const attributes = Object.values(endpoint.parameters ?? {}).flatMap(
    ({ from_caller }) => from_caller?.attribute ?? [],
  );
  const preset = {
    kind: "endpoint" as const,
    // A key is bound to the start of a path, which can hold no parameter.
    paths: endpoint.path?.split("/{")[0],
    attributes: attributes.map((name) => `${name}=`).join("\n"),
  };
  const makeKey = (
    <DialogButton
      icon={KeyRound}
      dialog={(close) => <NewKeyDialog preset={preset} sampleUrl={sample.url} onClose={close} />}
    >
      Make a key for it
    </DialogButton>
  );
  return (
    <Section title="Call it" actions={mayMakeKey && makeKey}>
      <Snippet text={`curl -H "Authorization: Bearer $DP_KEY" ${shellWord(location.origin + sample.url)}`} />
      {!mayMakeKey && (
        <p className="muted">
          It takes an endpoint key, which an admin makes with <code>{sample.key}</code>
        </p>
      )}
    </Section>
  );
}
