package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/datapipelines-dev/datapipelines/internal/dbt"
	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/explain/pipelines"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/manifest"
	"github.com/datapipelines-dev/datapipelines/internal/project"
	"github.com/datapipelines-dev/datapipelines/internal/result"
	"github.com/datapipelines-dev/datapipelines/internal/wire"
)

// projectFlags are those of a command that works on manifests, on a dbt project, or else on a workspace.
type projectFlags struct {
	files   fileFlags
	cluster clusterFlags
	drafts  bool
	// dir is the folder of the dbt project.
	dir string
	dbt dbt.Options
}

func (f *projectFlags) register(cmd *cobra.Command) {
	f.files.register(cmd)
	f.cluster.register(cmd)
	f.registerDBT(cmd)
	cmd.Flags().BoolVar(&f.drafts, "drafts", false, "on a cluster, take each working copy in place of its current release")
	cmd.MarkFlagsMutuallyExclusive("filename", "project", "drafts")
}

func (f *projectFlags) registerDBT(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.dir, "project", "", "the `folder` of a dbt project, which is read and never run")
	flags.StringVar((*string)(&f.dbt.Dialect), "dialect", "", "with --project, the `adapter` whose SQL it has, such as bigquery")
	flags.StringVar(&f.dbt.Vars, "vars", "", "with --project, variables as a `YAML` mapping, as dbt takes them")
	flags.StringVar(&f.dbt.Manifest, "manifest", "", "with --project, a manifest.json `file` in place of the one in its target folder")
}

// folder is the dbt project, for a command that takes the one in the working directory by default.
func (f *projectFlags) folder() *project.Folder { return project.Open(cmp.Or(f.dir, "."), f.dbt) }

// open loads the project that the flags name. Given some nodes, it may leave out what has no bearing on them.
func (f *projectFlags) open(cmd *cobra.Command, nodes ...string) (*explain.Project, error) {
	if f.dir != "" {
		project, err := dbt.Load(f.dir, f.dbt)
		if err != nil {
			return nil, err
		}
		return project.Project, nil
	}
	if f.dbt.Dialect != "" || f.dbt.Vars != "" || f.dbt.Manifest != "" {
		return nil, invalidInput{errors.New("--dialect, --vars and --manifest go with --project")}
	}
	if len(f.files.paths) > 0 {
		return f.openFiles(cmd.InOrStdin(), nodes)
	}
	cluster, err := f.cluster.connect(cmd)
	if err != nil {
		return nil, fmt.Errorf("%w\nfor files, give -f PATH or --project DIR", err)
	}
	contents, err := cluster.lifecycle(cmd).Contents(cmd.Context(), f.drafts, nodes...)
	if fault.CodeOf(err) == fault.GraphNodeNotFound {
		err = f.notFound(cmd, &explain.Graph{}, err)
	}
	if err != nil {
		return nil, err
	}
	return loadAround(contents, nodes), nil
}

// loadAround loads all if a node is not there, for what the warnings may say of why.
func loadAround(contents pipelines.Contents, nodes []string) *explain.Project {
	if len(nodes) > 0 {
		if near, err := contents.Around(nodes...); err == nil {
			contents = near
		}
	}
	return pipelines.Load(contents)
}

// openFiles loads manifests. What is wrong with them is a warning, since a faulty draft is worth explaining too.
func (f *projectFlags) openFiles(stdin io.Reader, nodes []string) (*explain.Project, error) {
	set, urls, err := f.files.read(stdin)
	if err != nil {
		return nil, err
	}
	namespace, err := chooseNamespace(set, *f.cluster.kubectl.Namespace)
	if err != nil {
		return nil, err
	}
	project := loadAround(set.Workspace(namespace, urls).Contents(), nodes)
	for _, problem := range set.Misread() {
		project.Warnings = append(project.Warnings, explain.Warning{Path: fmt.Sprintf("%s:%d", problem.File, problem.Line), Message: problem.Problem.String()})
	}
	if len(project.Nodes)+len(project.Warnings) == 0 {
		return nil, invalidInput{errors.New("the files hold no Datapipelines document; for a dbt project, give --project DIR")}
	}
	return project, nil
}

// chooseNamespace gives the one that is asked for, or else the only one that the files have.
func chooseNamespace(set *manifest.Set, asked string) (string, error) {
	named := set.Namespaces()
	if asked == "" && len(named) > 1 {
		return "", invalidInput{fmt.Errorf("the files have the namespaces %s; choose one with -n", strings.Join(named, ", "))}
	}
	return cmp.Or(asked, named[0]), nil
}

// graph reads the project's SQL, for a command that prints in one of some formats.
func (f *projectFlags) graph(cmd *cobra.Command, nodes []string, format string, formats ...string) (*explain.Graph, error) {
	if !slices.Contains(formats, format) {
		return nil, invalidInput{fmt.Errorf("%q is not a format; use %s", format, strings.Join(formats, ", "))}
	}
	project, err := f.open(cmd, nodes...)
	if err != nil {
		return nil, err
	}
	return explain.NewGraph(project), nil
}

// notFound adds to the failure to find a name what may have kept it out of the graph.
func (f *projectFlags) notFound(cmd *cobra.Command, g *explain.Graph, err error) error {
	if f.dir == "" && len(f.files.paths) == 0 && !f.drafts {
		return fmt.Errorf("%w\nonly releases are shown without --drafts", err)
	}
	printWarnings(cmd, slices.DeleteFunc(slices.Clone(g.Warnings), func(warning explain.Warning) bool { return warning.Node != "" }))
	return err
}

func printWarnings(cmd *cobra.Command, warnings []explain.Warning) {
	const shown = 20
	for _, warning := range warnings[:min(len(warnings), shown)] {
		parts := slices.DeleteFunc([]string{"warning", warning.Path, warning.Node, warning.Message}, func(part string) bool { return part == "" })
		fmt.Fprintln(cmd.ErrOrStderr(), result.Printable(strings.Join(parts, ": ")))
	}
	if len(warnings) > shown {
		fmt.Fprintf(cmd.ErrOrStderr(), "and %s; dp graph -o json lists them all\n", count(len(warnings)-shown, "more warning"))
	}
}

// printWire prints a value as the API gives it.
func printWire(w io.Writer, value any) error {
	return printJSON(w, json.RawMessage(wire.Marshal(value)))
}

// printLines prints text that holds an author's words, which a terminal must not obey.
func printLines(w io.Writer, text string) error {
	for line := range strings.Lines(text) {
		if _, err := fmt.Fprintln(w, result.Printable(strings.TrimRight(line, "\r\n"))); err != nil {
			return err
		}
	}
	return nil
}
