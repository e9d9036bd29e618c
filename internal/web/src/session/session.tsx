import { createContext, type ReactNode, use } from "react";
import type { Operation, Output } from "../api/client";
import { type Permission, routes } from "../api/operations.gen";

export type Session = Output<"workspaces_current">;

/** It is empty outside a workspace: in a project, and in an embedded view. */
export const SessionContext = createContext<Session>({
  name: "",
  user: "",
  permissions: [],
  authoring: false,
  second_person: false,
  promotes: false,
});

export function useSession(): Session {
  return use(SessionContext);
}

/** An operation stands for the permission that it takes. */
export type Right = Operation | Permission;

function isOperation(right: Right): right is Operation {
  return right in routes;
}

export function useMay(): (right: Right) => boolean {
  const { permissions } = useSession();
  return (right) => permissions.includes(isOperation(right) ? routes[right].permission : right);
}

/** Shows its children only to someone who has the right. The server still judges every request. */
export function May({ to, children }: { to: Right; children: ReactNode }) {
  return useMay()(to) ? children : null;
}
