package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
	"github.com/datapipelines-dev/datapipelines/internal/result"
)

func init() { commands = append(commands, newReleaseCommand) }

func newReleaseCommand() *cobra.Command {
	var withDependencies bool
	var reason string
	var agreed consent
	cmd := &cobra.Command{
		Use:     "release ID",
		Short:   "Show what a draft would put live, ask, and release exactly that",
		Example: "  dp release finance/revenue/monthly_report --with-dependencies",
		Args:    cobra.ExactArgs(1),
	}
	cmd.Flags().BoolVar(&withDependencies, "with-dependencies", false, "also release the drafts that it pins, all or none")
	registerReason(cmd, &reason)
	agreed.register(cmd)
	return onID(cmd, func(cmd *cobra.Command, id subject, _ []string) error {
		review, err := id.Propose(cmd.Context(), id.Name, withDependencies)
		if err != nil {
			return err
		}
		if err := confirmRelease(cmd, id.Client, review, agreed); err != nil {
			return err
		}
		if err := id.Release(cmd.Context(), review, reason); err != nil {
			return err
		}
		return followRelease(cmd, id.Client, review)
	})
}

func registerReason(cmd *cobra.Command, reason *string) {
	cmd.Flags().StringVar(reason, "reason", "", "release even if checks fail, for this audited `reason` of ten characters or more")
}

func confirmRelease(cmd *cobra.Command, releases *lifecycle.Client, review *lifecycle.Review, agreed consent) error {
	if err := printChanges(cmd, releases, review.Changes); err != nil {
		return err
	}
	return agreed.ask(cmd, fmt.Sprintf("Release %s?", count(len(review.Changes), "version")))
}

// followRelease reports a requested release until it is committed or stalls. Leaving early does not withdraw it.
func followRelease(cmd *cobra.Command, releases *lifecycle.Client, review *lifecycle.Review) error {
	version, err := releases.AwaitRelease(cmd.Context(), review.Draft, func(waiting string) {
		fmt.Fprintln(cmd.ErrOrStderr(), result.Printable(waiting))
	})
	if cmd.Context().Err() != nil {
		return fmt.Errorf("the release of %s is still asked for; delete its version to withdraw it", review.Draft.Ref)
	}
	if version != nil {
		printChecks(cmd, version.Observed().Checks)
	}
	if err != nil {
		return err
	}
	for _, change := range review.Changes {
		fmt.Fprintln(cmd.OutOrStdout(), "released", lifecycle.StandingOf(change.Draft).Ref)
	}
	return nil
}

func printChecks(cmd *cobra.Command, checks []v1alpha1.CheckResult) {
	for _, check := range checks {
		line := fmt.Sprintf("check %s: %s", check.ID, check.Verdict)
		if check.Observed != "" {
			line += ", observed " + check.Observed
		}
		fmt.Fprintln(cmd.OutOrStdout(), result.Printable(line))
	}
}
