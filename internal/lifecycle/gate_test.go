package lifecycle

import (
	"errors"
	"fmt"
	"testing"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/record"
	"github.com/datapipelines-dev/datapipelines/internal/validate"
	"github.com/datapipelines-dev/datapipelines/internal/workspace"
)

// scene is a request for a template that pins a library. Each case changes one thing about it.
type scene struct {
	facts
	library, root *v1alpha1.TemplateVersion
	checks        trial
}

func templateVersion(id string, definition v1alpha1.TemplateDefinition) *v1alpha1.TemplateVersion {
	version := &v1alpha1.TemplateVersion{}
	version.Namespace, version.Name = "team", v1alpha1.VersionName(id, 1)
	version.Spec.Pin, version.Spec.Definition = v1alpha1.Pin{ID: id, Version: 1}, definition
	v1alpha1.EditedBy.Set(version, v1alpha1.Attribution{User: "author"})
	v1alpha1.RequestedBy.Set(version, v1alpha1.Attribution{User: "releaser"})
	return version
}

func newScene() *scene {
	settings, _ := new(workspace.Policy).Apply(&v1alpha1.WorkspaceSpec{SecondPerson: new(true)})
	s := &scene{checks: trial{done: true}}
	s.library = templateVersion("team/lib", v1alpha1.TemplateDefinition{Library: true, Body: `{{ define "one" }}1{{ end }}`})
	s.root = templateVersion("team/root", v1alpha1.TemplateDefinition{Body: `SELECT {{ template "lib.one" . }}`, Imports: []v1alpha1.Import{{Pin: s.library.Spec.Pin}}})
	s.facts = facts{
		snapshot: newSnapshot(&workspace.Workspace{Spec: settings}), ledger: newLedger(nil, 0), verdicts: map[v1alpha1.Ref]verdict{},
		trial: func(v1alpha1.Version) trial { return s.checks },
		problems: func(member v1alpha1.Member, catalog bodies) fault.Problems {
			return validate.Object(member, catalog, s.snapshot.Workspace.Limits())
		},
	}
	s.snapshot.put(s.library)
	s.snapshot.put(s.root)
	s.commit(s.library, v1alpha1.StateReleased)
	return s
}

func digestOf(version v1alpha1.Version) v1alpha1.Digest {
	return v1alpha1.Digest{Ref: v1alpha1.RefOf(version), Hash: hashOf(version)}
}

func (s *scene) commit(version v1alpha1.Version, state v1alpha1.State) {
	s.ledger.set(record.Release{Digest: digestOf(version), State: state})
}

// pending makes the library a request that stands so, and a member if asked.
func (s *scene) pending(member bool, blocked *blocker) {
	s.ledger, s.verdicts[v1alpha1.RefOf(s.library)] = newLedger(nil, 0), verdict{blocker: blocked}
	if member {
		s.root.Spec.Members, s.root.Spec.Dependencies = []v1alpha1.Ref{v1alpha1.RefOf(s.library)}, []v1alpha1.Digest{digestOf(s.library)}
	}
}

func TestTheGates(t *testing.T) {
	failed := trial{done: true, results: []v1alpha1.CheckResult{{ID: "a", Verdict: v1alpha1.VerdictFail}}}
	asks := func(user string) func(*scene) {
		return func(s *scene) {
			v1alpha1.EditedBy.Set(s.root, v1alpha1.Attribution{User: user})
			v1alpha1.RequestedBy.Set(s.root, v1alpha1.Attribution{User: user})
		}
	}
	otherHash := func(s *scene) {
		s.root.Spec.Dependencies = []v1alpha1.Digest{{Ref: v1alpha1.RefOf(s.library), Hash: "0"}}
	}
	for _, c := range []struct {
		name    string
		arrange func(*scene)
		want    string
	}{
		{"all is well", func(*scene) {}, "passes"},
		{"the number had another body", func(s *scene) { s.commit(s.root, v1alpha1.StateReleased); s.root.Spec.Definition.Body += " " }, "stalls at Valid: NumberTaken"},
		{"its author asks", asks("author"), "stalls at Valid: SecondPersonRequired"},
		{"an applier asks", asks("system:serviceaccount:team:flux"), "passes"},
		{"a pin is missing", func(s *scene) { delete(s.snapshot.versions, v1alpha1.RefOf(s.library)) }, "waits at Valid: Invalid"},
		{"a release lacks its macro", func(s *scene) { s.root.Spec.Definition.Body = `SELECT {{ template "lib.two" . }}` }, "stalls at Valid: Invalid"},
		{"a request that may be replaced lacks it", func(s *scene) {
			s.pending(false, nil)
			s.root.Spec.Definition.Body = `SELECT {{ template "lib.two" . }}`
		}, "waits at Valid: Invalid"},
		{"a release is not as reviewed", otherHash, "stalls at DependenciesReleased: HashMismatch"},
		{"a member is not as reviewed", func(s *scene) { s.pending(true, nil); otherHash(s) }, "stalls at DependenciesReleased: HashMismatch"},
		{"a pin is discarded", func(s *scene) { s.commit(s.library, v1alpha1.StateDiscarded) }, "stalls at DependenciesReleased: DependencyNotReleased"},
		{"a pin is pending", func(s *scene) { s.pending(false, nil) }, "waits at DependenciesReleased: DependencyNotReleased"},
		{"a member has passed", func(s *scene) { s.pending(true, nil) }, "passes"},
		{"a member is stalled", func(s *scene) { s.pending(true, &blocker{err: errors.New("no"), stalls: true}) }, "stalls at DependenciesReleased: DependencyNotReleased"},
		{"the checks are running", func(s *scene) { s.checks = trial{} }, "waits at ChecksPassed: Checking"},
		{"a check failed", func(s *scene) { s.checks = failed }, "stalls at ChecksPassed: CheckFailed"},
		{"a check failed, for a reason", func(s *scene) { s.checks, s.root.Spec.Reason = failed, "the load is late" }, "passes"},
		{"a check cannot connect, whatever the reason", func(s *scene) { s.checks, s.root.Spec.Reason = trial{err: errors.New("no")}, "the load is late" }, "waits at ChecksPassed: Retrying"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newScene()
			c.arrange(s)
			got := "passes"
			if blocked := s.judge(s.root).blocker; blocked != nil {
				got = fmt.Sprintf("%s at %s: %s", map[bool]string{true: "stalls", false: "waits"}[blocked.stalls], blocked.gate, blocked.reason)
			}
			if got != c.want {
				t.Errorf("it %s; want that it %s", got, c.want)
			}
		})
	}
}
