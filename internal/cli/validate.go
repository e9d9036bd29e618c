package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/datapipelines-dev/datapipelines/internal/manifest"
)

func init() { commands = append(commands, newValidateCommand) }

func newValidateCommand() *cobra.Command {
	var files fileFlags
	var output string
	cmd := &cobra.Command{
		Use:     "validate -f PATH...",
		Short:   "Find every problem in manifests, with its file and line, and run the scripts' tests",
		Example: "  dp validate -f pipelines/\n  dp validate -f report.yaml --datasource pg-prod=postgres:// -o json",
		GroupID: groupPipelines,
		RunE: func(cmd *cobra.Command, more []string) error {
			if output != "text" && output != "json" {
				return invalidInput{fmt.Errorf("%q is not a format; use text or json", output)}
			}
			// A shell turns -f *.yaml into one value of the flag and further arguments.
			files.paths = append(files.paths, more...)
			set, urls, err := files.read(cmd.InOrStdin())
			if err != nil {
				return err
			}
			problems := set.Validate(urls)
			if len(problems)+len(set.Documents) == 0 {
				return invalidInput{errors.New("the files hold no Datapipelines document")}
			}
			if len(problems) == 0 {
				problems = set.TestScripts(cmd.Context())
			}
			return printVerdict(cmd, output, len(set.Documents), problems)
		},
	}
	files.register(cmd)
	cmd.Flags().StringVarP(&output, "output", "o", "text", "the `format`: text or json")
	cobra.CheckErr(cmd.MarkFlagRequired("filename"))
	return cmd
}

func printVerdict(cmd *cobra.Command, output string, documents int, problems []manifest.Problem) error {
	listing := cmd.ErrOrStderr()
	if output == "json" {
		listing = io.Discard
		verdict := map[string]any{"valid": len(problems) == 0, "documents": documents, "problems": append([]manifest.Problem{}, problems...)}
		if err := printJSON(cmd.OutOrStdout(), verdict); err != nil {
			return err
		}
	} else if len(problems) == 0 {
		fmt.Fprintf(cmd.OutOrStdout(), "%s, no problems\n", count(documents, "document"))
	}
	if len(problems) > 0 {
		return refuse(listing, problems)
	}
	return nil
}

func printJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
