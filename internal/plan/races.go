package plan

import (
	"fmt"
	"slices"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
)

// Race is a node whose use of a scratch table would depend on which node happened to run first.
type Race struct {
	Node, Writer int
	Message      string
}

// Writers are the nodes that make a scratch table, and those that change it afterwards.
type Writers struct{ Makers, Changers []int }

// Writers lists them by table. tables holds what each node's statement names in scratch.
func (g *Graph) Writers(tables []sqltext.Tables) map[string]Writers {
	writers := map[string]Writers{}
	for node := range g.nodes {
		made := tables[node].Creates
		if g.nodes[node].Target() == v1alpha1.TargetScratch {
			made = []string{g.nodes[node].Output.Table}
		}
		for _, table := range made {
			writers[table] = Writers{append(writers[table].Makers, node), writers[table].Changers}
		}
		for _, table := range tables[node].Changes {
			writers[table] = Writers{writers[table].Makers, append(writers[table].Changers, node)}
		}
	}
	return writers
}

// Races finds them all, one for each node and table.
func (g *Graph) Races(tables []sqltext.Tables) []Race {
	writers := g.Writers(tables)
	var races []Race
	report := func(node int, verb, table string, writer int) {
		races = append(races, Race{node, writer, fmt.Sprintf("%s %s the scratch table %s, but does not depend on %s, which writes it",
			g.nodes[node].ID, verb, table, g.nodes[writer].ID)})
	}
	for node, used := range tables {
		unordered := func(other int) bool { return other != node && !g.Ordered(node, other) }
		precedes := func(other int) bool { return other == node || g.DependsOn(node, other) }
		for _, table := range used.Reads {
			makers, changers := writers[table].Makers, writers[table].Changers
			all := slices.Concat(makers, changers)
			if len(makers) > 0 && !slices.ContainsFunc(makers, precedes) {
				report(node, "reads", table, makers[0])
			} else if at := slices.IndexFunc(all, unordered); at >= 0 {
				report(node, "reads", table, all[at])
			}
		}
		for _, table := range used.Changes {
			makers := writers[table].Makers
			if at := slices.IndexFunc(makers, unordered); at >= 0 && !slices.Contains(used.Reads, table) {
				report(node, "changes", table, makers[at])
			}
		}
	}
	return races
}
