package dbt

import (
	"cmp"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/jinja"
)

// context is the names that one resource's template sees, and what it does with them.
type context struct {
	*loader
	// self is nil for a value that belongs to no resource.
	self *resource
	pack *pack
	rendering
	// patient says that the columns of other models may be worked out.
	patient  bool
	switches switches
}

func (l *loader) newContext(r *resource) *context {
	c := &context{loader: l, self: r, pack: l.packages[0]}
	if r != nil {
		c.pack = r.pack
	}
	return c
}

// members is an object whose attributes a function gives, or nil.
type members struct{ get func(name string) jinja.Value }

func (m *members) Attr(name string) (jinja.Value, bool) {
	value := m.get(name)
	return value, value != nil
}

func giving(value jinja.Value) jinja.Func { return func(*jinja.Call) jinja.Value { return value } }

// Attr implements jinja.Object.
func (c *context) Attr(name string) (jinja.Value, bool) {
	if value := c.global(name); value != nil {
		return value, true
	}
	if macro := c.macro(name); macro != nil {
		return macro, true
	}
	if builtIn()[name] != nil || c.loader.pack(name) != nil {
		return &members{func(member string) jinja.Value { return orNil(c.macro(name + "." + member)) }}, true
	}
	return nil, false
}

func orNil(macro *jinja.Macro) jinja.Value {
	if macro == nil {
		return nil
	}
	return macro
}

func (c *context) global(name string) jinja.Value {
	switch name {
	case "ref", "source":
		return jinja.Func(func(call *jinja.Call) jinja.Value { return c.refer(call, name) })
	case "var":
		return jinja.Func(c.variable)
	case "env_var":
		// The environment is never read: it holds secrets, and is not that of the project's runs.
		return jinja.Func(func(call *jinja.Call) jinja.Value { return call.ArgOr(1, "default", call.Opaque(name)) })
	case "fromjson", "fromyaml":
		return jinja.Func(c.decode)
	case "doc":
		return jinja.Func(c.doc)
	case "target":
		return cmp.Or(c.target, &jinja.Dict{})
	case "project_name":
		return c.packages[0].name
	case "execute":
		return true
	case "flags":
		return jinja.NewDict("FULL_REFRESH", false, "WHICH", "run")
	case "is_incremental", "should_full_refresh":
		return giving(false)
	case "log", "print", "statement":
		return giving("")
	case "run_started_at", "invocation_id", "dbt_version", "invocation_args_dict", "selected_resources":
		return jinja.NewUnknown(name)
	case "exceptions":
		return jinja.NewDict("warn", giving(""), "raise_compiler_error", jinja.Func(c.raise))
	case "builtins":
		return &members{c.global}
	}
	if c.final.values == nil {
		return nil
	}
	return c.modelGlobal(name)
}

// modelGlobal has the names that only a resource's own SQL sees.
func (c *context) modelGlobal(name string) jinja.Value {
	switch name {
	case "config":
		return &configurer{c}
	case "this":
		return &relation{context: c, text: "this." + sqlName(c.self.name), schema: c.schema(c.self), identifier: c.self.identifier()}
	case "model":
		return c.graphNode(c.self)
	case "graph":
		return c.graph().value
	case "adapter":
		return &members{c.adapter}
	case "api":
		return jinja.NewDict(
			"Column", jinja.NewDict("translate_type", jinja.Func(c.translateType)),
			"Relation", jinja.NewDict("create", jinja.Func(func(call *jinja.Call) jinja.Value { return c.relationAt(call) })))
	}
	return nil
}

// decode is fromjson too, since JSON is YAML. A macro tends to decode one long text for every model.
func (c *context) decode(call *jinja.Call) jinja.Value {
	if unknown, is := call.Arg(0, "string").(jinja.Unknown); is {
		return unknown
	}
	written := strings.TrimSpace(call.TextArg(0, "string"))
	call.Spend(4 * len(written))
	value, done := c.decoded.Load(written)
	if !done {
		var err error
		if value, err = parseValue(written); err != nil {
			return call.Arg(1, "default")
		}
		c.decoded.Store(written, value)
	}
	return call.Copy(value)
}

// raise stops the template, unless it may have come here only by what was assumed.
func (c *context) raise(call *jinja.Call) jinja.Value {
	if call.Assuming() {
		return ""
	}
	return call.Fail("%.300s", call.TextArg(0, "msg"))
}

func (c *context) doc(call *jinja.Call) jinja.Value {
	name := call.TextArg(max(len(call.Positional)-1, 0), "")
	if c.docs[name] == nil {
		return call.Fail("there is no docs block %s", name)
	}
	return strings.TrimSpace(call.Include(c.docs[name]))
}

// configurer is config, which is called to set configs, and asked for them.
type configurer struct{ *context }

// Call implements jinja.Callable.
func (c *configurer) Call(call *jinja.Call) jinja.Value {
	for _, given := range []*jinja.Dict{dict(call.Arg(0, "")), &call.Named} {
		for key, value := range given.All() {
			if c.final.set(text(key), call.Copy(value)); key == "enabled" && !c.switches.on {
				c.switches.disabling = c.switches.off
			}
			for _, hook := range items(value) {
				if sql := cmp.Or(text(at(hook, "sql")), text(hook)); strings.HasSuffix(text(key), "hook") {
					c.mention(referencesIn(sql, anyReference).Mentions)
				}
			}
		}
	}
	return ""
}

func (c *configurer) Attr(name string) (jinja.Value, bool) {
	return jinja.Func(func(call *jinja.Call) jinja.Value {
		if value, set := c.final.values[call.TextArg(0, "name")]; set {
			return call.Copy(value)
		}
		return call.Arg(1, "default")
	}), name == "get" || name == "require"
}
