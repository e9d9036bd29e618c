package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/result"
	"github.com/datapipelines-dev/datapipelines/internal/sample"
)

func init() { commands = append(commands, newSampleCommand) }

func newSampleCommand() *cobra.Command {
	var flags projectFlags
	var limit int
	var output string
	cmd := &cobra.Command{
		Use:   "sample MODEL",
		Short: "Print a few rows of a dbt model, made from seeds and sample files",
		Long: "Print a few rows of a model of a dbt project, by default the one in this folder. They are made in a\n" +
			"private DuckDB, from the seeds and from files such as sample_data/SOURCE.TABLE.csv.",
		Example: "  dp sample customers --project examples/dbt",
		GroupID: groupExplain,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			format, err := outputFormat(cmd.OutOrStdout(), output)
			if err != nil {
				return err
			}
			if limit < 1 || limit > sample.MaxRows {
				return invalidInput{fmt.Errorf("--limit is between 1 and %d", sample.MaxRows)}
			}
			built, err := flags.folder().Sample(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			defer built.Close()
			for _, warning := range built.Warnings {
				fmt.Fprintln(cmd.ErrOrStderr(), "warning:", result.Printable(warning))
			}
			if built.Count > int64(limit) {
				fmt.Fprintf(cmd.ErrOrStderr(), "The first %d of %s:\n", limit, result.CountRows(built.Count))
			}
			return format.Write(cmd.OutOrStdout(), func() (datatype.Rows, error) { return built.First(cmd.Context(), limit) })
		},
	}
	flags.registerDBT(cmd)
	cmd.Flags().IntVar(&limit, "limit", sample.DefaultRows, "how many `rows` to print")
	cmd.Flags().StringVarP(&output, "output", "o", "table", "the rows' `format`: "+result.Names)
	return cmd
}
