package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/app"
	"github.com/datapipelines-dev/datapipelines/internal/remote"
	"github.com/datapipelines-dev/datapipelines/internal/result"
	"github.com/datapipelines-dev/datapipelines/internal/wire"
)

func init() {
	commands = append(commands, newExecutionsCommand, newLogsCommand, newResultCommand, newCancelCommand)
}

func newExecutionsCommand() *cobra.Command {
	var flags clusterFlags
	var output listing
	var phase, by, kind string
	var limit uint
	cmd := &cobra.Command{
		Use: "executions [ID]", Short: "List runs, newest first, also those whose Executions were pruned",
		GroupID: groupPipelines, Args: cobra.MaximumNArgs(1), ValidArgsFunction: flags.completeIDs(v1alpha1.FamilyOf(v1alpha1.KindPipeline)),
	}
	output.register(cmd)
	cmd.Flags().StringVar(&phase, "phase", "", "only those in this `phase`, such as FAILED")
	cmd.Flags().StringVar(&by, "by", "", "only this `user`'s")
	cmd.Flags().StringVar(&kind, "kind", "", "execution (the default), child, checks or probe")
	cmd.Flags().UintVar(&limit, "limit", 20, "how many to list")
	return flags.onAPI(cmd, func(cmd *cobra.Command, api *remote.Client, args []string) error {
		query := map[string]string{"pipeline_id": strings.Join(args, ""), "phase": strings.ToUpper(phase), "requested_by": by, "kind": kind}
		runs, err := fetchList[app.Execution](cmd.Context(), api, query, int(limit), "executions")
		if err != nil {
			return err
		}
		return printAnswers(cmd.OutOrStdout(), output, runs, "NAME\tPIPELINE\tVERSION\tPHASE\tROWS\tTOOK\tBY\tAT", executionRow)
	})
}

func executionRow(run app.Execution) []any {
	var version, rows, took string
	// A run that ended before its pipeline was resolved has no version.
	if run.Pipeline.Version != 0 {
		version = strconv.Itoa(int(run.Pipeline.Version))
	}
	if run.Draft {
		version += " (draft)"
	}
	if run.Result != nil {
		rows = strconv.FormatInt(run.Result.Rows, 10)
	}
	if run.StartedAt != nil && run.FinishedAt != nil {
		took = roughly(run.FinishedAt.Sub(run.StartedAt.Time))
	}
	return []any{cmp.Or(run.Name, string(run.ID)), run.Pipeline.ID, version, run.Phase, rows, took, run.RequestedBy, run.CreatedAt}
}

// fetchList reads pages until it has so many items, or all.
func fetchList[T any](ctx context.Context, api *remote.Client, query map[string]string, most int, path ...string) (items []T, err error) {
	for more := true; more && len(items) < most; {
		query["offset"], query["limit"] = strconv.Itoa(len(items)), strconv.Itoa(min(most-len(items), app.MaxLimit))
		var page app.List[T]
		if err := api.Call(ctx, http.MethodGet, remote.Path(query, path...), nil, &page); err != nil {
			return nil, err
		}
		items, more = append(items, page.Items...), page.HasMore
	}
	return items, nil
}

// printAnswers is printListing for what came from the API, whose JSON keeps the API's names.
func printAnswers[T any](w io.Writer, l listing, items []T, headings string, row func(T) []any) error {
	if l.format == "json" {
		return printAnswer(w, items)
	}
	return printListing(w, l, items, headings, row)
}

func printAnswer(w io.Writer, answer any) error {
	return printJSON(w, json.RawMessage(wire.Marshal(answer)))
}

// onRun completes a command whose argument is a run.
func onRun(cmd *cobra.Command, run func(cmd *cobra.Command, api *remote.Client, run string) error) *cobra.Command {
	var flags clusterFlags
	cmd.GroupID, cmd.Args, cmd.ValidArgsFunction = groupPipelines, cobra.ExactArgs(1), flags.completeRuns
	return flags.onAPI(cmd, func(cmd *cobra.Command, api *remote.Client, args []string) error {
		// kubectl prints a name after its kind and a slash.
		return run(cmd, api, args[0][strings.LastIndex(args[0], "/")+1:])
	})
}

func newLogsCommand() *cobra.Command {
	var output listing
	cmd := &cobra.Command{Use: "logs RUN", Short: "Print a run's events, and follow them until it ends"}
	output.register(cmd)
	return onRun(cmd, func(cmd *cobra.Command, api *remote.Client, run string) error {
		_, err := api.Follow(cmd.Context(), run, func(event app.RunEvent) {
			if output.format == "json" {
				fmt.Fprintf(cmd.OutOrStdout(), "%s\n", wire.Marshal(event))
			} else {
				fmt.Fprintln(cmd.OutOrStdout(), result.Printable(eventLine(event)))
			}
		})
		return err
	})
}

func eventLine(event app.RunEvent) string {
	var what string
	var failure *v1alpha1.Failure
	switch node, outcome := event.Node, event.Outcome; {
	case node != nil && (node.Phase.Finished() || node.Rows > 0):
		what, failure = describeNode(node, time.Duration(node.DurationMs)*time.Millisecond), node.Error
	case node != nil:
		what = node.ID
	case outcome != nil:
		what, failure = string(outcome.Phase), outcome.Error
	default:
		what = fmt.Sprintf("%s v%d", event.Pipeline.ID, event.Pipeline.Version)
	}
	if failure != nil {
		what += fmt.Sprintf("  %s (%s)", failure.Message, failure.Code)
	}
	return fmt.Sprintf("%s  %-18s  %s", event.Time.UTC().Format("2006-01-02T15:04:05.000Z"), event.Type, what)
}

func newResultCommand() *cobra.Command {
	var output string
	var offset, limit uint64
	cmd := &cobra.Command{Use: "result RUN", Short: "Print the rows that a run returned", Example: "  dp result run-x7k2p -o parquet > revenue.parquet"}
	cmd.Flags().StringVarP(&output, "output", "o", "table", "the result's `format`: "+result.Names)
	cmd.Flags().Uint64Var(&offset, "offset", 0, "how many rows to pass over")
	cmd.Flags().Uint64Var(&limit, "limit", 0, "how many rows to print (default all)")
	return onRun(cmd, func(cmd *cobra.Command, api *remote.Client, run string) error {
		format, err := outputFormat(cmd.OutOrStdout(), output)
		if err != nil {
			return err
		}
		var rows spool
		defer rows.close()
		if err := rows.fetch(cmd.Context(), api, run, offset, limit); err != nil {
			return err
		}
		return format.Write(cmd.OutOrStdout(), rows.open)
	})
}

func newCancelCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "cancel RUN", Short: "Stop a run, and wait until it has ended"}
	return onRun(cmd, func(cmd *cobra.Command, api *remote.Client, run string) error {
		if err := cancelRun(cmd.Context(), api, run); err != nil {
			return err
		}
		outcome, err := api.Follow(cmd.Context(), run, func(app.RunEvent) {})
		if err == nil {
			fmt.Fprintln(cmd.OutOrStdout(), run, "is", outcome.Phase)
		}
		return err
	})
}
