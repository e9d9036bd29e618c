package cli

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
)

const versionsTold = 5

// find is nil when there is no such object.
func (s *survey) find(kind, name string) v1alpha1.Object {
	at := slices.IndexFunc(s.byKind[kind], func(object v1alpha1.Object) bool { return object.GetName() == name })
	if at < 0 {
		return nil
	}
	return s.byKind[kind][at]
}

func (s *survey) workingCopy(kind, id string) v1alpha1.WorkingCopy {
	workingCopy, _ := s.find(kind, v1alpha1.ObjectName(id)).(v1alpha1.WorkingCopy)
	return workingCopy
}

// readID reads an id's working copy, and all that it and its versions pin, but not the rest of the workspace's definitions.
func (s *survey) readID(ctx context.Context, name lifecycle.Name, versions []v1alpha1.Version) error {
	if err := s.read(ctx, "Datasource", "ReleaseRequest", "Execution"); err != nil {
		return err
	}
	queue := []v1alpha1.Ref{name.At(0)}
	for _, version := range versions {
		queue = append(queue, version.Definition().Pins()...)
	}
	for asked := map[v1alpha1.Ref]bool{}; len(queue) > 0; queue = queue[1:] {
		ref, family := queue[0], v1alpha1.FamilyOf(queue[0].Kind)
		if asked[ref] {
			continue
		}
		asked[ref] = true
		kind, objectName, into := ref.Kind, v1alpha1.ObjectName(ref.ID), v1alpha1.Member(family.NewWorkingCopy())
		if ref.Version != 0 {
			kind, objectName, into = kind+"Version", v1alpha1.VersionName(ref.ID, ref.Version), family.NewVersion()
			queue = append(queue, v1alpha1.Pin{ID: ref.ID}.Ref(ref.Kind))
		}
		if err := s.cluster.Get(ctx, client.ObjectKey{Namespace: s.cluster.namespace, Name: objectName}, into); err == nil {
			s.byKind[kind] = append(s.byKind[kind], into)
		} else if !apierrors.IsNotFound(err) {
			return err
		}
		queue = append(queue, into.Definition().Pins()...)
	}
	return nil
}

func (s *survey) tellID(ctx context.Context, id subject) error {
	name := id.Name
	versions, err := id.Versions(ctx, name)
	if err == nil {
		err = s.readID(ctx, name, versions)
	}
	if err != nil {
		return err
	}
	slices.Reverse(versions)
	switch workingCopy := s.workingCopy(name.Kind, name.ID); {
	case workingCopy != nil:
		s.tellWorkingCopy(workingCopy)
		s.tellVersions(versions)
		s.tellNeeds(workingCopy)
	case len(versions) > 0:
		s.say(0, "%s %s has no working copy, so only a pin reaches its versions", markWaiting, name)
		s.tellVersions(versions)
		s.tellNeeds(versions[0])
	default:
		return fault.VersionNotFound.In(name.Kind).Errorf("there is no %s", name)
	}
	s.tellRequests(name)
	if name.Kind == v1alpha1.KindPipeline {
		s.tellRuns(name.ID)
	}
	return nil
}

func byWhom(by v1alpha1.Attribution) string {
	return fmt.Sprintf("by %s through %s at %s", by.User, by.Surface, cellText(by.Time.Time))
}

func (s *survey) tellWorkingCopy(workingCopy v1alpha1.WorkingCopy) {
	s.sayVerdict(0, lifecycle.NameOf(workingCopy).String(), workingCopy)
	if current := workingCopy.Observed().Current; current == 0 {
		s.say(1, "No release is live.")
	} else {
		s.say(1, "Version %d is live.", current)
	}
	if standing := lifecycle.StandingOf(workingCopy); standing.Draft {
		s.say(1, "The draft, %s, would be version %d. It was written %s.", standing.Hash[:shortHash], standing.Version, byWhom(v1alpha1.EditedBy.Of(workingCopy)))
	}
	if release := workingCopy.Release(); release != nil {
		s.say(1, "Its manifest asks for version %d, so it is changed there.", release.Version)
	}
}

