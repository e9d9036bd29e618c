package cli

import (
	"github.com/spf13/cobra"

	"github.com/datapipelines-dev/datapipelines/internal/manifest"
)

func init() { commands = append(commands, newExportCommand) }

func newExportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "export ID [VERSION]",
		Short:   "Write a release and all that it pins as manifests, to promote it",
		Example: "  dp export finance/revenue/monthly_report -n staging | kubectl apply -n production -f -",
		Args:    cobra.RangeArgs(1, 2),
	}
	return onID(cmd, func(cmd *cobra.Command, id subject, args []string) (err error) {
		var number int32
		if len(args) > 0 {
			if number, err = versionNumber(args[0]); err != nil {
				return err
			}
		}
		documents, err := id.Export(cmd.Context(), id.At(number))
		if err != nil {
			return err
		}
		text, err := manifest.Encode(documents...)
		if err == nil {
			_, err = cmd.OutOrStdout().Write(text)
		}
		return err
	})
}
