package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/datapipelines-dev/datapipelines/internal/bump"
	"github.com/datapipelines-dev/datapipelines/internal/manifest"
)

func init() { commands = append(commands, newBumpCommand) }

func newBumpCommand() *cobra.Command {
	var dir, base string
	var check bool
	cmd := &cobra.Command{
		Use:   "bump -f DIR --base GITREF",
		Short: "Renumber what changed in a repository, and move the pins that follow it",
		Long: "Each body that differs from the base commit's gets a new number in spec.release, and the pins that\n" +
			"followed the old number move, unless their line has the comment \"# dp: hold\". The older versions that\n" +
			"are still pinned are kept in DIR/versions.yaml. Comments and layout stay as they are.",
		Example: "  dp bump -f pipelines --base origin/main\n  dp bump -f pipelines --base origin/main --check",
		GroupID: groupReleases,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			paths, err := readableFiles(cmd, dir)
			if err != nil {
				return err
			}
			plan, err := bump.Make(cmd.Context(), dir, base, paths)
			if err != nil {
				return invalidInput{err}
			}
			for _, note := range plan.Notes {
				fmt.Fprintln(cmd.OutOrStdout(), note)
			}
			switch {
			case len(plan.Files) == 0:
				fmt.Fprintln(cmd.OutOrStdout(), "nothing to bump")
			case check:
				return fmt.Errorf("%s would change: run dp bump", count(len(plan.Files), "file"))
			}
			for path, text := range plan.Files {
				err = errors.Join(err, os.WriteFile(path, text, 0o644))
			}
			return err
		},
	}
	cmd.Flags().StringVarP(&dir, "filename", "f", "", "the `folder` of manifests")
	cmd.Flags().StringVar(&base, "base", "", "the `commit` that the cluster follows, such as origin/main")
	cmd.Flags().BoolVar(&check, "check", false, "change nothing, and exit with 1 if something would change")
	cobra.CheckErr(errors.Join(cmd.MarkFlagRequired("filename"), cmd.MarkFlagRequired("base")))
	return cmd
}

// readableFiles lists the files that hold documents. It refuses what is wrong within a document,
// since that body's hash means nothing, but not what is wrong between two, which a bump may mend.
func readableFiles(cmd *cobra.Command, dir string) (paths []string, err error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, invalidInput{fmt.Errorf("%s is not a folder", dir)}
	}
	set, err := manifest.Read([]string{dir}, nil)
	if err != nil {
		return nil, invalidInput{err}
	}
	problems := slices.DeleteFunc(set.Validate(nil), func(p manifest.Problem) bool { return p.Dependent || p.Path == "spec.release.version" })
	if len(problems) > 0 {
		return nil, refuse(cmd.ErrOrStderr(), problems)
	}
	for _, document := range set.Documents {
		paths = append(paths, document.File)
	}
	return slices.Compact(paths), nil
}
