package app

import (
	"context"

	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
)

func init() {
	define(Operation{
		Name: "objects_select", Route: "POST /objects/select", Permission: readPipelines, Reach: People,
		Summary: "Give the Kubernetes objects that bear on an id's versions, on a release's Endpoints, on some drafts or on some nodes. In a large workspace, dp asks this in place of listing it.",
	}, (*Call).selectObjects)
}

// SelectedObjects answer a lifecycle.Selection.
type SelectedObjects struct {
	Objects []lifecycle.Selected `json:"objects"`
}

func (c *Call) selectObjects(ctx context.Context, in *lifecycle.Selection) (answer SelectedObjects, err error) {
	if err = c.requireHoldings(ctx); err == nil {
		answer.Objects, err = c.lifecycle().Select(ctx, *in)
	}
	return answer, err
}
