package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/result"
)

func init() { commands = append(commands, newRequestCommand, newApproveCommand, newRejectCommand) }

func newRequestCommand() *cobra.Command {
	var note string
	cmd := &cobra.Command{
		Use:     "request ID --note TEXT",
		Short:   "Ask a releaser to release a draft, and the drafts that it pins",
		Example: "  dp request finance/revenue/monthly_report --note 'Leaves refunds out'",
		Args:    cobra.ExactArgs(1),
	}
	cmd.Flags().StringVar(&note, "note", "", "the `text` that tells the releaser what changed, and why")
	cobra.CheckErr(cmd.MarkFlagRequired("note"))
	return onID(cmd, func(cmd *cobra.Command, id subject, _ []string) error {
		review, err := id.Propose(cmd.Context(), id.Name, true)
		if err != nil {
			return err
		}
		request, err := id.Request(cmd.Context(), review, note)
		if err != nil {
			return err
		}
		fmt.Fprintln(cmd.OutOrStdout(), request.Name)
		fmt.Fprintf(cmd.ErrOrStderr(), "A releaser answers with dp approve or dp reject; kubectl get releaserequests shows the answer.\n")
		return nil
	})
}

func newApproveCommand() *cobra.Command {
	var decision v1alpha1.Decision
	var agreed consent
	cmd := &cobra.Command{Use: "approve REQUEST", Short: "Show what a ReleaseRequest would put live, ask, and release exactly that", Args: cobra.ExactArgs(1)}
	cmd.Flags().StringVar(&decision.Comment, "comment", "", "a `text` for the author")
	registerReason(cmd, &decision.Reason)
	agreed.register(cmd)
	return onCluster(cmd, func(cmd *cobra.Command, cluster *cluster, args []string) error {
		releases := cluster.lifecycle(cmd)
		request, err := releases.ReleaseRequest(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		review, err := releases.ReviewOf(cmd.Context(), request)
		if err != nil {
			return err
		}
		fmt.Fprintln(cmd.OutOrStdout(), result.Printable(v1alpha1.RequestedBy.Of(request).User+" asks: "+request.Spec.Note))
		if err := confirmRelease(cmd, releases, review, agreed); err != nil {
			return err
		}
		decision.Approve = request.Spec.Hash()
		if err := releases.Decide(cmd.Context(), request.Name, decision); err != nil {
			return err
		}
		return followRelease(cmd, releases, review)
	})
}

func newRejectCommand() *cobra.Command {
	decision := v1alpha1.Decision{Reject: true}
	cmd := &cobra.Command{Use: "reject REQUEST --comment TEXT", Short: "Turn a ReleaseRequest down", Args: cobra.ExactArgs(1)}
	cmd.Flags().StringVar(&decision.Comment, "comment", "", "the `text` that tells the author why")
	cobra.CheckErr(cmd.MarkFlagRequired("comment"))
	return onCluster(cmd, func(cmd *cobra.Command, cluster *cluster, args []string) error {
		if err := cluster.lifecycle(cmd).Decide(cmd.Context(), args[0], decision); err != nil {
			return err
		}
		fmt.Fprintln(cmd.OutOrStdout(), "rejected", args[0])
		return nil
	})
}
