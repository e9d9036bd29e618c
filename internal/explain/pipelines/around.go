package pipelines

import (
	"maps"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

// Around keeps what bears on some nodes, as a person names them: all that they feed, and all that any of
// this needs. Its graph says the same of those nodes as the whole one does, and the rest's SQL is never read.
func (c Contents) Around(names ...string) (Contents, error) {
	w := webOf(c)
	var starts []string
	for i, found := range w.find(names) {
		if len(found) == 0 {
			return c, explain.NotFound(names[i], w.nodeNames)
		}
		starts = append(starts, found...)
	}
	return c.only(w.around(starts)), nil
}

// Changing gives the same part of some contents before and after other bodies take their ids' places:
// the part that a review of this has to look at.
func (c Contents) Changing(members ...v1alpha1.Member) (base, head Contents) {
	var changed []string
	for _, member := range members {
		changed = append(changed, nameOf(member))
	}
	w := webOf(c)
	kept := w.around(changed)
	w.add(Contents{Catalog: c.Catalog, Settings: c.Settings}.With(members...))
	maps.Copy(kept, w.around(changed))
	base = c.only(kept)
	return base, base.With(members...)
}

// Pins are all that the Objects pin or run, directly or not.
func (c Contents) Pins() []v1alpha1.Ref {
	var pins plan.Pins
	for _, object := range c.Objects {
		pins = append(pins, bodyOf(object).Pins()...)
	}
	return plan.Closure(pins, c.Catalog)
}

func (c Contents) only(kept map[string]bool) Contents {
	c.Objects = slices.DeleteFunc(slices.Clone(c.Objects), func(object v1alpha1.Object) bool {
		name := linkName(object)
		return name != "" && !kept[name]
	})
	return c
}

// web is how a workspace's objects and stored tables hang together, by name.
type web struct {
	links map[string]*links
	// users need a name, and fillers write to it.
	users, fillers map[string][]string
	// ruled are the models of the business rules. A graph warns of a rule whose model it lacks.
	ruled []string
}

func webOf(c Contents) *web {
	w := &web{links: make(map[string]*links, len(c.Objects)), users: make(map[string][]string, len(c.Objects)), fillers: map[string][]string{}}
	w.add(c)
	return w
}

// add takes objects in, each in place of the one that had its name.
func (w *web) add(c Contents) {
	for _, l := range linksOfAll(c) {
		if old, found := w.links[l.name]; found {
			old.eachTie(w, func(names []string) []string {
				return slices.DeleteFunc(names, func(name string) bool { return name == l.name })
			})
		}
		if l.name != "" {
			w.links[l.name] = l
			l.eachTie(w, func(names []string) []string { return append(names, l.name) })
		}
	}
	if c.Settings != nil {
		var models []string
		for _, rule := range c.Settings.Rules {
			for _, scope := range rule.AppliesTo {
				models = append(models, scope.Model)
			}
		}
		w.ruled = slices.Concat(w.find(models)...)
	}
}

// eachTie changes the lists of users and of fillers in which an object belongs.
func (l *links) eachTie(w *web, change func(names []string) []string) {
	for _, need := range l.needs {
		w.users[need] = change(w.users[need])
	}
	for _, table := range l.fills {
		w.fillers[table] = change(w.fillers[table])
	}
}

// find gives, for each name, the nodes that Graph.Find would consider, and for each of those one object that brings it into a graph.
func (w *web) find(names []string) [][]string {
	if len(names) == 0 {
		return nil
	}
	// By a name's spelling, and then by node.
	byName, byShort := map[string]map[string]string{}, map[string]map[string]string{}
	for _, name := range names {
		byName[explain.Spelling(name)], byShort[explain.Spelling(name)] = map[string]string{}, map[string]string{}
	}
	for object, l := range w.links {
		for _, node := range l.nodes {
			for _, nodes := range [...]map[string]string{byName[node.spelled], byShort[node.short]} {
				if nodes != nil {
					nodes[node.name] = max(nodes[node.name], object)
				}
			}
		}
	}
	found := make([][]string, len(names))
	for i, name := range names {
		nodes := byName[explain.Spelling(name)]
		if len(nodes) == 0 {
			nodes = byShort[explain.Spelling(name)]
		}
		found[i] = slices.AppendSeq(slices.Collect(maps.Keys(nodes)), maps.Values(nodes))
	}
	return found
}

func (w *web) nodeNames(yield func(string) bool) {
	for _, l := range w.links {
		for _, node := range l.nodes {
			if !yield(node.name) {
				return
			}
		}
	}
}

func (w *web) around(starts []string) map[string]bool {
	return w.needed(slices.Collect(maps.Keys(closure(starts, w.downstream))))
}

// needed is some names, with all that it takes to read them.
func (w *web) needed(names []string) map[string]bool {
	return closure(slices.Concat(names, w.ruled), w.upstream)
}

func (w *web) downstream(name string) []string {
	if l := w.links[name]; l != nil {
		return slices.Concat(w.users[name], l.fills)
	}
	return w.users[name]
}

func (w *web) upstream(name string) []string {
	l := w.links[name]
	switch {
	case l == nil:
		return w.fillers[name]
	case strings.HasPrefix(name, prefixes[v1alpha1.KindTemplate]) && len(w.users[name]) > 0:
		// A template is read in the setting of the last that pins it.
		return append(slices.Clip(l.needs), slices.Max(w.users[name]))
	default:
		return l.needs
	}
}

func closure(queue []string, step func(string) []string) map[string]bool {
	reached := map[string]bool{}
	for queue = slices.Clone(queue); len(queue) > 0; queue = queue[1:] {
		if !reached[queue[0]] {
			reached[queue[0]], queue = true, append(queue, step(queue[0])...)
		}
	}
	return reached
}
