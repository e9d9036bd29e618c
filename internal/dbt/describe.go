package dbt

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/jinja"
)

// Disabled is the Output of a node that dbt would not build with these vars.
const Disabled = "disabled"

// describe fills in a resource's node, but for its edges.
func (l *loader) describe(r *resource) {
	node := r.node
	node.Group, node.Meta = r.group, r.final.meta
	if r.group == "" && r.pack != l.packages[0] {
		node.Group = r.pack.name
	}
	if node.Name != r.name && r.version == "" {
		node.Short = r.name
	}
	node.Tags = slices.Compact(slices.Sorted(slices.Values(r.final.tags)))
	node.Owners = l.groups[r.final.text("group")]
	for i, entry := range r.entries {
		// A source's own description is not that of each of its tables.
		if node.Kind != explain.Source || i > 0 {
			node.Description = cmp.Or(l.prose(r, at(entry, "description")), node.Description)
		}
		if node.Kind == explain.Exposure {
			node.Label, node.Owners = text(at(entry, "label")), ownerOf(entry)
		}
		l.describeColumns(r, entry)
	}
	switch {
	case r.disabled():
		node.Output = Disabled
	case node.Kind == explain.Model:
		node.Output = cmp.Or(r.final.text("materialized"), "view")
	}
	if r.hasSQL() {
		l.describeSQL(r)
	}
	if node.Unreadable != "" {
		l.warn(node.Name, node.Path, "it cannot be read: %s", node.Unreadable)
	}
	node.Settings, node.Macros = r.settings(), map[string]string{}
	for macro := range r.macros {
		if builtIn()["dbt"][macro.Name] != macro && builtIn()["dbt_utils"][macro.Name] != macro {
			node.Macros[macro.Name] = macro.Text
		}
	}
}

// settings are what decides a resource's rows, beside its SQL.
func (r *resource) settings() map[string]any {
	settings := map[string]any{}
	for key, value := range r.final.values {
		settings[key] = plainValue(value)
	}
	// The node's Output says these.
	delete(settings, "enabled")
	delete(settings, "materialized")
	var tests []string
	for _, entry := range r.entries {
		tests = append(tests, testsOf(entry, "")...)
		for _, column := range named(entry, "columns") {
			tests = append(tests, testsOf(column, text(at(column, "name")))...)
		}
	}
	if tests != nil {
		settings["tests"] = tests
	}
	if r.digest != "" {
		settings["rows"] = r.digest
	}
	return settings
}

// testsOf writes an entry's tests as calls: unique(order_id), accepted_values(status, values=[placed shipped]).
func testsOf(entry *jinja.Dict, column string) (tests []string) {
	for _, test := range items(cmp.Or(at(entry, "data_tests"), at(entry, "tests"))) {
		name, given, args := cmp.Or(text(test), text(at(test, "test_name"))), test, texts(column)
		for key, value := range dict(test).All() {
			if name == "" {
				name, given = text(key), value
			}
		}
		for key, value := range dict(cmp.Or(at(given, "arguments"), given)).All() {
			if key != "config" && key != "test_name" {
				args = append(args, fmt.Sprintf("%s=%v", key, plainValue(value)))
			}
		}
		tests = append(tests, name+"("+strings.Join(args, ", ")+")")
	}
	return tests
}

func (l *loader) describeSQL(r *resource) {
	node := r.node
	switch {
	case r.err != nil:
		node.Unreadable = r.err.Error()
	case r.sql == "":
		node.Unreadable = "its template gives no SQL"
	default:
		node.SQL, node.Dialect = r.statement(), l.Dialect
		if len(r.assumed) > 0 {
			l.warn(node.Name, node.Path, "its SQL depends on %s, which only dbt can evaluate, so it is known in part; dbt compile gives the whole", strings.Join(r.assumed, " and "))
		}
	}
}

// prose renders a description, with its docs blocks. One that cannot be is shown as it is written.
func (l *loader) prose(r *resource, value jinja.Value) string {
	written := strings.TrimSpace(text(value))
	if !isTemplate(written) {
		return written
	}
	rendered, err := l.newContext(r).expand(written)
	if err != nil {
		l.warn(r.node.Name, r.node.DocsPath, "a description cannot be rendered: %v", err)
	}
	if err != nil || strings.Contains(rendered, jinja.OpaqueStart) {
		return written
	}
	return strings.TrimSpace(rendered)
}

func (l *loader) describeColumns(r *resource, entry *jinja.Dict) {
	node := r.node
	for _, selection := range items(at(entry, "columns")) {
		// A version says which of its model's columns it has.
		if included := at(selection, "include"); included != nil || at(selection, "exclude") != nil {
			_, listed := included.(*jinja.List)
			node.Columns = slices.DeleteFunc(node.Columns, func(column explain.Column) bool {
				return slices.Contains(texts(at(selection, "exclude")), column.Name) || listed && !slices.Contains(texts(included), column.Name)
			})
		}
	}
	places := map[string]int{}
	for i, column := range slices.Backward(node.Columns) {
		places[strings.ToLower(column.Name)] = i
	}
	for _, described := range named(entry, "columns") {
		column := explain.Column{
			Name: text(at(described, "name")), Description: l.prose(r, at(described, "description")),
			Type: text(l.evaluate(r, at(described, "data_type"))), Meta: map[string]any{},
		}
		maps.Copy(column.Meta, plain(dict(at(described, "meta"))))
		maps.Copy(column.Meta, plain(dict(at(described, "config", "meta"))))
		key := strings.ToLower(column.Name)
		if place, found := places[key]; found {
			column.Name = node.Columns[place].Name
			node.Columns[place] = column
		} else if !node.Complete {
			places[key], node.Columns = len(node.Columns), append(node.Columns, column)
		}
	}
}

// readBusiness takes in the glossary and the rules. Those of the settings file come first, and so win.
func (l *loader) readBusiness(p *explain.Project) {
	note := func(node, path string, warnings []string) {
		for _, warning := range warnings {
			l.warn(node, path, "%s", warning)
		}
	}
	if l.settings != nil {
		content, _ := l.files.read(SettingsFile) // It was read before.
		note("", SettingsFile, p.Business.ReadSettings(SettingsFile, []byte(content)))
	}
	for _, node := range p.Nodes {
		path := cmp.Or(node.DocsPath, node.Path)
		note(node.Name, path, p.Business.ReadMeta(path, node.Name, "", node.Meta))
		for _, column := range node.Columns {
			note(node.Name, path, p.Business.ReadMeta(path, node.Name, column.Name, column.Meta))
		}
		if owner := p.Business.Owner(node.Name); owner != "" && !slices.Contains(node.Owners, owner) {
			node.Owners = append([]string{owner}, node.Owners...)
		}
	}
}
