package lifecycle

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// Request files a ReleaseRequest for what was reviewed.
func (c *Client) Request(ctx context.Context, review *Review, note string) (*v1alpha1.ReleaseRequest, error) {
	request := &v1alpha1.ReleaseRequest{
		ObjectMeta: metav1.ObjectMeta{Namespace: c.namespace, GenerateName: v1alpha1.VersionName(review.Draft.ID, review.Draft.Version) + "-"},
		Spec:       v1alpha1.ReleaseRequestSpec{Note: note, Proposal: review.Proposal},
	}
	return request, Refusal(c.cluster.Create(ctx, request))
}

// ReleaseRequest reads a ReleaseRequest.
func (c *Client) ReleaseRequest(ctx context.Context, name string) (*v1alpha1.ReleaseRequest, error) {
	request, err := get(ctx, c.cluster, c.namespace, name, &v1alpha1.ReleaseRequest{})
	if request == nil && err == nil {
		err = fault.ReleaseRequestNotFound.Errorf("there is no ReleaseRequest %s in %s", name, c.namespace)
	}
	return request, err
}

// ReviewOf reads the bodies that a ReleaseRequest names, and fails if any has changed since.
func (c *Client) ReviewOf(ctx context.Context, request *v1alpha1.ReleaseRequest) (*Review, error) {
	proposal := &request.Spec.Proposal
	review, err := c.Propose(ctx, nameIn(proposal.Draft.Normal()), true)
	if err != nil {
		return nil, err
	}
	// What the releaser reads is worked out from the bodies, so a request cannot leave a member out of sight.
	unnamed := func(digest v1alpha1.Digest) bool { return !slices.Contains(proposal.Dependencies, digest) }
	if review.Draft != proposal.Draft || slices.ContainsFunc(review.Dependencies, unnamed) {
		return nil, fault.ReviewedBodyChanged.In(proposal.Draft.Kind).Errorf("the drafts have changed since %s was filed", request.Name)
	}
	return review, nil
}

// Decide answers a ReleaseRequest. After an approval it waits until the release has been asked for.
func (c *Client) Decide(ctx context.Context, name string, decision v1alpha1.Decision) error {
	err := write(ctx, func() error {
		request, err := c.ReleaseRequest(ctx, name)
		if err != nil {
			return err
		}
		request.Spec.Decision = &decision
		return c.cluster.Update(ctx, request)
	})
	if err != nil || decision.Reject {
		return err
	}
	return poll(ctx, func(ctx context.Context) (bool, error) {
		request, err := c.ReleaseRequest(ctx, name)
		if err != nil || request.Status.ObservedGeneration != request.Generation {
			return false, err
		}
		if request.Status.Phase == v1alpha1.RequestOutdated {
			return false, fault.ReviewedBodyChanged.In(request.Spec.Draft.Kind).Errorf("the drafts have changed since %s was filed", name)
		}
		return true, nil
	})
}
