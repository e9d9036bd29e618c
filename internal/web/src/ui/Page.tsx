import { Fragment, type ReactNode } from "react";
import { Link } from "react-router";
import { Loaded, type Query } from "./States";
import "./Page.css";

export interface Crumb {
  label: string;
  to: string;
}

interface PageProps {
  title: string;
  crumbs?: Crumb[];
  badges?: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Page({ title, crumbs, badges, description, actions, children }: PageProps) {
  return (
    <div className="page">
      <title>{`${title} · Datapipelines`}</title>
      <header>
        {crumbs && (
          <nav aria-label="Breadcrumbs" className="page-crumbs">
            {crumbs.map(({ label, to }) => (
              <Fragment key={to}>
                <Link to={to}>{label}</Link>
                <span aria-hidden>/</span>
              </Fragment>
            ))}
          </nav>
        )}
        <div className="row spread">
          <div className="row">
            <h1>{title}</h1>
            {badges}
          </div>
          {actions && <div className="row">{actions}</div>}
        </div>
        {description && <div className="page-description prose">{description}</div>}
      </header>
      {children}
    </div>
  );
}

interface LoadedPageProps<Data> extends Pick<PageProps, "title" | "crumbs"> {
  query: Query<Data>;
  children: (data: Data) => ReactNode;
}

/** A page that its data titles. Until that has come, a plain one stands in. */
export function LoadedPage<Data>({ query, children, ...heading }: LoadedPageProps<Data>) {
  if (query.data !== undefined) return children(query.data);
  return (
    <Page {...heading}>
      <Loaded query={query}>{children}</Loaded>
    </Page>
  );
}

export function Section({ title, actions, children }: { title: string; actions?: ReactNode; children: ReactNode }) {
  return (
    <section className="section" aria-label={title}>
      <div className="row spread">
        <h2>{title}</h2>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

/** Named values, side by side. One that is empty is left out. */
export function Facts({ of }: { of: Record<string, ReactNode> }) {
  return (
    <dl className="facts">
      {Object.entries(of)
        .filter(([, value]) => value || value === 0)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
