package dbt

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
	"github.com/datapipelines-dev/datapipelines/internal/jinja"
)

// relation is a table, as ref, source and the adapter give it.
type relation struct {
	*context
	// to is nil for a table that is not the project's.
	to                       *reference
	text, schema, identifier string
}

// String notes that the SQL reads the table, however the template came by it.
func (r *relation) String() string {
	if r.to != nil {
		r.note(*r.to)
	}
	return r.text
}

func (r *relation) Attr(name string) (jinja.Value, bool) {
	switch name {
	case "database", "project":
		return at(r.target, "database"), true
	case "schema", "dataset":
		return r.schema, true
	case "identifier", "name", "table":
		return r.identifier, true
	case "is_cte":
		return false, true
	case "include", "quote", "incorporate":
		return giving(r), true
	case "render":
		return giving(r.String()), true
	}
	return nil, false
}

func (c *context) refer(call *jinja.Call, function string) jinja.Value {
	to, ok := referenceOf(function, &call.Args)
	if !ok {
		return call.Opaque(function)
	}
	call.Spend(len(c.references))
	c.note(to)
	return c.relationTo(to)
}

func (c *context) relationTo(to reference) *relation {
	made := &relation{context: c, to: &to, text: to.table(), schema: cmp.Or(to.source, text(at(c.target, "schema"))), identifier: to.name}
	if c.final.values == nil {
		return made
	}
	if r := c.resolve(c.pack, to); r != nil {
		made.schema, made.identifier = c.schema(r), r.identifier()
	}
	return made
}

// relationAt is the table with a schema and an identifier.
func (c *context) relationAt(call *jinja.Call) *relation {
	schema, identifier := call.TextArg(1, "schema"), call.TextArg(2, "identifier")
	if r := c.graph().built[place(schema, identifier)]; r != nil {
		return c.relationTo(r.reference())
	}
	return &relation{context: c, text: sqlName(schema) + "." + sqlName(identifier), schema: schema, identifier: identifier}
}

func place(schema, identifier string) string { return strings.ToLower(schema + "." + identifier) }

var notInName = regexp.MustCompile(`^\d|\W`)

// sqlName makes a name that needs no quotes in any dialect, and that no other name would make.
func sqlName(name string) string {
	const digits = "0123456789abcdef"
	return notInName.ReplaceAllStringFunc(name, func(odd string) (spelled string) {
		for _, c := range []byte(odd) {
			spelled += "_" + string(digits[c>>4]) + string(digits[c&15])
		}
		return spelled
	})
}

func (c *context) adapter(name string) jinja.Value {
	switch name {
	case "dispatch":
		return jinja.Func(c.dispatched)
	case "type":
		return giving(string(c.Dialect))
	case "quote":
		return jinja.Func(func(call *jinja.Call) jinja.Value { return c.quote(call.TextArg(0, "identifier")) })
	case "get_relation":
		// What the project builds is taken to be there.
		return jinja.Func(func(call *jinja.Call) jinja.Value {
			found := c.relationAt(call)
			if found.to == nil {
				return jinja.Unknown{Origin: "adapter.get_relation", Text: found.text}
			}
			return found
		})
	case "get_columns_in_relation":
		return jinja.Func(c.columnsIn)
	}
	return nil
}

func (c *context) quote(name string) string {
	if c.Dialect.UsesBackticks() {
		return "`" + name + "`"
	}
	return `"` + name + `"`
}

func (c *context) translateType(call *jinja.Call) jinja.Value {
	name := call.TextArg(0, "dtype")
	if strings.EqualFold(name, "string") && c.Dialect != query.BigQuery {
		return "text"
	}
	return name
}

func (c *context) columnsIn(call *jinja.Call) jinja.Value {
	var names []string
	if of, is := call.Arg(0, "relation").(*relation); is && of.to != nil {
		c.inquisitive = true
		if c.patient {
			names = c.columnsOf(c.resolve(c.pack, *of.to))
		}
	}
	if names == nil {
		return jinja.NewUnknown("adapter.get_columns_in_relation")
	}
	call.Spend(20 * len(names))
	columns, dataType := jinja.NewList(), jinja.Unknown{Origin: "a column's data_type", Text: "varchar"}
	for _, name := range names {
		columns.Items = append(columns.Items, jinja.NewDict("name", name, "column", name, "quoted", c.quote(name), "data_type", dataType, "dtype", dataType))
	}
	return columns
}

// graph is the project as templates see it. It has no config that a file sets, since no file is rendered before another.
type graph struct {
	value *jinja.Dict
	// built has the models, seeds and snapshots by their place in the warehouse.
	built map[string]*resource
}

func (l *loader) buildGraph() *graph {
	g := &graph{value: jinja.NewDict("nodes", &jinja.Dict{}, "sources", &jinja.Dict{}, "exposures", &jinja.Dict{}), built: map[string]*resource{}}
	for _, r := range l.resources {
		node, part := l.graphNode(r), sections[r.node.Kind]
		if r.node.Kind != explain.Source && r.node.Kind != explain.Exposure {
			part, g.built[place(l.schema(r), r.identifier())] = "nodes", r
		}
		dict(at(g.value, part)).Set(at(node, "unique_id"), node)
	}
	jinja.Freeze(g.value)
	return g
}

func (l *loader) graphNode(r *resource) *jinja.Dict {
	columns, configs := &jinja.Dict{}, jinja.NewDict("tags", jinja.Texts(r.config.tags), "meta", &jinja.Dict{}, "enabled", !isFalse(r.config.values["enabled"]))
	for _, entry := range r.entries {
		for _, column := range named(entry, "columns") {
			meta := cmp.Or(at(column, "config", "meta"), at(column, "meta"), jinja.Value(&jinja.Dict{}))
			described := jinja.NewDict("meta", meta, "config", jinja.NewDict("meta", meta))
			merge(described, column)
			columns.Set(text(at(column, "name")), described)
		}
		configs.Set("meta", cmp.Or(at(entry, "config", "meta"), at(entry, "meta"), at(configs, "meta")))
	}
	for _, key := range []string{"materialized", "schema", "alias"} {
		configs.Set(key, r.config.values[key])
	}
	return jinja.NewDict(
		"unique_id", r.uniqueID(), "resource_type", r.resourceType(), "package_name", r.pack.name, "name", r.name, "source_name", r.group,
		"database", at(l.target, "database"), "schema", l.schema(r), "alias", r.identifier(), "identifier", r.identifier(),
		"original_file_path", r.node.Path, "path", r.node.Path, "fqn", jinja.Texts(append(append([]string{r.pack.name}, r.folders...), r.name)),
		"tags", at(configs, "tags"), "meta", at(configs, "meta"), "config", configs, "columns", columns)
}

func (r *resource) resourceType() string { return strings.TrimSuffix(sections[r.node.Kind], "s") }

func (r *resource) uniqueID() string {
	return r.resourceType() + "." + r.pack.name + "." + r.qualified()
}

// qualified is the name of its node, unless another package has the same.
func (r *resource) qualified() string { return strings.TrimPrefix(r.group+"."+r.versioned(".v"), ".") }
