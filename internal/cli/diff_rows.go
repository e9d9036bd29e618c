package cli

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
	"github.com/datapipelines-dev/datapipelines/internal/remote"
	"github.com/datapipelines-dev/datapipelines/internal/result"
)

// rowDiff is the half of dp diff that compares results.
type rowDiff struct {
	parameters []string
	shown      uint16
}

func (d *rowDiff) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVarP(&d.parameters, "param", "p", nil, "a value for both rehearsals, as `NAME=VALUE`")
	cmd.Flags().Uint16Var(&d.shown, "rows", 20, "how many differing rows of each side to show; 0 compares none")
}

func (d *rowDiff) print(cmd *cobra.Command, cluster *cluster, change lifecycle.Change) error {
	draft, isPipeline := change.Draft.Definition().(*v1alpha1.PipelineDefinition)
	if !isPipeline || change.Current == nil || d.shown == 0 {
		return nil
	}
	release := change.Current.Definition().(*v1alpha1.PipelineDefinition)
	if !draft.ReturnsRows() && !release.ReturnsRows() {
		return nil
	}
	given, err := parseParameters(d.parameters)
	if err != nil {
		return invalidInput{err}
	}
	var before, after spool
	defer before.close()
	defer after.close()
	err = cluster.withAPI(cmd.Context(), func(api *remote.Client) error {
		rehearse := func(pin v1alpha1.Pin, own, other *v1alpha1.PipelineDefinition, into *spool) error {
			spec := &v1alpha1.ExecutionSpec{Pipeline: pin, Parameters: without(given, own, other), Rehearse: true}
			if err := execute(cmd, api, spec, true, into); err != nil {
				return fmt.Errorf("rehearsing version %d: %w", pin.Version, err)
			}
			return nil
		}
		if err := rehearse(change.Current.Request().Pin, release, draft, &before); err != nil {
			return err
		}
		return rehearse(lifecycle.StandingOf(change.Draft).Pin, draft, release, &after)
	})
	if fault.CodeOf(err) == fault.Forbidden {
		fmt.Fprintln(cmd.ErrOrStderr(), "The rows are not compared: that takes the right to rehearse.")
		return nil
	} else if err != nil {
		return err
	}
	difference, err := result.Compare(before.open, after.open, int(d.shown))
	if err != nil {
		return err
	}
	return printDifference(cmd.OutOrStdout(), difference)
}

// without leaves out the values that only the other body declares. A misspelled one stays, and is refused.
func without(given map[string]apiextensionsv1.JSON, own, other *v1alpha1.PipelineDefinition) map[string]apiextensionsv1.JSON {
	kept := maps.Clone(given)
	for name := range other.Parameters {
		if _, declared := own.Parameters[name]; !declared {
			delete(kept, name)
		}
	}
	return kept
}

func printDifference(w io.Writer, d *result.Difference) error {
	fmt.Fprintln(w)
	for i, column := range slices.Concat(d.Lost, d.Gained) {
		side := "draft"
		if i < len(d.Lost) {
			side = "release"
		}
		fmt.Fprintf(w, "Column only in the %s: %s %s\n", side, result.Printable(column.Name), column.TypeName())
	}
	fmt.Fprintf(w, "Rows: %d the same, %d only in the release (-), %d only in the draft (+)\n", d.Same, d.Removed, d.Added)
	if d.Removed+d.Added == 0 {
		return nil
	}
	table, err := result.Named("table")
	if err != nil {
		return err
	}
	return table.Write(w, d.Sample)
}
