package soak

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/test/cluster"
)

// mayHaveWritten has the codes with which the faults may end a run, and whether each leaves its write in doubt.
var mayHaveWritten = map[fault.Code]bool{
	fault.InstanceLost: true, fault.WriteOutcomeUnknown: true, fault.RunAborted: true,
	fault.ConnectionFailed: false, fault.QueryFailed: false, fault.WriteFailed: false, fault.ExecutorUnavailable: false,
}

// selected gives the rows of a query on the record, in which $workspace is the soak's.
func selected[Row any](s *soak, query string) (rows []Row) {
	query = strings.ReplaceAll(query, "$workspace", "(SELECT workspace FROM runs WHERE namespace = '"+s.Name+"' LIMIT 1)")
	printed, err := recordSQL("SELECT coalesce(json_agg(found), '[]') FROM (" + query + ") found")
	s.Expect(err).NotTo(gomega.HaveOccurred())
	s.Expect(json.Unmarshal([]byte(printed), &rows)).To(gomega.Succeed())
	return rows
}

func tally[T comparable](items []T) map[T]int {
	counts := map[T]int{}
	for _, item := range items {
		counts[item]++
	}
	return counts
}

func (s *soak) executions() []v1alpha1.Execution {
	var list v1alpha1.ExecutionList
	s.Expect(s.objects.List(s.t.Context(), &list, client.InNamespace(s.Name))).To(gomega.Succeed())
	return list.Items
}

// settle fails unless all that was begun comes to an end by itself. The other checks follow either way.
func (s *soak) settle() {
	deadline := time.Now().Add(cluster.Patience)
	none := func(what string, list any, arguments ...any) {
		g := gomega.NewGomega(func(message string, _ ...int) { s.t.Errorf("%s are left: %s", what, message) })
		g.Eventually(list, max(time.Until(deadline), 0), 200*time.Millisecond).WithArguments(arguments...).Should(gomega.BeEmpty())
	}
	none("open Executions", s.openExecutions)
	none("open runs", recordSQL, "SELECT id, kind, name, phase FROM runs WHERE finished_at IS NULL AND namespace = '"+s.Name+"'")
	none("transactions in the record", recordSQL, busySessions)
	for _, db := range s.databases() {
		none("transactions in "+db.name, db.sql, db.busy)
	}
	none("spill files", s.spillFiles)
	none("dedicated pods", func() []string {
		return containers(slices.DeleteFunc(s.podsOf(executor), func(pod corev1.Pod) bool { return down(pod) || !dedicated(pod) })...)
	})
}

func (s *soak) openExecutions() (open []string) {
	for _, execution := range s.executions() {
		if !execution.Status.Phase.Finished() {
			open = append(open, execution.Name)
		}
	}
	return open
}

func (s *soak) check(faults int, ticks []string) {
	runs := selected[run](s, `
		SELECT id, coalesce(parameters->>'run', substring(name FROM '^minutely-\d+-\d+')) AS label, phase, ticket <> '' AS claimed,
		       outcome->'error'->>'code' AS code, outcome->'error'->>'message' AS message
		FROM runs WHERE workspace = $workspace AND kind = 'execution'`)
	var marks []string
	for _, db := range s.databases() {
		marks = append(marks, s.fields(db, "SELECT run FROM marks")...)
		s.checkSnapshots(db)
	}
	s.checkWrites(runs, tally(marks))
	s.checkTold(runs, ticks)
	s.checkCalls()
	s.checkProgress(faults)
	s.checkReleases()
}

// checkWrites sets the datasources beside the record.
func (s *soak) checkWrites(runs []run, marks map[string]int) {
	started, endings := map[string]int{}, map[string]int{}
	for _, r := range runs {
		endings[strings.TrimSpace(string(r.Phase)+" "+r.Code)]++
		if r.Claimed {
			started[r.Label]++
		}
		inDoubt, expected := mayHaveWritten[fault.Code(r.Code)]
		switch written := r.Claimed && marks[r.Label] > 0; {
		case r.Phase == v1alpha1.PhaseSucceeded && !written:
			s.t.Errorf("%s succeeded, and its write is not there", r.Label)
		case r.Phase == v1alpha1.PhaseSucceeded:
		case !expected:
			s.t.Errorf("%s ended as no fault should end it: %s: %s", r.Label, r.Code, r.Message)
		case written && !inDoubt:
			s.t.Errorf("%s has written, though it ended with %s: %s", r.Label, r.Code, r.Message)
		}
	}
	for label, times := range started {
		if times > 1 {
			s.t.Errorf("%s was started %d times", label, times)
		}
	}
	for label, times := range marks {
		if times > 1 || started[label] == 0 {
			s.t.Errorf("%s has written %d times, and was started %d times", label, times, started[label])
		}
	}
	s.t.Logf("%d runs made %d writes: %v", len(runs), len(marks), endings)
}

