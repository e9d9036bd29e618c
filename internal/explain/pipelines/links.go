package pipelines

import (
	"math/rand/v2"

	"k8s.io/utils/lru"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/cores"
	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

// links is what loading one object alone tells of it.
type links struct {
	name string
	// needs are the objects that it pins or runs, and the stored tables that it names. It writes to those in fills.
	needs, fills []string
	nodes        []spelledNode
	// stamp is another each time that they are worked out.
	stamp uint64
	// The rest is what this was worked out from. Of pins, it has the hashes of those that can change.
	generation int64
	dialects   map[string]v1alpha1.Dialect
	pins       []v1alpha1.Digest
}

// spelledNode has a node's name, and both of its names as Graph.Find compares them.
type spelledNode struct{ name, spelled, short string }

// linked keeps the links of stored objects, by UID. Each takes about a kilobyte.
var linked = lru.New(100_000)

// linkName is "" for an object that has no place in a graph.
func linkName(object v1alpha1.Object) string {
	if table, isTable := object.(*v1alpha1.LakeTable); isTable {
		return "laketable:" + table.Name
	}
	return nameOf(object)
}

func linksOfAll(c Contents) []*links {
	each := make([]*links, len(c.Objects))
	var unknown []int
	for i, object := range c.Objects {
		if kept, found := linked.Get(object.GetUID()); found && kept.(*links).hold(object, c.Catalog) {
			each[i] = kept.(*links)
		} else {
			unknown = append(unknown, i)
		}
	}
	cores.Each(unknown, func(i int) {
		if each[i] = linksOf(c.Objects[i], c.Catalog); c.Objects[i].GetUID() != "" {
			linked.Add(c.Objects[i].GetUID(), each[i])
		}
	})
	return each
}

func linksOf(object v1alpha1.Object, catalog plan.Catalog) *links {
	l := &links{name: linkName(object), stamp: rand.Uint64(), generation: object.GetGeneration(), dialects: map[string]v1alpha1.Dialect{}}
	version, frozen := object.(v1alpha1.Version)
	frozen = frozen && version.Observed().State.Committed()
	bodies := []v1alpha1.Definition{bodyOf(object)}
	for _, pin := range plan.Closure(bodies[0], catalog) {
		l.needs = append(l.needs, NodeName(pin.Kind, pin.ID))
		body, found := catalog.Definition(pin)
		if found {
			bodies = append(bodies, body)
		}
		if !frozen || !found {
			l.pins = append(l.pins, v1alpha1.Digest{Ref: pin, Hash: hashIn(catalog, pin)})
		}
	}
	for _, body := range bodies {
		for _, datasource := range v1alpha1.DatasourcesOf(body) {
			l.dialects[datasource] = dialectIn(catalog, datasource)
		}
	}
	alone := load(Contents{Catalog: catalog, Objects: []v1alpha1.Object{object}})
	for _, node := range alone.project.Nodes {
		l.nodes = append(l.nodes, spelledNode{node.Name, explain.Spelling(node.Name), explain.Spelling(node.Short)})
	}
	_, describes := object.(*v1alpha1.LakeTable)
	for _, table := range alone.tables {
		if l.needs = append(l.needs, table.Name); describes || table.Kind == explain.Table {
			l.fills = append(l.fills, table.Name)
		}
		l.dialects[table.Group] = dialectIn(catalog, table.Group)
	}
	return l
}

// bodyOf is an object's definition, or else one that pins what the object runs.
func bodyOf(object v1alpha1.Object) v1alpha1.Definition {
	switch object := object.(type) {
	case v1alpha1.Member:
		return object.Definition()
	case *v1alpha1.Endpoint:
		return plan.Pins{object.Spec.Pipeline.Ref(v1alpha1.KindPipeline)}
	case *v1alpha1.Schedule:
		return plan.Pins{object.Spec.Pipeline.Ref(v1alpha1.KindPipeline)}
	default:
		return plan.Pins{}
	}
}

// hold reports whether loading the object again would give the same.
func (l *links) hold(object v1alpha1.Object, catalog plan.Catalog) bool {
	for datasource, dialect := range l.dialects {
		if dialectIn(catalog, datasource) != dialect {
			return false
		}
	}
	for _, pin := range l.pins {
		if hashIn(catalog, pin.Ref) != pin.Hash {
			return false
		}
	}
	return l.generation == object.GetGeneration()
}

func dialectIn(catalog plan.Catalog, datasource string) v1alpha1.Dialect {
	if spec, found := catalog.Datasource(datasource); found {
		return spec.Dialect
	}
	return ""
}

func hashIn(catalog plan.Catalog, ref v1alpha1.Ref) string {
	if definition, found := catalog.Definition(ref); found {
		return v1alpha1.Hash(definition)
	}
	return ""
}
