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
	for _, name := range names {
		found := w.find(name)
		if len(found) == 0 {
			return c, explain.NotFound(name, w.nodeNames)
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
	head = c.With(members...)
	kept := webOf(c).around(changed)
	maps.Copy(kept, webOf(head).around(changed))
	return c.only(kept), head.only(kept)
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
	w := &web{links: linksOfAll(c), users: make(map[string][]string, len(c.Objects)), fillers: map[string][]string{}}
	for name, l := range w.links {
		for _, need := range l.needs {
			w.users[need] = append(w.users[need], name)
		}
		for _, table := range l.fills {
			w.fillers[table] = append(w.fillers[table], name)
		}
	}
	if c.Settings != nil {
		for _, rule := range c.Settings.Rules {
			for _, scope := range rule.AppliesTo {
				w.ruled = append(w.ruled, w.find(scope.Model)...)
			}
		}
	}
	return w
}

// find names each node that Graph.Find would consider, and one object that brings it into a graph.
func (w *web) find(name string) []string {
	wanted := explain.Spelling(name)
	byName, byShort := map[string]string{}, map[string]string{}
	for object, l := range w.links {
		for _, node := range l.nodes {
			if node.spelled == wanted {
				byName[node.name] = max(byName[node.name], object)
			} else if node.short == wanted {
				byShort[node.name] = max(byShort[node.name], object)
			}
		}
	}
	if len(byName) == 0 {
		byName = byShort
	}
	return slices.AppendSeq(slices.Collect(maps.Keys(byName)), maps.Values(byName))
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
