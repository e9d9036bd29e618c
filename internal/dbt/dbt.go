// Package dbt reads a dbt project into an explain.Project. It needs no dbt, profile or warehouse,
// runs nothing, and reads nothing outside the project's folder but a manifest that it is pointed at.
package dbt

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/cores"
	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/jinja"
)

// SettingsFile is ours, beside dbt_project.yml.
const SettingsFile = "datapipelines.yml"

// Options say how a project is read. Those that are set beat the settings file.
type Options struct {
	// Dialect is the name of a dbt adapter.
	Dialect query.Dialect
	// Vars is a YAML mapping, as dbt's --vars takes.
	Vars string
	// Manifest is a manifest.json to read in place of the one in the project's target folder.
	Manifest string
	// Uncompiled leaves the manifest's compiled SQL unused, so that two versions of a project are read alike.
	Uncompiled bool
	// Changes are read in place of the files at their paths. An empty one is a file that is gone.
	Changes map[string]string
	// Columns are all the columns of nodes whose rows the caller has.
	Columns map[string][]string
}

// Project is a dbt project as it was when it was read.
type Project struct {
	*explain.Project
	Dialect query.Dialect
	// Compiled is how many nodes have their SQL from the manifest.
	Compiled int

	files     *tree
	resources map[string]*resource
	csv       v1alpha1.CSVOptions
}

// Changed reports whether reading the project again could give something else.
func (p *Project) Changed() bool { return p.files.changed() }

// loader is the state of one Load.
type loader struct {
	Options
	files    *tree
	settings *jinja.Dict
	csv      v1alpha1.CSVOptions
	manifest *manifest
	// packages has the project itself first.
	packages []*pack
	target   *jinja.Dict
	vars     *jinja.Dict
	docs     map[string]*jinja.Template
	groups   map[string][]string

	resources []*resource
	// referable has the resources by the name that ref takes, and sources by source.table.
	referable, sources map[string][]*resource
	graph              func() *graph
	// columns has what columnsOf has answered.
	columns map[*resource][]string
	// decoded has the value of each text that fromjson was given.
	decoded sync.Map

	mu       sync.Mutex
	warnings []explain.Warning
}

// Load reads the project in a folder. Only a project that cannot be read at all is an error.
func Load(dir string, options Options) (*Project, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fault.ProjectInvalid.Errorf("opening the project: %w", err)
	}
	defer root.Close()
	l := &loader{Options: options, files: newTree(root, options.Changes), docs: map[string]*jinja.Template{}, groups: map[string][]string{}}
	l.columns, l.graph = map[*resource][]string{}, sync.OnceValue(l.buildGraph)
	if err := l.readPackages(); err != nil {
		return nil, err
	}
	l.readResources()
	l.adoptManifest()
	l.index()
	cores.Each(l.resources, l.configure)
	cores.Each(l.resources, func(r *resource) { l.render(r, false) })
	l.index()
	for _, r := range l.resources {
		l.settle(r)
	}
	return l.project(), nil
}

func (l *loader) warn(node, path, format string, args ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.warnings = append(l.warnings, explain.Warning{Node: node, Path: path, Message: fmt.Sprintf(format, args...)})
}

func (l *loader) project() *Project {
	p := &Project{Project: &explain.Project{Name: l.packages[0].name}, Dialect: l.Dialect, files: l.files, csv: l.csv, resources: map[string]*resource{}}
	kept := l.name()
	for _, r := range kept {
		if r.builder = l.behind(r); r.builder.node.Complete {
			r.node.Columns, r.node.Complete = slices.Clone(r.builder.node.Columns), true
		}
	}
	cores.Each(kept, l.describe)
	p.Nodes = l.link(kept)
	for _, r := range kept {
		p.resources[r.node.Name] = r
		if r.compiled {
			p.Compiled++
		}
	}
	l.readBusiness(p.Project)
	slices.SortFunc(l.warnings, func(a, b explain.Warning) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Node, b.Node), cmp.Compare(a.Message, b.Message))
	})
	p.Warnings = slices.Compact(l.warnings)
	return p
}
