package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/result"
)

const backfillPoll = 250 * time.Millisecond

func init() { commands = append(commands, newBackfillCommand) }

type backfillFlags struct {
	spec                   v1alpha1.BackfillSpec
	parameters             []string
	detach, attach, cancel bool
}

func newBackfillCommand() *cobra.Command {
	var f backfillFlags
	cmd := &cobra.Command{
		Use:   "backfill SCHEDULE --from TIME --to TIME",
		Short: "Run a released pipeline for each window of a past range of time",
		Long:  "Run a released pipeline for each window of a past range of time. The cluster does the work, so it goes on if this command ends.",
		Example: `  dp backfill orders-nightly --from 2026-01-01 --to 2026-04-01 --parallel 4
  dp backfill orders-nightly --from 2026-01-01 --to 2026-04-01 --only-failed
  dp backfill sales/daily_totals --cron @daily --from 2026-01-01 --to 2026-02-01
  dp backfill --attach orders-nightly-x7k2p`,
		Args: cobra.ExactArgs(1),
	}
	flags := cmd.Flags()
	flags.StringVar(&f.spec.From, "from", "", "the earliest `time` at which a window starts, such as 2026-01-01")
	flags.StringVar(&f.spec.To, "to", "", "the `time` before which the last window starts")
	flags.Int32Var(&f.spec.Parallel, "parallel", 1, "how many `windows` run at once")
	flags.BoolVar(&f.spec.OnlyFailed, "only-failed", false, "run only the windows whose latest run failed or was aborted")
	flags.StringVar(&f.spec.Cron, "cron", "", "the ticks, as a cron `expression`; the argument is then a pipeline's id")
	flags.StringVar(&f.spec.TimeZone, "time-zone", "", "the `zone` of the ticks and the times")
	flags.Int32Var(&f.spec.Pipeline.Version, "version", 0, "the `number` of the release to run")
	flags.StringArrayVar(&f.parameters, "param", nil, "a parameter, as `NAME=VALUE`, over the Schedule's")
	flags.BoolVar(&f.detach, "detach", false, "print the Backfill's name, and do not wait")
	flags.BoolVar(&f.attach, "attach", false, "show the progress of the Backfill that the argument names")
	flags.BoolVar(&f.cancel, "cancel", false, "stop the Backfill that the argument names")
	cmd.MarkFlagsRequiredTogether("from", "to")
	cmd.MarkFlagsOneRequired("from", "attach", "cancel")
	cmd.MarkFlagsMutuallyExclusive("from", "attach", "cancel")
	onCluster(cmd, f.run).GroupID = groupPipelines
	return cmd
}

func (f *backfillFlags) run(cmd *cobra.Command, cluster *cluster, args []string) error {
	ctx, backfill := cmd.Context(), &v1alpha1.Backfill{}
	backfill.Namespace = cluster.namespace
	switch {
	case f.cancel:
		backfill.Name = args[0]
		return cluster.Patch(ctx, backfill, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"cancel":true}}`)))
	case f.attach:
		backfill.Name = args[0]
	default:
		if err := f.describe(ctx, cluster, args[0], backfill); err != nil {
			return err
		}
		if err := cluster.Create(ctx, backfill); err != nil {
			return err
		}
		fmt.Fprintln(cmd.OutOrStdout(), backfill.Name)
	}
	if f.detach {
		return nil
	}
	return followBackfill(ctx, cmd.ErrOrStderr(), cluster, backfill)
}

// describe fills a Backfill in from the flags, and from the Schedule unless they have a cron of their own.
func (f *backfillFlags) describe(ctx context.Context, cluster *cluster, subject string, backfill *v1alpha1.Backfill) error {
	given, err := parseParameters(f.parameters)
	if err != nil {
		return invalidInput{err}
	}
	backfill.GenerateName, backfill.Spec = v1alpha1.ObjectName(subject)+"-", f.spec
	spec, base := &backfill.Spec, &v1alpha1.Recurrence{Pipeline: v1alpha1.Pin{ID: subject}, Cron: f.spec.Cron}
	if f.spec.Cron == "" {
		found, err := cluster.schedule(ctx, subject)
		if err != nil {
			return fmt.Errorf("%w; for a pipeline that has none, give --cron", err)
		}
		base = found.Recurrence()
	}
	spec.Pipeline = v1alpha1.Pin{ID: base.Pipeline.ID, Version: cmp.Or(spec.Pipeline.Version, base.Pipeline.Version)}
	spec.Cron, spec.TimeZone, spec.Parameters = base.Cron, cmp.Or(spec.TimeZone, base.TimeZone), given
	for name, value := range base.Parameters {
		if _, overridden := given[name]; !overridden {
			spec.Parameters[name] = value
		}
	}
	return nil
}

// followBackfill prints a line for each change, and fails unless every window succeeds.
func followBackfill(ctx context.Context, w io.Writer, cluster *cluster, backfill *v1alpha1.Backfill) error {
	key, shown := client.ObjectKeyFromObject(backfill), ""
	err := wait.PollUntilContextCancel(ctx, backfillPoll, true, func(ctx context.Context) (bool, error) {
		backfill.Status = v1alpha1.BackfillStatus{}
		// Once it has answered, a cluster that does not is waited for.
		switch err := cluster.Get(ctx, key, backfill); {
		case apierrors.IsNotFound(err):
			return false, fault.BackfillNotFound.Errorf("there is no Backfill %s in %s", key.Name, key.Namespace)
		case err != nil && (shown == "" || apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err)):
			return false, err
		}
		if ready := meta.FindStatusCondition(backfill.Status.Conditions, v1alpha1.ConditionReady); ready != nil && ready.Message != shown {
			shown = ready.Message
			fmt.Fprintln(w, result.Printable(shown))
		}
		return backfill.Status.Phase.Finished(), nil
	})
	switch {
	case errors.Is(err, context.Canceled):
		return fmt.Errorf("the backfill goes on: follow it with dp backfill --attach %[1]s, or stop it with dp backfill --cancel %[1]s", key.Name)
	case err != nil || backfill.Status.Phase == v1alpha1.PhaseSucceeded:
		return err
	case backfill.Status.Failed == 0:
		return fault.BackfillIncomplete.Errorf("%s", shown)
	}
	if err := printListing(w, listing{"table"}, backfill.Status.Runs, windowHeadings, windowRow); err != nil {
		return err
	}
	return fault.BackfillIncomplete.Errorf("%d of %d windows did not succeed; --only-failed runs those again", backfill.Status.Failed, backfill.Status.Windows)
}
