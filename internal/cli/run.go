package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/result"
)

func init() { commands = append(commands, newRunCommand) }

type runFlags struct {
	files      fileFlags
	cluster    clusterFlags
	parameters []string
	attributes map[string]string
	version    int32
	rehearse   bool
	output     string
	quiet      bool
}

func newRunCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "run ID",
		Short: "Run a pipeline, and print its result",
		Long: "Run a pipeline, and print its result. With -f it runs here, from manifests and with your own\n" +
			"credentials. Without, it runs on the cluster, as an Execution.",
		Example: "  dp run demo/hello -f examples/hello\n" +
			"  dp run finance/revenue/monthly_report --param start_date=2026-01-01 --param end_date=2026-01-31 -o csv",
		GroupID: groupPipelines,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			format, err := outputFormat(cmd.OutOrStdout(), flags.output)
			if err != nil {
				return err
			}
			spec := v1alpha1.ExecutionSpec{Pipeline: v1alpha1.Pin{ID: args[0], Version: flags.version}, Rehearse: flags.rehearse}
			if spec.Parameters, err = parseParameters(flags.parameters); err != nil {
				return invalidInput{err}
			}
			if len(flags.files.paths) == 0 && len(flags.attributes) > 0 {
				return invalidInput{errors.New("--attribute is for a run from files: on a cluster, only a key or a sign-in says who the caller is")}
			} else if len(flags.files.paths) == 0 {
				return runOnCluster(cmd, &flags, &spec, format)
			}
			return runFromFiles(cmd, &flags, &spec, format)
		},
	}
	flags.files.register(cmd)
	flags.cluster.register(cmd)
	cmd.ValidArgsFunction = flags.cluster.completeIDs(v1alpha1.FamilyOf(v1alpha1.KindPipeline))
	cmd.Flags().StringArrayVarP(&flags.parameters, "param", "p", nil, "a parameter's value, as `NAME=VALUE`; repeat a name for a list")
	cmd.Flags().StringToStringVar(&flags.attributes, "attribute", nil, "with -f, run as a key that has the attribute `NAME=VALUE`; may be repeated")
	cmd.Flags().Int32Var(&flags.version, "version", 0, "run this `number`, not the draft or the current release")
	cmd.Flags().BoolVar(&flags.rehearse, "rehearse", false, "run everything, but change no datasource")
	cmd.Flags().BoolVarP(&flags.quiet, "quiet", "q", false, "show no progress")
	cmd.Flags().StringVarP(&flags.output, "output", "o", "table", "the result's `format`: "+result.Names)
	return cmd
}

func outputFormat(w io.Writer, name string) (result.Format, error) {
	format, err := result.Named(name)
	if _, _, isTerminal := terminalSize(w); err == nil && format.Binary && isTerminal {
		err = invalidInput{fmt.Errorf("%s is not for a terminal; send it to a file, as in > result.%s", name, name)}
	}
	return format, err
}

func terminalSize(w io.Writer) (width, height int, isTerminal bool) {
	file, isFile := w.(*os.File)
	if !isFile {
		return 0, 0, false
	}
	width, height, err := term.GetSize(int(file.Fd()))
	return width, height, err == nil
}

// parseParameters gives each value as a string, which is exact for every type. A name that is
// repeated makes a list.
func parseParameters(flags []string) (map[string]apiextensionsv1.JSON, error) {
	given := map[string][]string{}
	for _, flag := range flags {
		name, value, paired := strings.Cut(flag, "=")
		if !paired || name == "" {
			return nil, errors.New("--param takes NAME=VALUE, such as start_date=2026-01-01")
		}
		if !utf8.ValidString(value) {
			return nil, fmt.Errorf("--param %s is not UTF-8", name)
		}
		given[name] = append(given[name], value)
	}
	parameters := make(map[string]apiextensionsv1.JSON, len(given))
	for name, values := range given {
		quoted, _ := json.Marshal(values) // They are only text.
		if len(values) == 1 {
			quoted = quoted[1 : len(quoted)-1]
		}
		parameters[name] = apiextensionsv1.JSON{Raw: quoted}
	}
	return parameters, nil
}

// failureOf is nil for a run that succeeded.
func failureOf(outcome *v1alpha1.Outcome) error {
	if outcome.Error == nil {
		return nil
	}
	return fault.Code(outcome.Error.Code).Errorf("%s", outcome.Error.Describe())
}
