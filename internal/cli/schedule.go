package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/schedule"
)

func init() { commands = append(commands, newScheduleCommand) }

func newScheduleCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "schedule", Short: "List a Schedule's runs, run it now, suspend, resume or unblock it", GroupID: groupPipelines}
	says := func(what string) func(*v1alpha1.Schedule) string {
		return func(s *v1alpha1.Schedule) string { return what + " " + s.Name }
	}
	cmd.AddCommand(
		newScheduleRunsCommand(),
		scheduleRequest("run", "Run the latest complete window again, and print its Execution's name", schedule.RunNow, schedule.RunNowName),
		scheduleRequest("suspend", "Stop the ticks", schedule.Suspend, says("suspended")),
		scheduleRequest("resume", "Let the ticks go on", schedule.Resume, says("resumed")),
		scheduleRequest("unblock", "Say that you have looked into a lost run, so that the ticks go on", schedule.Unblock, says("unblocked")),
	)
	return cmd
}

// onSchedule completes a subcommand whose argument is a Schedule.
func onSchedule(cmd *cobra.Command, run func(*cobra.Command, *cluster, *v1alpha1.Schedule) error) *cobra.Command {
	cmd.Args = cobra.ExactArgs(1)
	onCluster(cmd, func(cmd *cobra.Command, cluster *cluster, args []string) error {
		found, err := cluster.schedule(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return run(cmd, cluster, found)
	}).GroupID = ""
	return cmd
}

func (c *cluster) schedule(ctx context.Context, name string) (*v1alpha1.Schedule, error) {
	var found v1alpha1.Schedule
	err := c.Get(ctx, client.ObjectKey{Namespace: c.namespace, Name: v1alpha1.ObjectName(name)}, &found)
	if apierrors.IsNotFound(err) {
		return nil, fault.ScheduleNotFound.Errorf("there is no Schedule %s in %s", name, c.namespace)
	}
	return &found, err
}

func scheduleRequest(verb, short string, request schedule.Request, answer func(*v1alpha1.Schedule) string) *cobra.Command {
	return onSchedule(&cobra.Command{Use: verb + " SCHEDULE", Short: short}, func(cmd *cobra.Command, cluster *cluster, s *v1alpha1.Schedule) error {
		patch := client.MergeFrom(s.DeepCopy())
		if err := request(s); err != nil {
			return err
		}
		if err := cluster.Patch(cmd.Context(), s, patch); err != nil {
			return err
		}
		fmt.Fprintln(cmd.OutOrStdout(), answer(s))
		return nil
	})
}

func newScheduleRunsCommand() *cobra.Command {
	var output listing
	cmd := &cobra.Command{Use: "runs SCHEDULE", Short: "List the latest windows, and what became of each"}
	output.register(cmd)
	return onSchedule(cmd, func(cmd *cobra.Command, _ *cluster, s *v1alpha1.Schedule) error {
		return printListing(cmd.OutOrStdout(), output, s.Status.Runs, windowHeadings, windowRow)
	})
}

const windowHeadings = "FROM\tTO\tSTATE\tEXECUTION\tERROR"

func windowRow(run v1alpha1.WindowRun) []any {
	why := ""
	if run.Error != nil {
		why = run.Error.Describe()
	}
	return []any{run.Start.Time, run.End.Time, run.State, run.Execution, why}
}
