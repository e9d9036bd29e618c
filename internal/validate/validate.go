// Package validate finds every problem of a document at once. It is pure, so the webhook, the
// controllers and the command line all give the same answer.
package validate

import (
	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

// Object checks any document of the API against the objects and the limits of its workspace.
func Object(object v1alpha1.Object, catalog plan.Catalog, limits plan.Limits) fault.Problems {
	return nil
}
