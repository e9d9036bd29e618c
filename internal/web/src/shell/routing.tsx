import type { ComponentType, ReactNode } from "react";
import { type RouteObject, useParams, useRouteError, useSearchParams } from "react-router";
import { LinkButton } from "../ui/Button";
import { Page } from "../ui/Page";
import { Empty, ErrorNotice, Loading } from "../ui/States";

/** A route whose page, its module's default export, is fetched when it is first opened. */
export function lazyPage(path: string, load: () => Promise<{ default: ComponentType }>): RouteObject {
  return { path, lazy: async () => ({ Component: (await load()).default }) };
}

/** Puts pages inside a shell, which stays when one of them is missing or fails. */
export function shellRoute(shell: ReactNode, pages: RouteObject[]): RouteObject[] {
  const children = [...pages, { path: "*", Component: NotFound }];
  return [{ element: shell, children: [{ ErrorBoundary: Broken, HydrateFallback: Loading, children }] }];
}

function NotFound() {
  return (
    <Page title="Not found">
      <Empty title="There is no page at this address" action={<LinkButton to="/">Go to the start</LinkButton>} />
    </Page>
  );
}

function Broken() {
  return (
    <Page
      title="This page could not be shown"
      description="If Datapipelines was just upgraded, loading it again will help."
    >
      <ErrorNotice error={useRouteError()} retry={() => location.reload()} />
    </Page>
  );
}

/** A :name of the route's path. */
export function usePathParam(name: string): string {
  return useParams()[name] ?? "";
}

/** State that is kept in the address, so that a link or a reload keeps it. */
export function useQueryParam(name: string, fallback = ""): [string, (value: string) => void] {
  const [params, setParams] = useSearchParams();
  const set = (value: string) => {
    const next = new URLSearchParams(location.search);
    if (value === fallback) next.delete(name);
    else next.set(name, value);
    setParams(next, { replace: true, preventScrollReset: true });
  };
  return [params.get(name) ?? fallback, set];
}
