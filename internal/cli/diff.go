package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
	"github.com/datapipelines-dev/datapipelines/internal/manifest"
	"github.com/datapipelines-dev/datapipelines/internal/result"
)

func init() { commands = append(commands, newDiffCommand) }

func newDiffCommand() *cobra.Command {
	var rows rowDiff
	cmd := &cobra.Command{
		Use:   "diff ID",
		Short: "Show how a draft differs from its release, in its text, its meaning and its rows",
		Long: "Show how a draft, and the drafts that it pins, differ from their releases. For a pipeline that\n" +
			"returns rows, then rehearse both the draft and the release, and show the rows that differ.",
		Example: "  dp diff finance/revenue/monthly_report -p start_date=2026-01-01 -p end_date=2026-01-31",
		Args:    cobra.ExactArgs(1),
	}
	rows.register(cmd)
	return onID(cmd, func(cmd *cobra.Command, id subject, _ []string) error {
		changes, err := id.Compare(cmd.Context(), id.Name)
		if err != nil {
			return err
		}
		if err := printChanges(cmd, id.Client, changes); err != nil {
			return err
		}
		return rows.print(cmd, id.cluster, changes[len(changes)-1])
	})
}

// printChanges writes how the text of each draft differs, and then what they mean together.
func printChanges(cmd *cobra.Command, releases *lifecycle.Client, changes []lifecycle.Change) error {
	for _, change := range changes {
		if err := printChange(cmd.OutOrStdout(), change); err != nil {
			return err
		}
	}
	meaning, err := releases.Meaning(cmd.Context(), changes)
	if apierrors.IsForbidden(err) {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning: what this means cannot be told without reading the whole workspace:", err)
		return nil
	}
	if err == nil {
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "\nWhat this means: %s\n", meaning.Text())
	}
	return err
}

// printChange writes a unified diff from the current release to the draft.
func printChange(w io.Writer, change lifecycle.Change) error {
	draft, editor := lifecycle.StandingOf(change.Draft), v1alpha1.EditedBy.Of(change.Draft)
	from, before := "nothing released", []v1alpha1.Definition{}
	if change.Current != nil {
		from, before = v1alpha1.RefOf(change.Current).String(), append(before, change.Current.Definition())
	}
	old, err := manifest.Encode(before...)
	if err != nil {
		return err
	}
	updated, err := manifest.Encode(change.Draft.Definition())
	if err != nil {
		return err
	}
	to := fmt.Sprintf("%s (%.*s, by %s through %s)", draft.Ref, shortHash, draft.Hash, result.Printable(editor.User), editor.Surface)
	// Encode escapes whatever a terminal would act on or hide, so a draft cannot cover part of itself up.
	_, err = fmt.Fprintln(w, strings.TrimSuffix(udiff.Unified(from, to, string(old), string(updated)), "\n"))
	return err
}