func (s *survey) tellVersions(versions []v1alpha1.Version) {
	for i, version := range versions {
		status := version.Observed()
		if i == 0 {
			s.heading("Versions")
		} else if i >= versionsTold && status.State.Committed() && !status.Current {
			continue
		}
		if status.State.Committed() && status.Released != nil {
			s.say(1, "v%d %s, released %s", version.Request().Version, status.State, byWhom(*status.Released))
			continue
		}
		mark, _ := verdictOf(version)
		s.say(1, "%s v%d, asked for %s", mark, version.Request().Version, byWhom(v1alpha1.RequestedBy.Of(version)))
		s.tellGates(status)
	}
}

func (s *survey) tellGates(status *v1alpha1.VersionStatus) {
	marks := map[metav1.ConditionStatus]string{metav1.ConditionTrue: markReady, metav1.ConditionFalse: markStalled, metav1.ConditionUnknown: markWaiting}
	for _, gate := range []string{v1alpha1.ConditionValid, v1alpha1.ConditionDependenciesReleased, v1alpha1.ConditionChecksPassed} {
		if condition := meta.FindStatusCondition(status.Conditions, gate); condition != nil {
			s.say(2, "%s %s: %s", marks[condition.Status], gate, condition.Message)
		}
	}
	for _, check := range status.Checks {
		if check.Error != nil {
			s.say(3, "%s check %s: %s", markStalled, check.ID, check.Error.Message)
		}
	}
}

// tellNeeds tells all that a body pins, directly or not, and the datasources of all of that.
func (s *survey) tellNeeds(root v1alpha1.Member) {
	told := map[v1alpha1.Ref]bool{}
	var datasources []string
	var visit func(v1alpha1.Definition, int)
	visit = func(body v1alpha1.Definition, depth int) {
		if pipeline, ok := body.(*v1alpha1.PipelineDefinition); ok {
			datasources = append(datasources, pipeline.Datasources()...)
		}
		for _, pin := range body.Pins() {
			if told[pin] {
				continue
			}
			if told[pin] = true; len(told) == 1 {
				s.heading("Pins")
			}
			if pinned := s.tellPin(pin, depth); pinned != nil {
				visit(pinned.Definition(), depth+1)
			}
		}
	}
	visit(root.Definition(), 1)
	slices.Sort(datasources)
	for i, name := range slices.Compact(datasources) {
		if i == 0 {
			s.heading("Datasources")
		}
		if datasource := s.find("Datasource", name); datasource != nil {
			s.sayVerdict(1, name, datasource)
		} else {
			s.say(1, "%s %s: there is no such Datasource", markStalled, name)
		}
	}
}

// tellPin returns the object that a pin means, or nil.
func (s *survey) tellPin(pin v1alpha1.Ref, depth int) v1alpha1.Member {
	version, _ := s.find(pin.Kind+"Version", v1alpha1.VersionName(pin.ID, pin.Version)).(v1alpha1.Version)
	switch draft := s.workingCopy(pin.Kind, pin.ID); {
	case version != nil && version.Observed().State == v1alpha1.StateReleased:
		s.say(depth, "%s %s", markReady, pin)
	case version != nil && version.Observed().State == v1alpha1.StateDiscarded:
		s.say(depth, "%s %s: it was discarded", markStalled, pin)
	case version != nil:
		s.sayVerdict(depth, pin.String(), version)
	case draft != nil && lifecycle.StandingOf(draft).Ref == pin:
		s.sayVerdict(depth, pin.String()+", a draft", draft)
		return draft
	default:
		s.say(depth, "%s %s: there is no such version", markStalled, pin)
		return nil
	}
	return version
}

func (s *survey) tellRequests(name lifecycle.Name) {
	first := true
	for _, object := range s.byKind["ReleaseRequest"] {
		request := object.(*v1alpha1.ReleaseRequest)
		if draft := request.Spec.Draft; draft.Normal() != name.At(draft.Version) || request.Status.Phase == v1alpha1.RequestReleased {
			continue
		}
		if first {
			s.heading("Release requests")
		}
		first = false
		s.sayVerdict(1, fmt.Sprintf("%s by %s, %s", request.Name, request.Status.RequestedBy, request.Status.Phase), request)
	}
}
