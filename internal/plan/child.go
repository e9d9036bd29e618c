package plan

import (
	"encoding/json"
	"fmt"
	"regexp"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// Child is the run that a PIPELINE node makes.
type Child struct {
	Pipeline   v1alpha1.Pin                    `json:"pipeline"`
	Hash       string                          `json:"hash"`
	Parameters map[string]apiextensionsv1.JSON `json:"parameters,omitempty"`
	Plan       *Plan                           `json:"-"`
}

// ChildOf returns the pipeline that a pin means.
func ChildOf(catalog Catalog, pin v1alpha1.Pin) (*v1alpha1.PipelineDefinition, error) {
	ref := pin.Ref(v1alpha1.KindPipeline)
	if definition, found := catalog.Definition(ref); found {
		return definition.(*v1alpha1.PipelineDefinition), nil
	}
	return nil, Missing(catalog, ref, fault.ChildNotFound, fault.ChildVersionNotFound)
}

// addChild makes the run need all that a child does. So a draft cannot write through a release.
func (b *builder) addChild(node *v1alpha1.Node) error {
	ref := node.Pipeline.Ref(v1alpha1.KindPipeline)
	outline, begun := b.outlines[ref]
	if begun && outline == nil {
		return fault.ChildSelfReference.Errorf("%s runs itself", ref.ID)
	}
	if !begun {
		definition, err := ChildOf(b.templates.catalog, *node.Pipeline)
		if err != nil {
			return err
		}
		// A caller whom a child would refuse is refused before anything runs.
		if _, problems := b.Caller.Bind(definition.Parameters, nil, "parameters"); len(problems) > 0 {
			return problems[0].Code.Errorf("%s v%d: %s: %s", ref.ID, ref.Version, problems[0].Path, problems[0].Message)
		}
		child := newBuilder(b.request(definition, nil), b.templates, nil)
		child.outlines, b.outlines[ref] = b.outlines, nil
		if outline, err = child.build(); err != nil {
			return fmt.Errorf("%s v%d: %w", ref.ID, ref.Version, err)
		}
		b.outlines[ref] = outline
	}
	for _, key := range outline.window {
		if _, given := node.Parameters[key]; given {
			continue
		}
		if err := b.require(key); err != nil {
			return fmt.Errorf("%s v%d: %w", ref.ID, ref.Version, err)
		}
	}
	b.allow(outline.Timeout)
	b.plan.Datasources = append(b.plan.Datasources, outline.Datasources...)
	b.plan.Writes = append(b.plan.Writes, outline.Writes...)
	b.plan.ChildrenMb = max(b.plan.ChildrenMb, outline.ScratchMb())
	return nil
}

// atOnce is a bound on how many nodes of one type run at the same time.
func (b *builder) atOnce(nodeType v1alpha1.NodeType) int {
	var nodes []int
	overlap := false
	for i := range b.definition.Nodes {
		if b.definition.Nodes[i].Type == nodeType {
			overlap = overlap || len(nodes) > 0 && !b.graph.DependsOn(i, nodes[len(nodes)-1])
			nodes = append(nodes, i)
		}
	}
	if !overlap {
		return min(len(nodes), 1)
	}
	return min(len(nodes), b.plan.Parallel)
}

func (c *Context) request(definition *v1alpha1.PipelineDefinition, parameters map[string]apiextensionsv1.JSON) Request {
	return Request{Definition: definition, Parameters: parameters, Caller: c.Caller, Released: c.Released, Rehearse: c.Rehearse, Limits: c.Limits, Now: c.Now}
}

// child plans a PIPELINE node's run. It is for the same window of time, unless the node says otherwise.
func (c *Context) child(node *v1alpha1.Node, values map[string]datatype.Value) (*Child, error) {
	definition, err := ChildOf(c.Frozen, *node.Pipeline)
	if err != nil {
		return nil, err
	}
	child := &Child{
		Pipeline: node.Pipeline.Ref(v1alpha1.KindPipeline).Pin, Hash: v1alpha1.Hash(definition),
		Parameters: map[string]apiextensionsv1.JSON{},
	}
	for _, key := range []string{IntervalStart, IntervalEnd} {
		_, undeclared := Undeclared(definition)[key]
		if value, given := values[key]; given && undeclared {
			child.Parameters[key] = apiextensionsv1.JSON{Raw: value.JSON()}
		}
	}
	for name, given := range node.Parameters {
		if key, refers := Reference(given); refers {
			given.Raw = values[key].JSON()
		}
		child.Parameters[name] = given
	}
	if child.Plan, err = Run(c.request(definition, child.Parameters), c.Frozen); err != nil {
		return nil, fmt.Errorf("%s v%d: %w", child.Pipeline.ID, child.Pipeline.Version, err)
	}
	return child, nil
}

var reference = regexp.MustCompile(`^\$\{(\w+)\}$`)

// Reference returns the key of a value that is written "${key}".
func Reference(given apiextensionsv1.JSON) (key string, refers bool) {
	var text string
	_ = json.Unmarshal(given.Raw, &text) // What is not text is no reference.
	if parts := reference.FindStringSubmatch(text); parts != nil {
		return parts[1], true
	}
	return "", false
}
