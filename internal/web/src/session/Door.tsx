import { hasSession } from "../api/client";
import logo from "../shell/logo.svg";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/States";
import { SignIn } from "./SignIn";
import "./Door.css";

/** The page of someone who is not in a workspace, with the reason if there is one. */
export function Door({ error }: { error?: unknown }) {
  return (
    <main className="door stack">
      <title>Sign in · Datapipelines</title>
      <img src={logo} alt="" width={40} height={40} />
      <h1>Sign in to Datapipelines</h1>
      <ErrorNotice error={error} />
      {error !== undefined && hasSession() && location.pathname !== "/" && (
        <Button onClick={() => location.assign("/")}>Go to your own workspace</Button>
      )}
      <SignIn onDone={() => location.reload()} />
    </main>
  );
}
