package cli

import (
	"github.com/spf13/cobra"

	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
)

func init() { commands = append(commands, newVersionsCommand) }

func newVersionsCommand() *cobra.Command {
	var output listing
	cmd := &cobra.Command{Use: "versions ID", Short: "List an id's releases, requests and draft", Args: cobra.ExactArgs(1)}
	output.register(cmd)
	return onID(cmd, func(cmd *cobra.Command, id subject, _ []string) error {
		summaries, err := id.Summaries(cmd.Context(), id.Name)
		if err != nil {
			return err
		}
		return printListing(cmd.OutOrStdout(), output, summaries, "VERSION\tSTATE\tHASH\tBY\tTHROUGH\tAT\tNOTE", func(s lifecycle.Summary) []any {
			state := string(s.State)
			if s.Current {
				state += " (current)"
			}
			return []any{s.Version, state, s.Hash[:shortHash], s.By.User, s.By.Surface, s.By.Time.Time, s.Note}
		})
	})
}
