package dbt

import (
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/jinja"
)

// variable looks a var up in dbt's order, for a node of a package.
func (l *loader) variable(of *pack, name string) (jinja.Value, bool) {
	own, its := at(l.packages[0].project, "vars"), at(of.project, "vars")
	for _, vars := range []jinja.Value{l.vars, at(l.settings, "vars"), at(own, of.name), own, at(its, of.name), its} {
		if value, set := dict(vars).Attr(name); set {
			return value, true
		}
	}
	return nil, false
}

// switches finds the vars that keep a model disabled. Its SQL is then read as if they were true,
// since many a model has none for when they are not.
type switches struct {
	// off are the vars that were read and were false, and disabling those of them that enabled came from.
	off, disabling []string
	// matter says that the SQL reads one of those too, and on that they are now taken to be true.
	matter, on bool
}

func (s *switches) read(name string, value jinja.Value) jinja.Value {
	if value != false {
		return value
	}
	disabling := slices.Contains(s.disabling, name)
	if s.matter = s.matter || disabling; !slices.Contains(s.off, name) {
		s.off = append(s.off, name)
	}
	return s.on && disabling
}

func (c *context) variable(call *jinja.Call) jinja.Value {
	name := call.TextArg(0, "var_name")
	value, set := c.loader.variable(c.pack, name)
	if template, is := value.(string); is && isTemplate(template) {
		return c.nested(call, template)
	}
	if !set {
		value = call.ArgOr(1, "default", jinja.Unknown{Origin: "the var " + name, Text: jinja.NewUnknown("var_" + name).Text})
	}
	call.Spend(len(c.switches.off))
	return c.switches.read(name, call.Copy(value))
}

func isTemplate(value string) bool {
	return strings.Contains(value, "{{") || strings.Contains(value, "{%") || strings.Contains(value, "{#")
}

// nested renders a var that is a template itself.
func (c *context) nested(call *jinja.Call, value string) jinja.Value {
	template, err := jinja.Parse(call.Text(value))
	if err != nil {
		return value
	}
	return marked(call.Include(template))
}

func (c *context) evaluate(value jinja.Value) jinja.Value {
	written, is := value.(string)
	if !is || !isTemplate(written) {
		return value
	}
	rendered, err := c.expand(written)
	if err != nil {
		return jinja.NewUnknown("template")
	}
	return marked(rendered)
}

func (c *context) expand(written string) (string, error) {
	template, err := jinja.Parse(written)
	if err != nil {
		return "", err
	}
	output, err := template.Render(c)
	return output.Text, err
}

// marked is a text as a value, which is unknown if a part of it is.
func marked(rendered string) jinja.Value {
	if _, name, partly := strings.Cut(rendered, jinja.OpaqueStart); partly {
		origin, _, _ := strings.Cut(name, "(")
		return jinja.Unknown{Origin: origin, Text: rendered}
	}
	return rendered
}
