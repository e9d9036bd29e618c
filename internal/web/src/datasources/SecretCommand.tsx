import { useState } from "react";
import { useSession } from "../session/session";
import { TextField } from "../ui/Form";
import { Snippet, shellWord } from "../ui/Snippet";
import { dialectOf } from "./datasource";

interface Props {
  secret: { name: string; key: string };
  /** Only an edit replaces a Secret. A new datasource must not overwrite one that happens to have its name. */
  replaces: boolean;
  example?: string;
  onDialect: (dialect: string) => void;
}

/**
 * Turns a URL into the command that stores it. The API may not write Secrets, so the admin's own
 * kubectl does, and the URL is never sent.
 */
export function SecretCommand({ secret, replaces, example, onDialect }: Props) {
  const workspace = useSession().name;
  const [url, setUrl] = useState("");
  const change = (text: string) => {
    setUrl(text);
    const dialect = dialectOf(text);
    if (dialect) onDialect(dialect);
  };
  const literal = shellWord(`${secret.key}=${url.trim()}`);
  const create = `kubectl -n ${workspace} create secret generic ${shellWord(secret.name)} --from-literal ${literal}`;
  const replace = `${create} --dry-run=client -o yaml | kubectl apply --server-side --force-conflicts -f -`;
  return (
    <div className="stack tight">
      <TextField
        label="URL"
        placeholder={example}
        spellCheck={false}
        hint={
          url
            ? "The URL stays in this browser. Run this command to store it:"
            : `It is kept in the Secret ${secret.name || "of the same name"}. Paste it here for the command that stores it.`
        }
        value={url}
        onChange={change}
      />
      {url && secret.name && <Snippet text={replaces ? replace : create} />}
    </div>
  );
}
