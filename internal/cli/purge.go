package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
)

func init() { commands = append(commands, newPurgeCommand) }

func newPurgeCommand() *cobra.Command {
	var agreed consent
	cmd := &cobra.Command{Use: "purge ID", Short: "Drop a draft, and go back to the current release", Args: cobra.ExactArgs(1)}
	agreed.register(cmd)
	return onID(cmd, func(cmd *cobra.Command, id subject, _ []string) error {
		changes, err := id.Compare(cmd.Context(), id.Name)
		if err != nil {
			return err
		}
		change := changes[len(changes)-1]
		draft := lifecycle.StandingOf(change.Draft)
		if err := printChange(cmd.OutOrStdout(), change); err != nil {
			return err
		}
		if err := agreed.ask(cmd, "Drop this draft?"); err != nil {
			return err
		}
		if err := id.Purge(cmd.Context(), id.Name, draft.Hash); err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "purged the draft of %s; to bring it back:\n  dp revert %s %.*s --kind %s\n", id.Name, id.ID, shortHash, draft.Hash, id.Kind)
		return nil
	})
}
