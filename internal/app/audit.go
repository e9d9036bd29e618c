package app

import (
	"context"
	"encoding/json"
	"reflect"
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/record"
)

func init() {
	define(Operation{
		Name: "audit_list", Route: "GET /audit", Permission: access.ReadAudit, Reach: People | Programs,
		Summary: "List the workspace's audit events, newest first.",
	}, (*Call).listAudit)
	for _, family := range v1alpha1.Families {
		route, h := "GET "+collectionOf(family)+"/{id}/history", draftHistory{family}
		define(Operation{
			Name: family.Prefix + "s_history", Route: route, Permission: access.Read(family), Reach: Clients,
			Summary: "List the edits of a " + family.Kind + ", newest first: who made each, when, and its hash.",
		}, h.list)
		define(Operation{
			Name: family.Prefix + "s_history_get", Route: route + "/{hash}", Permission: access.Read(family), Reach: Clients,
			Summary:    "Read the body that a " + family.Kind + " had after an edit. Save it as the draft to bring that edit back.",
			Definition: reflect.TypeOf(family.NewWorkingCopy().Definition()).Elem(),
		}, h.get)
	}
}

type auditQuery struct {
	Subject string    `json:"subject,omitempty" doc:"Only the events of this id, or of the object of this name."`
	Actor   string    `json:"actor,omitempty" doc:"Only this user's."`
	Event   string    `json:"event,omitempty" doc:"Only those of this name, such as pipeline.version.released."`
	Since   time.Time `json:"since,omitzero" doc:"Only those from this time on."`
	Paging
}

func (c *Call) listAudit(ctx context.Context, in *auditQuery) (List[record.AuditEvent], error) {
	offset, limit, err := in.bounds()
	if err != nil {
		return List[record.AuditEvent]{}, err
	}
	filter := record.AuditFilter{ID: in.Subject, Actor: in.Actor, Name: in.Event, Since: in.Since, Offset: offset, Limit: limit + 1}
	filter.NoCalls = in.Actor != "" && !access.IsKey(in.Actor)
	events, err := c.Record.AuditLog(ctx, c.workspace.UID, filter)
	return firstOf(events, limit), err
}

// draftHistory is the operations on one family's edits. They outlast the working copy.
type draftHistory struct{ family v1alpha1.Family }

type historyQuery struct {
	ID string `json:"id" audit:"id"`
	Paging
}

func (h draftHistory) list(c *Call, ctx context.Context, in *historyQuery) (List[record.Edit], error) { //nolint:revive // The order is an operation's.
	offset, limit, err := in.bounds()
	if err != nil {
		return List[record.Edit]{}, err
	}
	edits, err := c.Record.History(ctx, c.workspace.UID, h.family.Kind, v1alpha1.ID(in.ID), offset, limit+1)
	return firstOf(edits, limit), err
}

type editName struct {
	ID   string `json:"id" audit:"id"`
	Hash string `json:"hash" doc:"The edit's hash, or enough of its start to tell it from the others."`
}

// EditedBody is a body out of an id's history.
type EditedBody struct {
	Hash       string              `json:"hash"`
	Definition v1alpha1.Definition `json:"definition"`
}

func (h draftHistory) get(c *Call, ctx context.Context, in *editName) (*EditedBody, error) { //nolint:revive // The order is an operation's.
	id := v1alpha1.ID(in.ID)
	bodies, err := c.Record.EditedBodies(ctx, c.workspace.UID, h.family.Kind, id, in.Hash)
	if err != nil {
		return nil, err
	}
	if len(bodies) == 0 {
		return nil, fault.VersionNotFound.In(h.family.Kind).Errorf("no edit of %s %s has a hash that starts with %q", h.family.Kind, id, in.Hash)
	}
	if len(bodies) > 1 {
		return nil, fault.FieldInvalid.Errorf("several edits have a hash that starts with %q: give more of it", in.Hash)
	}
	definition := h.family.NewWorkingCopy().Definition()
	if err := json.Unmarshal(bodies[0], definition); err != nil {
		return nil, err
	}
	return &EditedBody{Hash: v1alpha1.Hash(definition), Definition: definition}, nil
}
