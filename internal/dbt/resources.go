package dbt

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/cores"
	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/jinja"
)

// resource is a node while it is being read.
type resource struct {
	node *explain.Node
	pack *pack
	// name is what ref calls it, and group is the name of a table's source.
	name, group string
	// version is set for one of several, and latest for the one that a plain ref means.
	version string
	latest  bool
	// folders lead to its file from its kind's folder, and so to its part of dbt_project.yml.
	folders []string
	// entries are what YAML says of it, the least specific first: a source and its table, a model and its version.
	entries []*jinja.Dict

	template *jinja.Template
	config   config
	// disabling are the vars that were false when its config's enabled was evaluated.
	disabling []string
	// off is disabled as the index has it, which others may read while it is being rendered.
	off bool
	// digest is that of a seed's file.
	digest   string
	compiled bool
	// builder is what makes its table: itself, but for some sources.
	builder *resource
	rendering
}

// sections names each kind's part of dbt_project.yml and of a properties file.
var sections = map[explain.Kind]string{
	explain.Model: "models", explain.Script: "models", explain.Seed: "seeds", explain.Snapshot: "snapshots",
	explain.Source: "sources", explain.Exposure: "exposures",
}

// file is one of a package's, read and parsed.
type file struct {
	pack *pack
	// dir is the folder that a setting names, and role is what that is for.
	dir, role, path string

	text       string
	template   *jinja.Template
	properties *jinja.Dict
	err        error
}

func (f *file) is(role, extension string) bool {
	return f.role == role && strings.EqualFold(path.Ext(f.path), extension)
}

func (l *loader) listFiles() (files []*file) {
	for _, p := range l.packages {
		for _, role := range []string{"model", "seed", "snapshot", "macro", "docs"} {
			for _, dir := range p.paths(role+"-paths", strings.TrimSuffix(role, "s")+"s") {
				names, err := l.files.list(p.dir, dir)
				l.passOver(dir, err)
				for _, name := range names {
					files = append(files, &file{pack: p, dir: dir, role: role, path: name})
				}
			}
		}
	}
	return files
}

func (l *loader) parse(f *file) {
	switch extension := strings.ToLower(path.Ext(f.path)); {
	case extension == ".md", extension == ".sql" && f.role != "docs" && f.role != "seed":
		if f.text, f.err = l.files.read(f.path); f.err == nil && (extension == ".sql" || strings.Contains(f.text, "enddocs")) {
			f.template, f.err = jinja.Parse(f.text)
		}
	case (extension == ".yml" || extension == ".yaml") && f.role != "docs":
		f.properties, f.err = l.readYAML(f.path)
	case f.is("model", ".py"):
		f.text, f.err = l.files.read(f.path)
	}
}

func (l *loader) readResources() {
	files := l.listFiles()
	cores.Each(files, l.parse)
	byFile := map[fileKey][]*resource{}
	for _, f := range files {
		for _, r := range l.define(f) {
			key := fileKey{f.pack, sections[r.node.Kind], r.name}
			l.resources, byFile[key] = append(l.resources, r), append(byFile[key], r)
		}
	}
	seen := map[string]bool{}
	for _, f := range files {
		// One folder may be named for two roles.
		if f.properties != nil && !seen[f.path] {
			seen[f.path] = true
			l.readProperties(f, byFile)
		}
	}
}

// fileKey finds a resource by the name of its file.
type fileKey struct {
	pack          *pack
	section, name string
}

func (f *file) resource(kind explain.Kind, name string) *resource {
	below := strings.TrimPrefix(path.Dir(f.path), f.dir)
	return &resource{
		node: &explain.Node{Kind: kind, Path: f.path, Text: f.text}, pack: f.pack, name: name,
		folders: strings.FieldsFunc(below, func(c rune) bool { return c == '/' }),
	}
}

var pythonReference = regexp.MustCompile(`\bdbt\.((?:ref|source)\([^()]*\))`)

