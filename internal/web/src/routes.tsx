import { Navigate, type RouteObject } from "react-router";
import { families } from "./documents/families";
import { lazyPage, shellRoute } from "./shell/routing";
import { WorkspaceShell } from "./shell/WorkspaceShell";

export const workspaceRoutes: RouteObject[] = shellRoute(<WorkspaceShell />, [
  { index: true, element: <Navigate to="/pipelines" replace /> },
  ...families.flatMap(({ path }) => [
    lazyPage(path, () => import("./documents/ListPage")),
    lazyPage(`${path}/new`, () => import("./editor/NewPage")),
    lazyPage(`${path}/:id`, () => import("./documents/DocumentPage")),
    lazyPage(`${path}/:id/edit`, () => import("./editor/EditPage")),
    lazyPage(`${path}/:id/release`, () => import("./releases/DraftReleasePage")),
  ]),
  lazyPage("releases", () => import("./releases/InboxPage")),
  lazyPage("releases/:name", () => import("./releases/RequestPage")),
  lazyPage("runs", () => import("./runs/RunsPage")),
  lazyPage("runs/:id", () => import("./runs/RunPage")),
  lazyPage("schedules", () => import("./schedules/SchedulesPage")),
  lazyPage("schedules/:name", () => import("./schedules/SchedulePage")),
  lazyPage("backfills/:name", () => import("./schedules/BackfillPage")),
  lazyPage("endpoints", () => import("./endpoints/EndpointsPage")),
  lazyPage("endpoints/:name", () => import("./endpoints/EndpointPage")),
  lazyPage("datasources", () => import("./datasources/DatasourcesPage")),
  lazyPage("datasources/:name", () => import("./datasources/DatasourcePage")),
  lazyPage("keys", () => import("./keys/KeysPage")),
  lazyPage("audit", () => import("./audit/AuditPage")),
]);
