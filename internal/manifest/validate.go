package manifest

import (
	"cmp"
	"slices"
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/cores"
	"github.com/datapipelines-dev/datapipelines/internal/endpoint"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/schedule"
	"github.com/datapipelines-dev/datapipelines/internal/validate"
	"github.com/datapipelines-dev/datapipelines/internal/workspace"
)

// Validate finds every problem in the set, in the order of files and lines. urls is as for Workspace.
func (s *Set) Validate(urls map[string]string) []Problem {
	problems := slices.Clone(s.unreadable)
	for _, namespace := range s.Namespaces() {
		w := s.Workspace(namespace, urls)
		problems = append(problems, slices.Concat(cores.Map(w.Documents(), w.problemsOf)...)...)
	}
	return inOrder(problems)
}

// ValidateFor finds the problems of one document and of all that it uses, and of the files that
// could not be read, which may have held more of that. A nil document gets only the latter.
func (w *Workspace) ValidateFor(document *Document) []Problem {
	problems := slices.Clone(w.set.unreadable)
	needed := map[*Document]bool{nil: true}
	for queue := []*Document{document}; len(queue) > 0; queue = queue[1:] {
		if !needed[queue[0]] {
			needed[queue[0]] = true
			problems = append(problems, w.problemsOf(queue[0])...)
			queue = append(queue, w.usedBy(queue[0])...)
		}
	}
	// A second document of the same name leaves it unclear which was meant.
	for twin, problem := range w.clashes {
		if needed[w.named[[2]string{twin.Object.GetObjectKind().GroupVersionKind().Kind, twin.Object.GetName()}]] {
			problems = append(problems, twin.locate(problem))
		}
	}
	return inOrder(problems)
}

func (w *Workspace) usedBy(document *Document) []*Document {
	member, isMember := document.Object.(v1alpha1.Member)
	if !isMember {
		return nil
	}
	used := []*Document{w.named[[2]string{"Workspace", v1alpha1.WorkspaceName}]}
	for _, ref := range member.Definition().Pins() {
		pinned, _ := w.Find(ref)
		used = append(used, pinned)
	}
	for _, name := range v1alpha1.DatasourcesOf(member.Definition()) {
		used = append(used, w.datasourceDocument(name))
		for _, table := range w.lakeTables() {
			if table.Spec.Datasource == name {
				used = append(used, w.named[[2]string{"LakeTable", table.Name}])
			}
		}
	}
	return used
}

func (w *Workspace) problemsOf(document *Document) []Problem {
	found := validate.Object(document.Object, w, w.Limits())
	switch object := document.Object.(type) {
	case *v1alpha1.Execution:
		found = append(found, w.parameterProblems(&object.Spec)...)
	case v1alpha1.Recurring:
		found = append(found, w.recurrenceProblems(object.Recurrence())...)
	case *v1alpha1.Endpoint:
		found = append(found, w.endpointProblems(object)...)
	case *v1alpha1.LakeTable:
		found = append(found, validate.LakeTableConflict(object, w.lakeTables())...)
	case *v1alpha1.Workspace:
		_, unreadable := new(workspace.Policy).Apply(&object.Spec)
		found = append(found, unreadable...)
	}
	if clash, clashes := w.clashes[document]; clashes {
		found = append(found, clash)
	}
	found = slices.DeleteFunc(found, func(problem fault.Problem) bool { return document.isMuted(problem.Path) })
	var problems []Problem
	for _, problem := range slices.Concat(document.misread, found) {
		problems = append(problems, document.locate(problem))
	}
	return problems
}

// parameterProblems checks an Execution's values, when the files have its pipeline.
func (w *Workspace) parameterProblems(spec *v1alpha1.ExecutionSpec) fault.Problems {
	document, found := w.Find(spec.Pipeline.Ref(v1alpha1.KindPipeline))
	if !found {
		return nil
	}
	definition := document.Object.(v1alpha1.Member).Definition().(*v1alpha1.PipelineDefinition)
	_, problems := plan.Caller{}.Values(definition, spec.Parameters, "spec.parameters")
	return problems
}

// recurrenceProblems checks that the files have the pipeline of a Schedule or a Backfill, and that it takes the values.
func (w *Workspace) recurrenceProblems(spec *v1alpha1.Recurrence) fault.Problems {
	document, found := w.Find(spec.Pipeline.Ref(v1alpha1.KindPipeline))
	if found {
		return schedule.Fit(spec, document.Object.(v1alpha1.Member).Definition().(*v1alpha1.PipelineDefinition), time.Now())
	}
	return lacksPipeline()
}

// endpointProblems checks that the files have an Endpoint's pipeline, that it can be published, and that the path is free.
func (w *Workspace) endpointProblems(object *v1alpha1.Endpoint) fault.Problems {
	conflict := w.pathConflicts()[object.Name]
	document, found := w.Find(object.Spec.Pipeline.Ref(v1alpha1.KindPipeline))
	if !found {
		return append(lacksPipeline(), conflict...)
	}
	return append(endpoint.Fit(&object.Spec, document.Object.(v1alpha1.Member).Definition().(*v1alpha1.PipelineDefinition), w), conflict...)
}

func (w *Workspace) findPathConflicts() map[string]fault.Problems {
	var all []v1alpha1.Endpoint
	for _, document := range w.named {
		if object, ok := document.Object.(*v1alpha1.Endpoint); ok {
			all = append(all, *object)
		}
	}
	return endpoint.Conflicts(all)
}

func lacksPipeline() fault.Problems {
	message := "the files have no such pipeline, or not that version of it"
	return fault.Problems{{Code: fault.VersionNotFound.In(v1alpha1.KindPipeline), Path: "spec.pipeline", Message: message, Dependent: true}}
}

// inOrder also drops the repeats that come of checking a document in each namespace.
func inOrder(problems []Problem) []Problem {
	slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	seen := map[Problem]bool{}
	return slices.DeleteFunc(problems, func(problem Problem) bool {
		repeated := seen[problem]
		seen[problem] = true
		return repeated
	})
}