// checkTold sets beside the record what clients heard of runs, what the objects say, and the ticks.
func (s *soak) checkTold(runs []run, ticks []string) {
	byID, labels := map[types.UID]run{}, map[string]int{}
	for _, r := range runs {
		byID[r.ID] = r
		labels[r.Label]++
	}
	for _, told := range s.journal.runs {
		if stored := byID[told.ID]; stored.Label != told.Label || labels[told.Label] != 1 || told.Phase.Finished() && told.Phase != stored.Phase {
			s.t.Errorf("a client heard of %+v, and the record has %+v among %d runs of that label", told, stored, labels[told.Label])
		}
	}
	for _, execution := range s.executions() {
		if stored := byID[execution.UID]; stored.Phase != execution.Status.Phase {
			s.t.Errorf("Execution %s is %s, and the record has %+v", execution.Name, execution.Status.Phase, stored)
		}
	}
	for _, tick := range ticks {
		if labels[tick] == 0 {
			s.t.Errorf("the tick %s has no run", tick)
		}
	}
}

func (s *soak) checkSnapshots(db database) {
	const broken = "SELECT concat(run, ':', size) FROM sightings WHERE NOT whole OR run <> 'first' AND run NOT IN (SELECT run FROM marks)"
	for _, seen := range s.fields(db, broken) {
		s.t.Errorf("a reader of %s saw a half-replaced table, with this label and so many rows: %s", db.name, seen)
	}
	states := len(s.fields(db, "SELECT size FROM sightings"))
	s.Expect(states).To(gomega.BeNumerically(">", 2), "the table in %s was not seen to change", db.name)
	s.t.Logf("a reader of %s saw %d states of the replaced table", db.name, states)
}

func (s *soak) checkReleases() {
	stored := selected[release](s, "SELECT id, version, hash FROM releases WHERE workspace = $workspace")
	audited := tally(selected[release](s, `
		SELECT id, version, details->>'hash' AS hash FROM audit_events WHERE workspace = $workspace AND name LIKE '%.version.released'`))
	for _, told := range s.journal.releases {
		if !slices.Contains(stored, told) {
			s.t.Errorf("the release %v was acknowledged, and the record does not have it", told)
		}
	}
	for _, r := range stored {
		if audited[r] != 1 {
			s.t.Errorf("the release %v has %d audit events", r, audited[r])
		}
	}
	for r := range audited {
		if !slices.Contains(stored, r) {
			s.t.Errorf("the release %v has an audit event, and the record does not have it", r)
		}
	}
	s.checkReleaseObjects(stored)
}

func (s *soak) checkReleaseObjects(stored []release) {
	highest := map[string]int32{}
	var shown []string
	for _, r := range stored {
		highest[r.ID] = max(highest[r.ID], r.Version)
		shown = append(shown, fmt.Sprintf("%s.v%d=%s", v1alpha1.ObjectName(r.ID), r.Version, r.Hash))
	}
	s.Eventually(func() (missing []string) {
		objects := strings.Fields(s.Kubectl("get", "pipelineversions,templateversions", "-o", `jsonpath={range .items[?(@.status.state=="RELEASED")]}{.metadata.name}={.status.hash} {end}`))
		return slices.DeleteFunc(slices.Clone(shown), func(version string) bool { return slices.Contains(objects, version) })
	}).Should(gomega.BeEmpty(), "releases have no object that says so")
	for _, id := range []string{"soak/echo", "soak/report"} {
		current, err := strconv.Atoi(s.Kubectl("get", "pipeline", v1alpha1.ObjectName(id), "-o", "jsonpath={.status.current}"))
		s.Expect(current, err).To(gomega.BeNumerically(">=", highest[id]), "an older release of %s is current", id)
	}
}

func (s *soak) checkCalls() {
	audited := tally(selected[call](s, `
		SELECT details->>'correlationId' AS label, runs.id AS run
		FROM audit_events JOIN runs ON runs.id = (details->>'run')::uuid AND phase = 'SUCCEEDED'
		WHERE audit_events.workspace = $workspace AND audit_events.name = 'endpoint.called' AND details->>'outcome' = 'ok'`))
	for _, answered := range s.journal.calls {
		if audited[answered] != 1 {
			s.t.Errorf("the call %v was answered, and has %d audit events with a run in the history", answered, audited[answered])
		}
	}
}

// checkProgress keeps an installation that does next to nothing from passing.
func (s *soak) checkProgress(faults int) {
	for _, l := range s.lanes() {
		succeeded, least := s.journal.successes[l.name], max(faults*l.clients/5, 1)
		s.t.Logf("%s: %d of %d succeeded", l.name, succeeded, s.journal.steps[l.name])
		if succeeded < least {
			s.t.Errorf("%s succeeded fewer than %d times", l.name, least)
		}
	}
}
