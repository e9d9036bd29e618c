package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

func init() {
	commands = append(commands,
		actionCommand(v1alpha1.ActionDiscard, "Retire a release that nothing pins", "discarded"),
		actionCommand(v1alpha1.ActionRestore, "Bring a discarded release back", "restored"),
		actionCommand(v1alpha1.ActionSwitch, "Make a release the current one", "switched to"),
	)
}

func actionCommand(action v1alpha1.ActionType, short, done string) func() *cobra.Command {
	return func() *cobra.Command {
		cmd := &cobra.Command{Use: string(action) + " ID VERSION", Short: short, Args: cobra.ExactArgs(2)}
		return onID(cmd, func(cmd *cobra.Command, id subject, args []string) error {
			number, err := versionNumber(args[0])
			if err != nil {
				return err
			}
			if err := id.Act(cmd.Context(), id.At(number), action); err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), done, id.At(number))
			return nil
		})
	}
}
