package dbt

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/jinja"
)

// config is what a resource's configs come to.
type config struct {
	values map[string]jinja.Value
	tags   []string
	meta   map[string]any
}

// set applies one config on top of the less specific ones. Tags and meta add up.
func (c *config) set(key string, value jinja.Value) {
	switch key = strings.TrimPrefix(key, "+"); key {
	case "tags":
		c.tags = append(slices.Clip(c.tags), texts(value)...)
	case "meta":
		merged := map[string]any{}
		maps.Copy(merged, c.meta)
		maps.Copy(merged, plain(dict(value)))
		c.meta = merged
	default:
		c.values[key] = value
	}
}

func (c config) clone() config {
	c.values = maps.Clone(c.values)
	return c
}

func (c *config) text(key string) string { return strings.TrimSpace(text(c.values[key])) }

// mappings are the configs whose value is one, and so no folder, even without a plus.
var mappings = []string{"meta", "column_types", "docs", "persist_docs", "partition_by", "contract", "grants", "labels"}

// configure applies dbt_project.yml and the properties, which a config() in the file comes on top of.
func (l *loader) configure(r *resource) {
	r.config.values = map[string]jinja.Value{}
	fqn := slices.Concat([]string{r.pack.name}, r.folders, texts(r.group), []string{r.name})
	for _, p := range slices.Compact([]*pack{r.pack, l.packages[0]}) {
		level := at(p.project, sections[r.node.Kind])
		for depth := 0; level != nil; depth++ {
			for key, value := range dict(level).All() {
				if key := text(key); dict(value) == nil || strings.HasPrefix(key, "+") || slices.Contains(mappings, key) {
					r.config.set(key, value)
				}
			}
			if depth == len(fqn) {
				break
			}
			level = at(level, fqn[depth])
		}
	}
	for _, entry := range r.entries {
		for _, key := range []string{"tags", "meta", "group", "schema", "identifier"} {
			if value := at(entry, key); value != nil {
				r.config.set(key, value)
			}
		}
		for key, value := range dict(at(entry, "config")).All() {
			r.config.set(text(key), value)
		}
	}
	for _, key := range []string{"enabled", "materialized", "schema", "alias", "identifier", "group"} {
		if value, set := r.config.values[key]; set {
			c := l.newContext(r)
			if r.config.values[key] = c.evaluate(value); key == "enabled" {
				r.disabling = c.switches.off
			}
		}
	}
	if r.node.Kind == explain.Seed && r.node.Path != "" {
		l.readSeed(r)
	}
}

// evaluate renders a value of a YAML file, if it is a template. One that fails is unknown.
func (l *loader) evaluate(r *resource, value jinja.Value) jinja.Value {
	return l.newContext(r).evaluate(value)
}

// schema is where dbt builds a resource, unless the project has its own generate_schema_name.
func (l *loader) schema(r *resource) string {
	if r.node.Kind == explain.Source {
		return cmp.Or(r.config.text("schema"), r.group)
	}
	return strings.TrimSuffix(text(at(l.target, "schema"))+"_"+r.config.text("schema"), "_")
}

func (r *resource) identifier() string {
	return cmp.Or(r.config.text("identifier"), r.config.text("alias"), r.versioned("_v"))
}

func (r *resource) versioned(separator string) string {
	if r.version == "" {
		return r.name
	}
	return r.name + separator + r.version
}

func (r *resource) disabled() bool {
	if r.final.values != nil {
		return isFalse(r.final.values["enabled"])
	}
	return isFalse(r.config.values["enabled"])
}
