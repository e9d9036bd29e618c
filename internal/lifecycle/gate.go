package lifecycle

import (
	"fmt"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

// gates are passed in this order.
var gates = []string{v1alpha1.ConditionValid, v1alpha1.ConditionDependenciesReleased, v1alpha1.ConditionChecksPassed}

// blocker is what keeps a request from passing a gate.
type blocker struct {
	gate string
	// reason is the condition's.
	reason string
	err    error
	// stalls is true when it waits for a person, and false when it may clear by itself.
	stalls bool
}

// verdict is how a pending request stands at the gates.
type verdict struct {
	// blocker is nil when it has passed them all.
	blocker *blocker
	// checks are set once they have given a final answer.
	checks []v1alpha1.CheckResult
}

// facts are all that the gates decide from.
type facts struct {
	snapshot *Snapshot
	ledger   *ledger
	// verdicts has those of the requests that were judged so far, which is dependencies first.
	verdicts map[v1alpha1.Ref]verdict
	// problems validates a body.
	problems func(v1alpha1.Member, bodies) fault.Problems
	// trial says how far a version's checks have come. It is asked only after the other gates.
	trial func(v1alpha1.Version) trial
}

// judge takes a pending request through the gates.
func (f facts) judge(version v1alpha1.Version) verdict {
	for _, gate := range []func(v1alpha1.Version) *blocker{f.numberFree, f.secondPerson, f.reviewed, f.valid, f.dependenciesReleased} {
		if blocked := gate(version); blocked != nil {
			return verdict{blocker: blocked}
		}
	}
	return judgeChecks(version, f.trial(version))
}

func (f facts) numberFree(version v1alpha1.Version) *blocker {
	ref := v1alpha1.RefOf(version)
	if release, taken := f.ledger.get(ref); taken && release.Hash != hashOf(version) {
		return &blocker{v1alpha1.ConditionValid, "NumberTaken", numberTaken(ref, f.ledger.highest(nameIn(ref))), true}
	}
	return nil
}

func numberTaken(ref v1alpha1.Ref, highest int32) error {
	return fault.VersionImmutable.In(ref.Kind).Errorf(
		"%s was released with another body: release this one as version %d (dp bump does so in a repository)", ref, highest+1)
}

// secondPerson lets a service account through: it applies what was merged, and the review of the
// merge was the second person. So was the review of what a server key promotes; no other key releases.
func (f facts) secondPerson(version v1alpha1.Version) *blocker {
	requester := v1alpha1.RequestedBy.Of(version).User
	if !f.snapshot.Workspace.SecondPerson() || access.IsServiceAccount(requester) || access.IsKey(requester) || requester != v1alpha1.EditedBy.Of(version).User {
		return nil
	}
	err := fault.SecondPersonRequired.In(version.Family()).Errorf(
		"%q wrote %s, and this workspace has secondPerson: true: someone else must release it", requester, v1alpha1.RefOf(version))
	return &blocker{v1alpha1.ConditionValid, "SecondPersonRequired", err, true}
}

// reviewed compares the request's hashes with the bodies that are settled: its members', and those
// of releases. Any other may yet be replaced by the rest of a batch.
func (f facts) reviewed(version v1alpha1.Version) *blocker {
	hashes := map[v1alpha1.Ref]string{}
	for _, dependency := range version.Request().Dependencies {
		hashes[dependency.Normal()] = dependency.Hash
	}
	if len(hashes) == 0 {
		return nil
	}
	frozen := frozen{f.snapshot}
	for _, ref := range plan.Closure(version.Definition(), frozen) {
		member, found := frozen.member(ref)
		if found && (f.committed(ref) || includes(version, ref)) && hashOf(member) != hashes[ref] {
			err := fault.ReviewedBodyChanged.In(version.Family()).Errorf("%s is not the body that was reviewed: review it, and ask again", ref)
			return &blocker{v1alpha1.ConditionDependenciesReleased, "HashMismatch", err, true}
		}
	}
	return nil
}

func (f facts) valid(version v1alpha1.Version) *blocker {
	frozen := frozen{f.snapshot}
	problems := f.problems(version, frozen)
	if len(problems) == 0 {
		return nil
	}
	own, _ := problems.Split()
	settled := complete(version.Definition(), frozen) && !slices.ContainsFunc(plan.Closure(version.Definition(), frozen), func(ref v1alpha1.Ref) bool {
		return !f.committed(ref) && !includes(version, ref)
	})
	return &blocker{v1alpha1.ConditionValid, "Invalid", problems, len(own) > 0 || settled}
}

// dependenciesReleased reports the first blocker that stalls, or else the first.
func (f facts) dependenciesReleased(version v1alpha1.Version) (first *blocker) {
	for _, ref := range plan.Closure(version.Definition(), frozen{f.snapshot}) {
		blocked := f.dependency(version, ref)
		if blocked != nil && blocked.stalls {
			return blocked
		}
		if first == nil {
			first = blocked
		}
	}
	return first
}

func (f facts) dependency(version v1alpha1.Version, ref v1alpha1.Ref) *blocker {
	const gate, reason = v1alpha1.ConditionDependenciesReleased, "DependencyNotReleased"
	code := fault.DependencyNotReleased.In(version.Family())
	state := f.state(ref)
	theirs, requested := f.verdicts[ref]
	switch {
	case state == v1alpha1.StateReleased:
		return nil
	case state == v1alpha1.StateDiscarded:
		return &blocker{gate, reason, code.Errorf("%s was discarded: restore it, or pin another version", ref), true}
	case requested && theirs.blocker != nil:
		return &blocker{gate, reason, code.Default(fmt.Errorf("%s: %w", ref, theirs.blocker.err)), theirs.blocker.stalls}
	case requested && includes(version, ref):
		return nil
	default:
		return &blocker{gate, reason, code.Errorf("%s is not released: release it, or include it as a member", ref), false}
	}
}

// state is what the ledger says of a version whose object exists. Any other counts as a draft.
func (f facts) state(ref v1alpha1.Ref) v1alpha1.State {
	if version, found := f.snapshot.versions[ref]; found {
		if release, committed := f.ledger.of(version); committed {
			return release.State
		}
	}
	return v1alpha1.StateDraft
}

func (f facts) committed(ref v1alpha1.Ref) bool { return f.state(ref).Committed() }

func includes(version v1alpha1.Version, ref v1alpha1.Ref) bool {
	return slices.ContainsFunc(version.Request().Members, func(member v1alpha1.Ref) bool { return member.Normal() == ref })
}

func judgeChecks(version v1alpha1.Version, t trial) verdict {
	const gate = v1alpha1.ConditionChecksPassed
	switch {
	case t.err != nil && t.done:
		return verdict{blocker: &blocker{gate, "ChecksInvalid", t.err, true}}
	case t.err != nil:
		return verdict{blocker: &blocker{gate, "Retrying", fmt.Errorf("the checks will be tried again: %w", t.err), false}}
	case !t.done:
		return verdict{blocker: &blocker{gate, "Checking", fault.ReleaseBusy.In(version.Family()).Errorf("the checks are running"), false}}
	}
	// A script's tests depend on no data, so no reason makes it right to release one that fails them.
	template, isTemplate := version.Definition().(*v1alpha1.TemplateDefinition)
	if failures := failedChecks("test", t.results); len(failures) > 0 && isTemplate && template.IsScript() {
		err := fault.ScriptTestFailed.Errorf("%s", strings.Join(failures, "; "))
		return verdict{checks: t.results, blocker: &blocker{gate, "TestFailed", err, true}}
	}
	noun := "check"
	if version.Family() == v1alpha1.KindDashboard {
		noun = "tile"
	}
	failures := failedChecks(noun, t.results)
	if len(failures) == 0 || version.Request().Reason != "" {
		return verdict{checks: t.results}
	}
	err := fault.CheckFailed.Errorf("%s; put that right, or give a reason to release it anyway", strings.Join(failures, "; "))
	return verdict{checks: t.results, blocker: &blocker{gate, "CheckFailed", err, true}}
}

func failedChecks(noun string, results []v1alpha1.CheckResult) (failures []string) {
	for _, result := range results {
		switch {
		case result.Verdict == v1alpha1.VerdictPass:
		case result.Error != nil:
			failures = append(failures, fmt.Sprintf("%s %s: %s", noun, result.ID, result.Error.Message))
		default:
			failures = append(failures, fmt.Sprintf("%s %s observed %s", noun, result.ID, result.Observed))
		}
	}
	return failures
}