// define takes in a file's macros and docs blocks, and gives the resources that it is the body of.
func (l *loader) define(f *file) (defined []*resource) {
	stem := strings.TrimSuffix(path.Base(f.path), path.Ext(f.path))
	switch {
	case f.is("model", ".sql"):
		r := f.resource(explain.Model, stem)
		if r.template = f.template; f.err != nil {
			r.node.Unreadable = f.err.Error()
			r.template = referencesIn(f.text, anyReference)
		}
		return []*resource{r}
	case f.err != nil:
		l.passOver(f.path, f.err)
	case f.is("model", ".py"):
		r := f.resource(explain.Script, stem)
		r.template = referencesIn(f.text, pythonReference)
		return []*resource{r}
	case f.is("seed", ".csv"):
		return []*resource{f.resource(explain.Seed, stem)}
	case f.template != nil:
		for _, macro := range f.template.Macros {
			f.pack.macros[macro.Name] = macro
		}
		for _, block := range f.template.Blocks {
			if block.Tag == "docs" {
				l.docs[block.Name] = cmp.Or(l.docs[block.Name], block.Template)
			} else if block.Tag == "snapshot" && f.role == "snapshot" {
				r := f.resource(explain.Snapshot, block.Name)
				r.template, defined = block.Template, append(defined, r)
			}
		}
	}
	return defined
}

var anyReference = regexp.MustCompile(`\b((?:ref|source)\([^()]*\))`)

// referencesIn makes a template of the calls of ref and source in a text that is none itself.
func referencesIn(text string, call *regexp.Regexp) *jinja.Template {
	found := &jinja.Template{}
	for _, match := range call.FindAllStringSubmatch(text, -1) {
		if one, err := jinja.Parse("{{" + match[1] + "}}"); err == nil {
			found.Mentions = append(found.Mentions, one.Mentions...)
		}
	}
	return found
}

func (l *loader) readProperties(f *file, byFile map[fileKey][]*resource) {
	declare := func(kind explain.Kind, entries ...*jinja.Dict) *resource {
		r := f.resource(kind, text(at(entries[len(entries)-1], "name")))
		r.entries, r.node.DocsPath = entries, f.path
		l.resources = append(l.resources, r)
		return r
	}
	for _, source := range named(f.properties, "sources") {
		for _, table := range named(source, "tables") {
			declare(explain.Source, source, table).group = text(at(source, "name"))
		}
	}
	for _, exposure := range named(f.properties, "exposures") {
		declare(explain.Exposure, exposure).template = referencesIn(strings.Join(texts(at(exposure, "depends_on")), " "), anyReference)
	}
	for _, group := range named(f.properties, "groups") {
		l.groups[text(at(group, "name"))] = ownerOf(group)
	}
	for _, section := range []string{"models", "seeds", "snapshots"} {
		find := func(name string) []*resource { return byFile[fileKey{f.pack, section, name}] }
		for _, entry := range named(f.properties, section) {
			if relation := text(at(entry, "relation")); section == "snapshots" && relation != "" {
				r := declare(explain.Snapshot, entry)
				r.node.Text = "select * from {{ " + relation + " }}"
				var err error
				if r.template, err = jinja.Parse(r.node.Text); err != nil {
					r.node.Unreadable = "its relation: " + err.Error()
				}
			} else if !document(f, entry, find) {
				l.warn("", f.path, "%s is described under %s, but no file defines it", text(at(entry, "name")), section)
			}
		}
	}
}

// named gives the entries of a list that have a name.
func named(of jinja.Value, list string) (entries []*jinja.Dict) {
	for _, entry := range items(at(of, list)) {
		if text(at(entry, "name")) != "" {
			entries = append(entries, dict(entry))
		}
	}
	return entries
}

// document gives an entry to the resources that it describes, and reports whether there are any.
func document(f *file, entry *jinja.Dict, find func(name string) []*resource) (found bool) {
	name, versions := text(at(entry, "name")), items(at(entry, "versions"))
	if len(versions) == 0 {
		for _, r := range find(name) {
			r.entries, r.node.DocsPath, found = []*jinja.Dict{entry}, f.path, true
		}
		return found
	}
	numberOf := func(version jinja.Value) string { return text(at(version, "v")) }
	highest := slices.MaxFunc(versions, func(a, b jinja.Value) int {
		return cmp.Or(cmp.Compare(len(numberOf(a)), len(numberOf(b))), cmp.Compare(numberOf(a), numberOf(b)))
	})
	for _, version := range versions {
		number := numberOf(version)
		latest := number == cmp.Or(text(at(entry, "latest_version")), numberOf(highest))
		files := find(cmp.Or(text(at(version, "defined_in")), name+"_v"+number))
		if len(files) == 0 && latest {
			files = find(name)
		}
		for _, r := range files {
			r.name, r.version, r.latest = name, number, latest
			r.entries, r.node.DocsPath, found = []*jinja.Dict{entry, dict(version)}, f.path, true
		}
	}
	return found
}

func ownerOf(entry *jinja.Dict) []string {
	return texts(cmp.Or(at(entry, "owner", "name"), at(entry, "owner", "email")))
}
