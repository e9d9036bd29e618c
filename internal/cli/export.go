package cli

import (
	"github.com/spf13/cobra"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
	"github.com/datapipelines-dev/datapipelines/internal/manifest"
)

func init() { commands = append(commands, newExportCommand) }

func newExportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "export ID [VERSION]",
		Short:   "Write a release, all that it pins and its Endpoints as manifests, to promote it",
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
		endpoints, err := id.ExportEndpoints(cmd.Context(), lifecycle.StandingOf(documents[len(documents)-1].(v1alpha1.WorkingCopy)).Ref)
		if err != nil {
			return err
		}
		var all []v1alpha1.Object
		for _, document := range documents {
			all = append(all, document)
		}
		for _, document := range endpoints {
			all = append(all, document)
		}
		text, err := manifest.Encode(all...)
		if err == nil {
			_, err = cmd.OutOrStdout().Write(text)
		}
		return err
	})
}
