package dbt

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/jinja"
)

// Edit changes one YAML file, and nothing in it but what it is for: comments, layout, line ends and
// a byte order mark stay.
type Edit struct {
	Path     string
	settings []setting
}

// Apply gives the file's new content. That of a file which is not there is empty.
func (e *Edit) Apply(content string) (_ string, err error) {
	for _, s := range e.settings {
		if content, err = s.apply(content); err != nil {
			return "", fault.EditRefused.Errorf("%s: %w", e.Path, err)
		}
	}
	return content, nil
}

func (e *Edit) set(value string, steps []step, key string) {
	e.settings = append(e.settings, setting{append(slices.Clip(steps), step{key: key}), strings.TrimSpace(plainText(value))})
}

// DefineTerm adds a term to the glossary, or rewords it. A definition that is nil stays as it is.
func DefineTerm(name, label string, definition *string) *Edit {
	edit, term := &Edit{Path: SettingsFile}, []step{{key: "glossary"}, {"name", name}}
	edit.set(label, term, "label")
	if definition != nil {
		edit.set(*definition, term, "definition")
	}
	return edit
}

// Describe sets the descriptions of a node and of its columns. One that reads the same already is
// left alone, and so keeps its docs block.
func (p *Project) Describe(name string, description *string, columns map[string]string) (*Edit, error) {
	r := p.resources[name]
	if r == nil || r.pack.dir != "." {
		return nil, fault.EditRefused.Errorf("%s is not defined in the project's own files", name)
	}
	edit := &Edit{Path: cmp.Or(r.node.DocsPath, p.docsBeside(r))}
	describe := func(now, wanted string, steps []step) {
		if strings.TrimSpace(plainText(wanted)) != now {
			edit.set(literal(wanted), steps, "description")
		}
	}
	if description != nil {
		describe(r.node.Description, *description, r.steps(func(version *jinja.Dict) bool { return at(version, "description") != nil }))
	}
	for _, column := range slices.Sorted(maps.Keys(columns)) {
		var now string
		if found := slices.IndexFunc(r.node.Columns, func(c explain.Column) bool { return strings.EqualFold(c.Name, column) }); found >= 0 {
			now = r.node.Columns[found].Description
		}
		steps := r.steps(func(version *jinja.Dict) bool {
			return slices.ContainsFunc(named(version, "columns"), func(c *jinja.Dict) bool { return strings.EqualFold(text(at(c, "name")), column) })
		})
		describe(now, columns[column], append(steps, step{key: "columns"}, step{"name", column}))
	}
	return edit, nil
}

// steps lead to a resource's entry, and on to that of its version if that has what is to be changed.
func (r *resource) steps(has func(version *jinja.Dict) bool) []step {
	section := step{key: sections[r.node.Kind]}
	switch {
	case r.group != "":
		return []step{section, {"name", r.group}, {key: "tables"}, {"name", r.name}}
	case r.version != "" && has(r.entries[1]):
		return []step{section, {"name", r.name}, {key: "versions"}, {"v", r.version}}
	}
	return []step{section, {"name", r.name}}
}

// docsBeside is the file that describes most of the others in a resource's folder, or else a new one.
func (p *Project) docsBeside(r *resource) string {
	dir, counts := path.Dir(r.node.Path), map[string]int{}
	for _, other := range p.resources {
		if path.Dir(other.node.DocsPath) == dir && other.node.Kind == r.node.Kind {
			counts[other.node.DocsPath]++
		}
	}
	best, most := path.Join(dir, "schema.yml"), 0
	for _, file := range slices.Sorted(maps.Keys(counts)) {
		if counts[file] > most {
			best, most = file, counts[file]
		}
	}
	return best
}

var docCall = regexp.MustCompile(`\{\{\s*doc\(\s*['"]\w+['"]\s*\)\s*\}\}`)

// literal keeps dbt from taking a description for a template, but for its calls of doc.
func literal(description string) string {
	if !isTemplate(docCall.ReplaceAllString(description, "")) {
		return description
	}
	return strings.NewReplacer("{{", `{{ "{{" }}`, "{%", `{{ "{%" }}`, "{#", `{{ "{#" }}`).Replace(description)
}
