package cli

import (
	"fmt"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/app"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
	"github.com/datapipelines-dev/datapipelines/internal/record"
	"github.com/datapipelines-dev/datapipelines/internal/remote"
)

func init() { commands = append(commands, newHistoryCommand, newRevertCommand) }

func (s subject) historyPath(more ...string) []string {
	return append([]string{v1alpha1.FamilyOf(s.Kind).Resource(), v1alpha1.ObjectName(s.ID), "history"}, more...)
}

func newHistoryCommand() *cobra.Command {
	var output listing
	var limit uint
	cmd := &cobra.Command{Use: "history ID", Short: "List the edits of a working copy, newest first", Args: cobra.ExactArgs(1)}
	output.register(cmd)
	cmd.Flags().UintVar(&limit, "limit", 50, "how many to list")
	return onID(cmd, func(cmd *cobra.Command, id subject, _ []string) error {
		return id.cluster.withAPI(cmd.Context(), func(api *remote.Client) error {
			edits, err := fetchList[record.Edit](cmd.Context(), api, map[string]string{}, int(limit), id.historyPath()...)
			if err != nil {
				return err
			}
			return printAnswers(cmd.OutOrStdout(), output, edits, "AT\tHASH\tBY\tTHROUGH", func(edit record.Edit) []any {
				return []any{edit.Time, edit.Hash[:shortHash], edit.Actor, edit.Surface}
			})
		})
	})
}

func newRevertCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "revert ID HASH", Short: "Make an edit out of dp history the draft again", Args: cobra.ExactArgs(2)}
	return onID(cmd, func(cmd *cobra.Command, id subject, args []string) error {
		var replaced string
		present, err := id.WorkingCopy(cmd.Context(), id.Name)
		if err != nil {
			return err
		}
		if present != nil {
			replaced = lifecycle.StandingOf(present).Hash
		}
		earlier := v1alpha1.FamilyOf(id.Kind).NewWorkingCopy()
		edit := app.EditedBody{Definition: earlier.Definition()}
		err = id.cluster.withAPI(cmd.Context(), func(api *remote.Client) error {
			return api.Call(cmd.Context(), http.MethodGet, remote.Path(nil, id.historyPath(args[0])...), nil, &edit)
		})
		if err != nil {
			return err
		}
		if err := id.Save(cmd.Context(), id.Name, earlier, replaced); err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "%s is now %.*s\n", id.Name, shortHash, edit.Hash)
		return nil
	})
}
