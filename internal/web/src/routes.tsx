import { Navigate, type RouteObject } from "react-router";
import { lazyPage, shellRoute } from "./shell/routing";
import { WorkspaceShell } from "./shell/WorkspaceShell";

export const workspaceRoutes: RouteObject[] = shellRoute(<WorkspaceShell />, [
  { index: true, element: <Navigate to="/pipelines" replace /> },
  lazyPage("pipelines", () => import("./documents/ListPage")),
]);
