package app

import (
	"cmp"
	"context"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/explain/review"
)

func init() {
	// Admission asks for the permission of the family that a request is in.
	decide := access.Release(v1alpha1.FamilyOf(v1alpha1.KindPipeline))
	define(Operation{
		Name: "release_requests_create", Route: "POST /release-requests", Permission: access.FileRequests, Reach: Clients, Writes: true,
		Summary: "Ask a person to release a draft, with the drafts that it pins, exactly as they are now. A later edit outdates the request.",
	}, (*Call).fileRequest)
	define(Operation{
		Name: "release_requests_list", Route: "GET /release-requests", Permission: access.ReadRequests, Reach: Clients,
		Summary: "List requests for releases, newest first.",
	}, (*Call).listRequests)
	define(Operation{
		Name: "release_requests_get", Route: "GET /release-requests/{name}", Permission: access.ReadRequests, Reach: Clients,
		Summary: "Read a request for a release, and the answer to it.",
	}, (*Call).getRequest)
	define(Operation{
		Name: "release_requests_withdraw", Route: "DELETE /release-requests/{name}", Permission: access.FileRequests, Reach: Clients, Writes: true,
		Summary: "Withdraw a request of one's own.",
	}, (*Call).withdrawRequest)
	define(Operation{
		Name: "release_requests_decide", Route: "POST /release-requests/{name}/decision", Permission: decide, Reach: People, Writes: true,
		Summary: "Approve a request by naming its hash, or reject it with a comment.",
	}, (*Call).decideRequest)
}

// ReleaseRequest is a request for a release.
type ReleaseRequest struct {
	Name string `json:"name"`
	v1alpha1.ReleaseRequestSpec
	Phase       v1alpha1.RequestPhase `json:"phase" doc:"OPEN, OUTDATED, REJECTED, APPROVED or RELEASED."`
	Hash        string                `json:"hash" doc:"What an approval names."`
	NotReady    string                `json:"not_ready,omitempty" doc:"What it waits for, or why it will not be released."`
	RequestedBy v1alpha1.Attribution  `json:"requested_by"`
	DecidedBy   v1alpha1.Attribution  `json:"decided_by,omitzero"`
	Review      *review.Review        `json:"review,omitempty" doc:"What it changes in meaning. It is given when one open request is read."`
	ReviewLines []string              `json:"review_lines,omitempty" doc:"The review in short, as it stood while the request was open."`
}

func requestOf(object *v1alpha1.ReleaseRequest) ReleaseRequest {
	request := ReleaseRequest{
		Name: object.Name, ReleaseRequestSpec: object.Spec, Phase: cmp.Or(object.Status.Phase, v1alpha1.RequestOpen), Hash: object.Spec.Hash(),
		ReviewLines: object.Status.Review, NotReady: notReady(&object.Status.ConditionedStatus, object.Generation),
		RequestedBy: v1alpha1.RequestedBy.Of(object), DecidedBy: v1alpha1.DecidedBy.Of(object),
	}
	// The status follows a rejection a moment later.
	if decision := object.Spec.Decision; decision != nil && decision.Reject {
		request.Phase = v1alpha1.RequestRejected
	}
	return request
}

type filing struct {
	DocumentID
	Kind string `json:"kind,omitempty" doc:"Such as Template. It is needed only where several kinds have the id."`
	Note string `json:"note" doc:"Tells the releaser what changed, why, and how it was tested."`
}

func (c *Call) fileRequest(ctx context.Context, in *filing) (request ReleaseRequest, err error) {
	name, err := c.lifecycle().Find(ctx, in.Kind, in.ID)
	if err != nil {
		return request, err
	}
	review, err := c.lifecycle().Propose(ctx, name, true)
	if err != nil {
		return request, err
	}
	filed, err := c.lifecycle().Request(ctx, review, in.Note)
	return requestOf(filed), err
}

type requestFilter struct {
	ID    string                `json:"id,omitempty" doc:"Only those for this draft." audit:"id"`
	Phase v1alpha1.RequestPhase `json:"phase,omitempty"`
	Paging
}

func (c *Call) listRequests(ctx context.Context, in *requestFilter) (list List[ReleaseRequest], err error) {
	var all v1alpha1.ReleaseRequestList
	if err := c.Cluster.List(ctx, &all, client.InNamespace(c.Namespace)); err != nil {
		return list, err
	}
	var requests []ReleaseRequest
	for i := range all.Items {
		request := requestOf(&all.Items[i])
		if v1alpha1.ID(cmp.Or(in.ID, request.Draft.ID)) == v1alpha1.ID(request.Draft.ID) && cmp.Or(in.Phase, request.Phase) == request.Phase {
			request.Dependencies, request.ReviewLines = nil, request.ReviewLines[:min(len(request.ReviewLines), 1)]
			requests = append(requests, request)
		}
	}
	slices.SortStableFunc(requests, func(a, b ReleaseRequest) int { return b.RequestedBy.Time.Compare(a.RequestedBy.Time.Time) })
	return pageOf(requests, &in.Paging)
}

// ObjectName names something that has no versions.
type ObjectName struct {
	Name string `json:"name" audit:"name"`
}

func (c *Call) getRequest(ctx context.Context, in *ObjectName) (ReleaseRequest, error) {
	request, err := c.lifecycle().ReleaseRequest(ctx, in.Name)
	if err != nil {
		return ReleaseRequest{}, err
	}
	answer := requestOf(request)
	// One that is decided, or whose drafts have changed since, has only the lines in its status.
	if proposed, stale := c.lifecycle().ReviewOf(ctx, request); stale == nil && request.Spec.Decision == nil {
		answer.Review, err = c.meaningIfAllowed(ctx, proposed.Changes)
	}
	return answer, err
}

func (c *Call) withdrawRequest(ctx context.Context, in *ObjectName) (Done, error) {
	request, err := c.lifecycle().ReleaseRequest(ctx, in.Name)
	if err != nil {
		return Done{}, err
	}
	return Done{}, client.IgnoreNotFound(c.Cluster.Delete(ctx, request))
}

type decision struct {
	ObjectName
	v1alpha1.Decision
}

func (c *Call) decideRequest(ctx context.Context, in *decision) (ReleaseRequest, error) {
	if err := c.lifecycle().Decide(ctx, in.Name, in.Decision); err != nil {
		return ReleaseRequest{}, err
	}
	return c.getRequest(ctx, &in.ObjectName)
}
