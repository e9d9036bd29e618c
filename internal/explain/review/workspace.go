package review

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/explain/pipelines"
	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
	"github.com/datapipelines-dev/datapipelines/internal/explain/words"
)

// A review looks behind so many moved pins, one within another, and so many in all. Each look loads two graphs.
const (
	pinDepth = 3
	maxLooks = 100
)

// Workspaces is Compare for two versions of a workspace. It also says what lies behind a pin that moved,
// and compares the documents that have no place in a graph, such as Datasources.
func Workspaces(base, head pipelines.Contents) *Review {
	return workspaces(base, head, pinDepth, new(maxLooks))
}

func workspaces(base, head pipelines.Contents, depth int, looks *int) *Review {
	// What pins an id is then in reach of a change to it, if only once the pin moves.
	base.Repinned, head.Repinned = true, true
	var memory query.Memory
	r := compare(explain.NewGraphAgain(pipelines.Load(base), &memory), explain.NewGraphAgain(pipelines.Load(head), &memory))
	for i := range r.Changes {
		change := &r.Changes[i]
		for _, finding := range change.Findings {
			if pins := finding.moved; pins != nil && (!shows(r.base, base, pins[0]) || !shows(r.head, head, pins[1])) {
				change.Findings = append(change.Findings, behind(base, head, *pins, depth-1, looks)...)
			}
		}
	}
	for i, reached := range r.Affected {
		r.Affected[i].Pinned = r.heldBack(head, reached.Node)
	}
	r.documents(base, head)
	r.Summary = r.summary(nothingChanged)
	return r.Review
}

// shows reports whether a pin means the body that a graph has for its id.
func shows(g *explain.Graph, contents pipelines.Contents, ref v1alpha1.Ref) bool {
	node := g.Node(pipelines.NodeName(ref.Kind, ref.ID))
	pinned, found := contents.Catalog.Definition(ref)
	return ref.Version == 0 || node != nil && found && reflect.DeepEqual(node.Spec, any(pinned))
}

// behind lists how the version that a pin has moved to differs from the one that it left.
func behind(base, head pipelines.Contents, pins [2]v1alpha1.Ref, depth int, looks *int) (findings []Finding) {
	if *looks--; *looks < 0 || depth < 0 {
		return []Finding{{Topic: Pin, Text: "What differs between those versions of " + pins[1].ID + " is not worked out, since so many pins moved."}}
	}
	for i, contents := range []*pipelines.Contents{&base, &head} {
		definition, found := contents.Catalog.Definition(pins[i])
		if !found {
			return nil
		}
		alone := v1alpha1.FamilyOf(pins[i].Kind).NewWorkingCopy()
		alone.SetName(v1alpha1.ObjectName(pins[i].ID))
		reflect.ValueOf(alone.Definition()).Elem().Set(reflect.ValueOf(definition).Elem())
		contents.Objects = []v1alpha1.Object{alone}
	}
	for _, change := range workspaces(base, head, depth, looks).Changes {
		for _, finding := range change.Findings {
			findings = append(findings, Finding{Topic: finding.Topic, Text: "With that version, " + change.title() + ": " + finding.Text, Diff: finding.Diff})
		}
	}
	return findings
}

// heldBack reports whether a node is reached only through pins that stay on other versions.
func (r *reviewer) heldBack(head pipelines.Contents, name string) bool {
	var pins []v1alpha1.Ref
	switch spec := r.head.Node(name).Spec.(type) {
	case *v1alpha1.EndpointSpec:
		pins = append(pins, spec.Pipeline.Ref(v1alpha1.KindPipeline))
	case *v1alpha1.ScheduleSpec:
		pins = append(pins, spec.Pipeline.Ref(v1alpha1.KindPipeline))
	case *v1alpha1.DashboardDefinition, *v1alpha1.ParameterSetDefinition, *v1alpha1.TemplateDefinition:
		pins = spec.(v1alpha1.Definition).Pins()
	case *v1alpha1.Node:
		pins = (&v1alpha1.PipelineDefinition{Nodes: []v1alpha1.Node{*spec}}).Pins()
	}
	reached := func(pin v1alpha1.Ref) bool {
		node := pipelines.NodeName(pin.Kind, pin.ID)
		return r.change(node) != nil || slices.ContainsFunc(r.Affected, func(other Reached) bool { return other.Node == node })
	}
	// A pin holds back a change to the pipeline itself, but not one to a table that it reads.
	holds := func(pin v1alpha1.Ref) bool {
		return !shows(r.head, head, pin) && !slices.ContainsFunc(r.Changes, func(change Change) bool {
			return slices.Contains(change.Affects, pin.ID) && !strings.HasPrefix(change.Node, pin.ID+":")
		})
	}
	pins = slices.DeleteFunc(pins, func(pin v1alpha1.Ref) bool { return !reached(pin) })
	return len(pins) > 0 && !slices.ContainsFunc(pins, func(pin v1alpha1.Ref) bool { return !holds(pin) })
}

// documents compares those that no node stands for, field by field.
func (r *reviewer) documents(base, head pipelines.Contents) {
	others := func(contents pipelines.Contents) []v1alpha1.Object {
		return slices.DeleteFunc(slices.Clone(contents.Objects), func(object v1alpha1.Object) bool {
			_, versioned := object.(v1alpha1.Member)
			return versioned || slices.Contains([]string{"Endpoint", "Schedule"}, kindOf(object))
		})
	}
	note := func(contents pipelines.Contents, object v1alpha1.Object, status Status, findings ...Finding) {
		kind := strings.ToLower(kindOf(object))
		name := kind + ":" + cmp.Or(object.GetName(), object.GetGenerateName())
		if _, is := object.(*v1alpha1.Datasource); is && status != Added {
			findings = append(findings, r.usersOf(object.GetName())...)
		}
		r.Changes = append(r.Changes, Change{Node: name, Kind: explain.Kind(kind), Path: contents.Files[object], Status: status, Findings: findings})
	}
	spec := func(object v1alpha1.Object) any { return words.Plain(object).(map[string]any)["spec"] }
	gone, added := match(others(base), others(head), func(old, updated v1alpha1.Object) {
		var c comparison
		if c.fields(spec(old), spec(updated), "glossary", "rules"); len(c.findings) > 0 {
			note(head, updated, Modified, c.findings...)
		}
	}, func(a, b v1alpha1.Object) bool { return kindOf(a) == kindOf(b) && a.GetName() == b.GetName() })
	for _, object := range added {
		note(head, object, Added, Finding{Topic: Whole, Text: "It is a new " + kindOf(object) + "."})
	}
	for _, object := range gone {
		note(base, object, Removed, Finding{Topic: Whole, Text: "It is gone."})
	}
}

// usersOf names the pipelines that read or write a datasource.
func (r *reviewer) usersOf(datasource string) []Finding {
	var users []string
	for _, node := range r.head.Nodes() {
		if step, is := node.Spec.(*v1alpha1.Node); is && (step.Source == datasource || step.Output != nil && step.Output.Datasource == datasource) {
			users = append(users, node.Group)
		}
	}
	if users == nil {
		return nil
	}
	return []Finding{{Topic: Input, Text: "It is used by " + words.Some(slices.Compact(slices.Sorted(slices.Values(users))), listed) + "."}}
}

func kindOf(object v1alpha1.Object) string { return reflect.TypeOf(object).Elem().Name() }
