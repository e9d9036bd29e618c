import { Check, Copy } from "lucide-react";
import { useState } from "react";
import { IconButton } from "./Button";
import "./Snippet.css";

/** Text to copy: a command, a URL or a secret. */
export function Snippet({ text }: { text: string }) {
  const [copied, setCopied] = useState<string>();
  const copy = () => navigator.clipboard.writeText(text).then(() => setCopied(text));
  return (
    <div className="snippet">
      <pre>{text}</pre>
      {isSecureContext && <IconButton icon={copied === text ? Check : Copy} label="Copy" onClick={copy} />}
    </div>
  );
}

/** A text as one word of a shell's command, whatever it holds. */
export function shellWord(text: string): string {
  return /^[\w./:=@-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
