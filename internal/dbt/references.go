package dbt

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/jinja"
)

// reference is what a ref or a source names.
type reference struct{ pack, source, name, version string }

func referenceOf(function string, args *jinja.Args) (to reference, ok bool) {
	names := texts(jinja.NewList(args.Positional...))
	if function == "source" {
		to = reference{source: text(args.Arg(0, "source_name")), name: text(args.Arg(1, "table_name"))}
		return to, to.source != "" && to.name != ""
	}
	if len(names) == 0 || len(names) != len(args.Positional) {
		return to, false
	}
	to = reference{name: names[len(names)-1], version: cmp.Or(text(at(&args.Named, "v")), text(at(&args.Named, "version")))}
	if len(names) > 1 {
		to.pack = names[0]
	}
	return to, true
}

func (r *resource) reference() reference {
	return reference{pack: r.pack.name, source: r.group, name: r.name, version: r.version}
}

// table is how SQL spells the reference. It has two parts, so that no CTE can hide it.
func (to reference) table() string {
	schema := "ref"
	if to.source != "" {
		schema = "source_" + to.source
	} else if to.pack != "" {
		schema = "ref_" + to.pack
	}
	if to.version != "" {
		schema += "_v" + to.version
	}
	return sqlName(schema) + "." + sqlName(to.name)
}

func (to reference) String() string {
	return strings.Join(texts(jinja.NewList(cmp.Or(to.source, to.pack), to.name, strings.TrimSuffix("v"+to.version, "v"))), ".")
}

// index files the resources by name, those that are enabled first.
func (l *loader) index() {
	l.referable, l.sources = map[string][]*resource{}, map[string][]*resource{}
	for _, disabled := range []bool{false, true} {
		for _, r := range l.resources {
			switch r.off = r.disabled(); {
			case r.off != disabled, r.node.Kind == explain.Exposure:
			case r.node.Kind == explain.Source:
				l.sources[r.qualified()] = append(l.sources[r.qualified()], r)
			default:
				l.referable[r.name] = append(l.referable[r.name], r)
			}
		}
	}
}

// resolve finds what a reference in a package means, or nil.
func (l *loader) resolve(from *pack, to reference) (found *resource) {
	candidates := l.referable[to.name]
	if to.source != "" {
		candidates = l.sources[to.source+"."+to.name]
	}
	for _, r := range candidates {
		switch {
		case to.pack != "" && to.pack != r.pack.name, r.version != to.version && (to.version != "" || !r.latest):
		case found == nil, r.pack == from && found.pack != from && !r.off:
			found = r
		}
	}
	return found
}

// name gives each node its name, and returns those that are kept. Of two with one name in one
// package, the one that is disabled is left out.
func (l *loader) name() (kept []*resource) {
	taken := map[string]*resource{}
	rank := func(r *resource) int {
		return slices.Index([]bool{r.node.Kind == explain.Exposure, r.disabled(), true}, true)
	}
	for _, r := range slices.SortedStableFunc(slices.Values(l.resources), func(a, b *resource) int { return rank(b) - rank(a) }) {
		name := r.qualified()
		if other := taken[name]; other != nil && r.node.Kind == explain.Exposure {
			name = "exposure." + name
		} else if other != nil && other.pack != r.pack {
			name = r.pack.name + "." + name
		}
		r.node.Name = name
		if other := taken[name]; other == nil {
			taken[name], kept = r, append(kept, r)
		} else if !r.disabled() {
			l.warn(name, r.node.Path, "this is passed over: %s defines %s too", other.node.Path, name)
		}
	}
	return kept
}

// link turns the references into edges, and returns the nodes, with one for each name that nothing defines.
func (l *loader) link(kept []*resource) []*explain.Node {
	nodes := map[string]*explain.Node{}
	for _, r := range kept {
		nodes[r.node.Name] = r.node
	}
	nameOf := func(r *resource, to reference) string {
		if found := l.resolve(r.pack, to); found != nil {
			return found.node.Name
		}
		if name := to.String(); nodes[name] == nil {
			l.warn(r.node.Name, r.node.Path, "it refers to %s, which the project does not define; if a package does, run dbt deps", name)
			nodes[name] = &explain.Node{Name: name, Short: to.name, Kind: explain.Source, Group: to.source, Description: "The project refers to this, and does not define it."}
		}
		return to.String()
	}
	for _, r := range kept {
		r.node.Tables = map[string]string{}
		for _, to := range r.references {
			r.node.Parents = append(r.node.Parents, nameOf(r, to))
		}
		for table, to := range r.tables() {
			r.node.Tables[table] = nameOf(r, to)
		}
	}
	l.warnOfCycles(kept, nodes)
	for _, r := range kept {
		for _, to := range r.mentioned {
			// A macro may mention the very model that calls it, for its other callers.
			if name := nameOf(r, to); !slices.Contains(r.node.Parents, name) && !needs(nodes, name, r.node.Name, map[string]bool{}) {
				r.node.Parents = append(r.node.Parents, name)
			}
		}
		slices.Sort(r.node.Parents)
		r.node.Parents = slices.Compact(r.node.Parents)
	}
	return slices.SortedFunc(maps.Values(nodes), func(a, b *explain.Node) int { return cmp.Compare(a.Name, b.Name) })
}

func needs(nodes map[string]*explain.Node, name, needed string, seen map[string]bool) bool {
	if name == needed || seen[name] {
		return name == needed
	}
	seen[name] = true
	return slices.ContainsFunc(nodes[name].Parents, func(parent string) bool { return needs(nodes, parent, needed, seen) })
}

// warnOfCycles names each reference that closes one.
func (l *loader) warnOfCycles(kept []*resource, nodes map[string]*explain.Node) {
	seen, open := map[string]bool{}, map[string]bool{}
	var visit func(node *explain.Node)
	visit = func(node *explain.Node) {
		if seen[node.Name] || node.Output == Disabled {
			return
		}
		seen[node.Name], open[node.Name] = true, true
		for _, parent := range node.Parents {
			if open[parent] {
				l.warn(node.Name, node.Path, "it refers to %s, which is made from it; dbt refuses such a cycle", parent)
			}
			visit(nodes[parent])
		}
		delete(open, node.Name)
	}
	for _, r := range kept {
		visit(r.node)
	}
}
