package dbt

import (
	"cmp"
	"embed"
	"slices"
	"strings"
	"sync"

	"github.com/datapipelines-dev/datapipelines/internal/jinja"
)

//go:embed macros/*.sql
var macroFiles embed.FS

// builtIn has our own versions of the macros of dbt and of dbt_utils, by package. They are used
// even where the package is installed, since they do without what only a warehouse knows.
var builtIn = sync.OnceValue(func() map[string]map[string]*jinja.Macro {
	packages := map[string]map[string]*jinja.Macro{"dbt": {}, "dbt_utils": {}}
	for name, macros := range packages {
		content, _ := macroFiles.ReadFile("macros/" + name + ".sql")
		template, err := jinja.Parse(string(content))
		if err != nil {
			panic("dbt: macros/" + name + ".sql: " + err.Error())
		}
		for _, macro := range template.Macros {
			macros[macro.Name] = macro
		}
	}
	return packages
})

// macro finds what a name such as cents or dbt_utils.star calls.
func (c *context) macro(name string) *jinja.Macro {
	packageName, member, qualified := strings.Cut(name, ".")
	if !qualified {
		if macro := cmp.Or(c.pack.macros[name], c.packages[0].macros[name]); macro != nil {
			return macro
		}
		packageName, member = "dbt", name
	}
	if ours := builtIn()[packageName][member]; ours != nil {
		return cmp.Or(c.dispatch(member, c.packages[0]), ours)
	}
	for _, p := range c.packages {
		// A package's macros call each other without its name.
		if macro := p.macros[member]; macro != nil && (!qualified || p.name == packageName) {
			return macro
		}
	}
	return nil
}

var parentAdapters = map[string]string{"redshift": "postgres", "databricks": "spark"}

// dispatch finds the version of a macro for the dialect.
func (c *context) dispatch(name string, among ...*pack) *jinja.Macro {
	for _, p := range among {
		for _, prefix := range []string{string(c.Dialect), parentAdapters[string(c.Dialect)], "default"} {
			if macro := p.macros[prefix+"__"+name]; macro != nil {
				return macro
			}
		}
	}
	return nil
}

func (c *context) dispatched(call *jinja.Call) jinja.Value {
	name, namespace := call.TextArg(0, "macro_name"), text(call.Arg(1, "macro_namespace"))
	among := slices.DeleteFunc([]*pack{c.packages[0], c.loader.pack(namespace)}, func(p *pack) bool { return p == nil })
	if namespace == "" {
		among = c.packages
	}
	if macro := cmp.Or(c.dispatch(name, among...), builtIn()[cmp.Or(namespace, "dbt")][name]); macro != nil {
		return macro
	}
	return jinja.Undefined{Name: name}
}
