import { createBrowserRouter, RouterProvider } from "react-router";
import { caller } from "../api/client";
import { usePathParam } from "../shell/routing";
import { themes } from "../shell/theme";
import { Notice } from "../ui/States";
import DashboardView from "./DashboardView";
import { embedBase, embeddedKey } from "./embedding";

/** A dashboard alone, for another site to frame. It asks with its key, and never with a session's cookie. */
export function embeddedApplication() {
  const key = embeddedKey();
  caller.token = key ?? undefined;
  const theme = themes.find((name) => name === new URLSearchParams(location.search).get("theme"));
  document.documentElement.dataset.theme = theme ?? "system";
  const routes = [
    { path: "dashboards/:id", Component: key ? Embedded : Usage },
    { path: "*", Component: Usage },
  ];
  return (
    <main className="page">
      <RouterProvider router={createBrowserRouter(routes, { basename: embedBase })} />
    </main>
  );
}

function Embedded() {
  return <DashboardView id={usePathParam("id")} />;
}

function Usage() {
  return (
    <Notice tone="warn" title="This address needs a dashboard and a key">
      Its form is <code>{embedBase}/dashboards/ID#key=KEY</code>.
    </Notice>
  );
}
