package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/app"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/remote"
	"github.com/datapipelines-dev/datapipelines/internal/result"
)

// runOnCluster makes an Execution, and follows it to its result.
func runOnCluster(cmd *cobra.Command, flags *runFlags, spec *v1alpha1.ExecutionSpec, format result.Format) error {
	if len(flags.files.datasources) > 0 {
		return invalidInput{errors.New("--datasource goes with -f; on a cluster the Datasources say where to connect")}
	}
	cluster, err := flags.cluster.connect(cmd)
	if err != nil {
		return err
	}
	return cluster.withAPI(cmd.Context(), func(api *remote.Client) error {
		var rows spool
		defer rows.close()
		if err := execute(cmd, api, spec, flags.quiet, &rows); err != nil {
			return err
		}
		return format.Write(cmd.OutOrStdout(), rows.open)
	})
}

// execute shows a run's progress, and fetches its result if it has one.
func execute(cmd *cobra.Command, api *remote.Client, spec *v1alpha1.ExecutionSpec, quiet bool, into *spool) error {
	// An interrupt cancels the run, which is then followed to its end. A second one ends dp.
	ctx := context.WithoutCancel(cmd.Context())
	name := v1alpha1.ObjectName(spec.Pipeline.ID)
	request := app.RunRequest{ID: name, Version: spec.Pipeline.Version, Parameters: spec.Parameters, Rehearse: spec.Rehearse}
	var run app.Execution
	if err := api.Call(ctx, http.MethodPost, remote.Path(nil, "pipelines", name, "executions"), request, &run); err != nil {
		return err
	}
	if !quiet {
		fmt.Fprintln(cmd.ErrOrStderr(), "Execution", run.Name)
	}
	// If cancelling fails, the run shows that by going on.
	defer context.AfterFunc(cmd.Context(), func() { _ = cancelRun(ctx, api, string(run.ID)) })()
	display := newProgress(cmd.ErrOrStderr(), quiet)
	outcome, err := api.Follow(ctx, string(run.ID), func(event app.RunEvent) { display.observe(event.Event) })
	display.close()
	switch {
	case err != nil:
		return fmt.Errorf("%w; the run may still be going: see dp logs %s", err, run.Name)
	case outcome.Result == nil:
		return failureOf(outcome)
	default:
		return into.fetch(cmd.Context(), api, string(run.ID), 0, 0)
	}
}

func cancelRun(ctx context.Context, api *remote.Client, run string) error {
	return api.Call(ctx, http.MethodDelete, remote.Path(nil, "executions", run), nil, &app.Execution{})
}

// fetch downloads all the rows before any is printed, so a download that breaks prints none.
func (s *spool) fetch(ctx context.Context, api *remote.Client, run string, offset, limit uint64) error {
	query := map[string]string{"format": app.FormatBatches, "offset": fmt.Sprint(offset), "limit": fmt.Sprint(limit)}
	body, err := api.Download(ctx, remote.Path(query, "executions", run, "result"))
	if err != nil {
		return err
	}
	defer body.Close()
	rows, err := datatype.NewDecoder(bufio.NewReader(body))
	if err == nil {
		err = s.fill(rows)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fault.ClusterUnavailable.Errorf("the result did not arrive whole: try dp result %s", run)
	}
	return err
}
