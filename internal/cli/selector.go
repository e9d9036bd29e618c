package cli

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/datapipelines-dev/datapipelines/internal/app"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
	"github.com/datapipelines-dev/datapipelines/internal/remote"
	"github.com/datapipelines-dev/datapipelines/internal/result"
)

// selectPatience is about what listing thousands of pipelines takes.
const selectPatience = 5 * time.Second

// lifecycle is the workspace's client. The API spares it long lists, until that has once failed.
func (c *cluster) lifecycle(cmd *cobra.Command) *lifecycle.Client {
	releases := lifecycle.NewClient(c, c.namespace)
	releases.Selector = func(ctx context.Context, selection lifecycle.Selection) ([]lifecycle.Selected, error) {
		ctx, cancel := context.WithTimeout(ctx, selectPatience)
		defer cancel()
		var answer app.SelectedObjects
		err := c.withAPI(ctx, func(api *remote.Client) error {
			return api.Call(ctx, http.MethodPost, "/objects/select", selection, &answer)
		})
		if err != nil && fault.CodeOf(err) != fault.GraphNodeNotFound && cmd.Context().Err() == nil {
			releases.Selector = nil
			fmt.Fprintln(cmd.ErrOrStderr(), "warning: listing the whole workspace, since the API did not help:", result.Printable(err.Error()))
		}
		return answer.Objects, err
	}
	return releases
}
