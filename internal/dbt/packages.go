package dbt

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/jinja"
)

const projectFile = "dbt_project.yml"

// pack is the project, or a package that it has installed.
type pack struct {
	name, dir string
	project   *jinja.Dict
	macros    map[string]*jinja.Macro
}

// paths are the folders that a setting such as model-paths names.
func (p *pack) paths(setting string, otherwise ...string) (dirs []string) {
	if given := at(p.project, setting); given != nil {
		otherwise = texts(given)
	}
	for _, dir := range otherwise {
		dirs = append(dirs, path.Join(p.dir, dir))
	}
	return dirs
}

// folder is the one that a setting such as target-path names.
func (p *pack) folder(setting, otherwise string) string {
	return path.Join(p.dir, cmp.Or(text(at(p.project, setting)), otherwise))
}

func (l *loader) readYAML(name string) (*jinja.Dict, error) {
	content, err := l.files.read(name)
	if err != nil {
		return nil, err
	}
	return parseYAML(content)
}

// optionalYAML is nil for a file that is not there or, with a warning, cannot be read.
func (l *loader) optionalYAML(name string) *jinja.Dict {
	mapping, err := l.readYAML(name)
	l.passOver(name, err)
	return mapping
}

func (l *loader) passOver(name string, err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.warn("", name, "this is passed over: %v", err)
	}
}

func newPack(dir string, project *jinja.Dict) *pack {
	return &pack{name: text(at(project, "name")), dir: dir, project: project, macros: map[string]*jinja.Macro{}}
}

func (l *loader) readPackages() error {
	project, err := l.readYAML(projectFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fault.ProjectInvalid.Errorf("%s: %w", projectFile, err)
	}
	own := newPack(".", project)
	l.packages, l.settings = []*pack{own}, l.optionalYAML(SettingsFile)
	if l.vars, err = parseYAML(l.Vars); err != nil {
		return fault.ProjectInvalid.Errorf("--vars: %w", err)
	}
	if err := l.readManifest(); err != nil {
		return err
	}
	switch {
	case project == nil && l.manifest == nil:
		return fault.ProjectInvalid.Errorf("%s has no %s and no manifest.json; name the dbt project's own folder", l.files.root.Name(), projectFile)
	case project == nil:
		own.name = l.manifest.Metadata.ProjectName
	}
	l.readTarget()
	l.readCSVOptions()

	installed := own.folder("packages-install-path", "dbt_packages")
	entries, err := l.files.entries(installed)
	l.passOver(installed, err)
	for _, entry := range entries {
		if dir := path.Join(installed, entry.Name()); !entry.Type().IsRegular() {
			if project := l.optionalYAML(path.Join(dir, projectFile)); project != nil {
				l.packages = append(l.packages, newPack(dir, project))
			}
		}
	}
	return nil
}

func (l *loader) pack(name string) *pack {
	if found := slices.IndexFunc(l.packages, func(p *pack) bool { return p.name == name }); found >= 0 {
		return l.packages[found]
	}
	return nil
}

// readTarget decides the dialect. Of a profiles.yml in the project it takes the target's name, type
// and schema, and never a credential.
func (l *loader) readTarget() {
	profiles, _ := l.readYAML("profiles.yml") // Its errors could quote a password.
	profile := at(profiles, text(at(l.packages[0].project, "profile")))
	known := func(value jinja.Value) string { return text(l.evaluate(nil, value)) }
	name := cmp.Or(text(at(l.settings, "target")), known(at(profile, "target")), "dev")
	output := at(profile, "outputs", name)
	var compiledFor string
	if l.manifest != nil {
		compiledFor = l.manifest.Metadata.AdapterType
	}
	l.Dialect = cmp.Or(l.Dialect, query.Dialect(cmp.Or(text(at(l.settings, "dialect")), compiledFor, known(at(output, "type")))), query.DuckDB)
	if !l.Dialect.Known() {
		l.warn("", "", "the dialect %.40q is not known, so its SQL is read as DuckDB's", l.Dialect)
	}
	schema := cmp.Or(known(at(output, "schema")), known(at(output, "dataset")), "main")
	l.target = jinja.NewDict("name", name, "type", string(l.Dialect), "schema", schema, "dataset", schema,
		"database", "warehouse", "project", "warehouse", "profile_name", at(l.packages[0].project, "profile"))
	jinja.Freeze(l.target)
}
