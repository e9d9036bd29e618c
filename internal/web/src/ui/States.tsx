import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { failureOf, problemsOf } from "../api/error";
import type { Tone } from "./Badge";
import { Button } from "./Button";
import "./States.css";

export function Loading({ label = "Loading" }: { label?: string }) {
  return (
    <div className="loading" role="status">
      <span className="spinner" />
      {label}
    </div>
  );
}

interface EmptyProps {
  icon?: LucideIcon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, action, children }: EmptyProps) {
  return (
    <div className="empty">
      {Icon && <Icon aria-hidden />}
      <strong>{title}</strong>
      {children && <div className="muted">{children}</div>}
      {action}
    </div>
  );
}

const icons = { neutral: Info, accent: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

interface NoticeProps {
  tone?: Tone;
  title?: ReactNode;
  action?: ReactNode;
  children?: ReactNode;
}

export function Notice({ tone = "neutral", title, action, children }: NoticeProps) {
  const Icon = icons[tone];
  return (
    <div className="notice" data-tone={tone} role={tone === "bad" ? "alert" : "status"}>
      <Icon aria-hidden />
      <div className="notice-text">
        {title && <strong>{title}</strong>}
        {children && <div>{children}</div>}
      </div>
      {action}
    </div>
  );
}

/** Shows a failure with all its problems, or nothing if there is none. */
export function ErrorNotice({ error, retry }: { error: unknown; retry?: () => void }) {
  if (!error) return null;
  const failure = failureOf(error);
  const problems = problemsOf(error);
  const action = retry && <Button onClick={retry}>Try again</Button>;
  return (
    <Notice tone="bad" title={failure?.user_message} action={action}>
      {problems.length === 0 && <p className="prose">{error instanceof Error ? error.message : String(error)}</p>}
      {problems.map(({ path, message }) => (
        <p key={`${path} ${message}`}>
          {path && <code>{path}: </code>}
          {message}
        </p>
      ))}
      {failure && <code className="muted small">{failure.code}</code>}
    </Notice>
  );
}

export interface Query<Data> {
  data: Data | undefined;
  error: unknown;
  refetch: () => unknown;
}

/** Shows a query's data once it is there, and until then that it is loading or has failed. */
export function Loaded<Data>({
  query,
  label,
  children,
}: {
  query: Query<Data>;
  label?: string;
  children: (data: Data) => ReactNode;
}) {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <ErrorNotice error={query.error} retry={() => query.refetch()} /> : <Loading label={label} />;
}
