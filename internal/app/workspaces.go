package app

import (
	"context"

	"github.com/datapipelines-dev/datapipelines/internal/access"
)

func init() {
	define(Operation{
		Name: "workspaces_list", Route: "GET /workspaces", Permission: access.ReadWorkspace, Reach: People, Unplaced: true,
		Summary: "List the workspaces that the caller's session can enter. It needs no DP-Workspace.",
	}, (*Call).listWorkspaces)
	define(Operation{
		Name: "workspaces_current", Route: "GET /workspace", Permission: access.ReadWorkspace, Reach: People | Programs,
		Summary: "Give the workspace's rules, and the permissions that the caller has in it.",
	}, (*Call).currentWorkspace)
}

// Workspaces are those that someone can enter.
type Workspaces struct {
	Names []string `json:"names"`
}

func (c *Call) listWorkspaces(ctx context.Context, _ *Done) (Workspaces, error) {
	if c.Home != "" {
		return Workspaces{[]string{c.Home}}, nil
	}
	names, err := c.Workspaces.Names(ctx)
	if err == nil {
		names, err = c.Authorizer.Where(ctx, c.Identity, names, access.ReadWorkspace)
	}
	return Workspaces{names}, err
}

// Membership is a workspace as one caller has it.
type Membership struct {
	Name         string   `json:"name"`
	User         string   `json:"user"`
	Permissions  []string `json:"permissions"`
	Authoring    bool     `json:"authoring" doc:"False if the workspace takes no drafts."`
	SecondPerson bool     `json:"second_person" doc:"True if whoever last edited a body cannot release it."`
	Promotes     bool     `json:"promotes" doc:"True if there is a next deployment to promote releases to."`
}

func (c *Call) currentWorkspace(ctx context.Context, _ *Done) (Membership, error) {
	granted, err := c.Authorizer.Granted(ctx, c.Identity, c.Namespace)
	membership := Membership{
		Name: c.Namespace, User: c.User, Authoring: c.workspace.Authoring(), SecondPerson: c.workspace.SecondPerson(), Promotes: c.PromotionURL != "",
	}
	for _, permission := range granted {
		membership.Permissions = append(membership.Permissions, permission.Name)
	}
	return membership, err
}
