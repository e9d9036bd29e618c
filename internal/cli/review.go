package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/datapipelines-dev/datapipelines/internal/dbt"
	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/explain/pipelines"
	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
	"github.com/datapipelines-dev/datapipelines/internal/explain/review"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/manifest"
	"github.com/datapipelines-dev/datapipelines/internal/revision"
)

func init() { commands = append(commands, newReviewCommand) }

// reviewFlags say where in each version the project is, and how to read it.
type reviewFlags struct {
	path, namespace, output string
	dbt                     dbt.Options
	ai                      bool
}

func newReviewCommand() *cobra.Command {
	f := reviewFlags{dbt: dbt.Options{Uncompiled: true}}
	cmd := &cobra.Command{
		Use:   "review BASE HEAD",
		Short: "Say what changed in meaning between two versions of a project, and what that reaches",
		Long: "Say what changed in meaning between two versions of some manifests or of a dbt project. Each of BASE\n" +
			"and HEAD is a folder or a file, or else a commit of the repository that holds the working directory.",
		Example: "  dp review main . --path pipelines\n  dp review v1.2.0 HEAD --path warehouse -o text\n  dp review before/ after/",
		GroupID: groupExplain,
		Args:    cobra.ExactArgs(2),
		RunE:    f.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.path, "path", ".", "the `folder` of the project within each version")
	flags.StringVarP(&f.namespace, "namespace", "n", "", "the `namespace` to review, where manifests name several")
	flags.StringVarP(&f.output, "output", "o", "markdown", "the `format`: markdown, text or json")
	flags.StringVar((*string)(&f.dbt.Dialect), "dialect", "", "for dbt, the `adapter` whose SQL it has, such as bigquery")
	flags.StringVar(&f.dbt.Vars, "vars", "", "for dbt, variables as a `YAML` mapping")
	flags.BoolVar(&f.ai, "ai", false, "send the review to Anthropic, and add Claude's summary of it")
	return cmd
}

func (f *reviewFlags) run(cmd *cobra.Command, versions []string) error {
	if !slices.Contains([]string{"markdown", "text", "json"}, f.output) {
		return invalidInput{fmt.Errorf("%q is not a format; use markdown, text, json", f.output)}
	}
	scratch, err := os.MkdirTemp("", "dp-review-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	var roots [2]string
	for i, version := range versions {
		if roots[i], err = f.locate(cmd.Context(), version, filepath.Join(scratch, fmt.Sprint(i))); err != nil {
			return err
		}
	}
	compare := f.compareManifests
	if isDBT(roots[0]) || isDBT(roots[1]) {
		compare = f.compareDBT
	}
	r, err := compare(roots)
	if err != nil {
		return err
	}
	return f.print(cmd, r)
}

// locate gives the folder or the file that holds a version. A commit is written into spare.
func (f *reviewFlags) locate(ctx context.Context, version, spare string) (string, error) {
	if err := os.Mkdir(spare, 0o700); err != nil {
		return "", err
	}
	if exists(version) {
		if root := filepath.Join(version, f.path); exists(root) {
			return root, nil
		}
		return spare, nil // This version has no project yet, or none any more.
	}
	if err := revision.Export(ctx, version, f.path, spare); err != nil {
		return "", err
	}
	// No commit has dbt's installed packages, so those of the working directory serve for each.
	const packages = "dbt_packages"
	if installed := filepath.Join(f.path, packages); isDBT(spare) && exists(installed) && !exists(filepath.Join(spare, packages)) {
		return spare, os.CopyFS(filepath.Join(spare, packages), os.DirFS(installed))
	}
	return spare, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

func isDBT(root string) bool {
	info, err := os.Stat(filepath.Join(root, "dbt_project.yml"))
	return err == nil && !info.IsDir()
}

func (f *reviewFlags) compareDBT(roots [2]string) (*review.Review, error) {
	var folders [2]review.Folder
	var memory query.Memory
	for i, root := range roots {
		project := &dbt.Project{Project: &explain.Project{}}
		if isDBT(root) {
			var err error
			if project, err = dbt.Load(root, f.dbt); err != nil {
				return nil, err
			}
		}
		files, err := os.OpenRoot(root)
		if err != nil {
			return nil, invalidInput{err}
		}
		defer files.Close()
		folders[i] = review.Folder{Graph: explain.NewGraphAgain(project.Project, &memory), Files: files.FS()}
	}
	return review.Folders(folders[0], folders[1]), nil
}

func (f *reviewFlags) compareManifests(roots [2]string) (*review.Review, error) {
	var sets [2]*manifest.Set
	var contents [2]pipelines.Contents
	for i, root := range roots {
		set, err := manifest.Read([]string{root}, nil)
		if err != nil {
			return nil, invalidInput{err}
		}
		namespace, err := chooseNamespace(set, f.namespace)
		if err != nil {
			return nil, err
		}
		sets[i], contents[i] = set, set.Workspace(namespace, nil).Contents()
		for object, file := range contents[i].Files {
			contents[i].Files[object] = within(root, file)
		}
	}
	misread := sets[1].Misread()
	if len(contents[0].Objects)+len(contents[1].Objects)+len(misread) == 0 {
		return nil, fault.ReviewVersionNotFound.Errorf("neither version has a dbt_project.yml or a Datapipelines document in %s; name its folder with --path", f.path)
	}
	r := review.Workspaces(contents[0], contents[1])
	for _, problem := range misread {
		r.Warnings = append(r.Warnings, fmt.Sprintf("%s:%d: not reviewed: %s", within(roots[1], problem.File), problem.Line, problem.Problem.String()))
	}
	return r, nil
}

func within(root, file string) string {
	return strings.TrimPrefix(file, root+string(filepath.Separator))
}

func (f *reviewFlags) print(cmd *cobra.Command, r *review.Review) (err error) {
	if f.ai && len(r.Changes) > 0 {
		client, err := newAI(f.path)
		if err == nil {
			r.Retold, err = client.Retell(cmd.Context(), r)
		}
		if err != nil {
			return err
		}
	}
	switch f.output {
	case "json":
		return printWire(cmd.OutOrStdout(), r)
	case "text":
		_, err = fmt.Fprint(cmd.OutOrStdout(), r.Text())
	default:
		_, err = fmt.Fprint(cmd.OutOrStdout(), r.Markdown())
	}
	return err
}
