package runs

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/engine"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/record"
	"github.com/datapipelines-dev/datapipelines/test/servers"
)

// rows reads a stored result, a line for each row as psql prints it.
func (s *site) rows(execution *v1alpha1.Execution, offset, limit int64) ([]string, error) {
	db, err := record.Open(recordDatabase().URL)
	s.Expect(err).NotTo(HaveOccurred())
	defer db.Close()
	run, err := db.Run(s.t.Context(), s.namespace().UID, execution.Name)
	s.Expect(err).NotTo(HaveOccurred())
	result, err := db.Result(s.t.Context(), run, offset, limit)
	if err != nil {
		return nil, err
	}
	return linesOf(result)
}

func linesOf(rows datatype.Rows) (lines []string, err error) {
	err = datatype.Each(rows, func(batch *datatype.Batch) error {
		for row := range batch.Len {
			cells := make([]string, len(batch.Vectors))
			for i, column := range rows.Columns() {
				if !batch.Vectors[i].Null[row] {
					cells[i] = string(column.AppendText(nil, &batch.Vectors[i], row))
				}
			}
			lines = append(lines, strings.Join(cells, "|"))
		}
		return nil
	})
	return lines, err
}

func TestAResultIsReadFromAnyOffset(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const query = "SELECT n, nullif(repeat('é', n % 700), '') AS text, (n / 7.0)::numeric(30, 4) AS share FROM generate_series(1, 20000) n"
	s.MustApply(manifest("Pipeline", "test.many", fmt.Sprintf("{nodes: [{id: all, type: DQL, source: db, sql: %q}]}", query)))
	run := s.start("test/many")
	s.succeeds(run)

	all := s.db.Run(t, query)
	for _, page := range [][2]int64{{0, 20000}, {0, 1}, {5, 10}, {2047, 2}, {2048, 2048}, {3000, 16999}, {19999, 1}} {
		lines, err := s.rows(run, page[0], page[1])
		s.Expect(err).NotTo(HaveOccurred())
		s.Expect(slices.Equal(lines, all[page[0]:page[0]+page[1]])).To(BeTrue(), "offset and limit %v", page)
	}
	s.Expect(s.rows(run, 19998, 1<<63-1)).To(Equal(all[19998:]))
	s.Expect(s.rows(run, 1<<63-1, 5)).To(BeEmpty())
}

func TestAResultThatIsNotThereSaysWhy(t *testing.T) {
	t.Parallel()
	s := newSite(t, "{retention: {results: 1ms}}")
	codeOf := func(run *v1alpha1.Execution) fault.Code {
		_, err := s.rows(run, 0, 0)
		return fault.CodeOf(err)
	}
	run := s.startGated()
	s.Expect(codeOf(run)).To(Equal(fault.ResultIncomplete))
	s.cancel(run)
	s.finish(run)
	s.Expect(codeOf(run)).To(Equal(fault.ResultAbsent))
	run = s.start("test/quick")
	s.succeeds(run)
	s.Eventually(codeOf).WithArguments(run).Should(Equal(fault.ResultExpired))
}

func TestEventsAreFollowedLiveAndResumed(t *testing.T) {
	t.Parallel()
	s, db := newSite(t), openRecord(t)
	run := s.startGated()
	var seen []engine.Event
	for event, err := range db.Events(t.Context(), run.UID, 0, true) {
		s.Expect(err).NotTo(HaveOccurred())
		if seen = append(seen, event); event.Type == engine.NodeStarted && event.Node.ID == "wait" {
			s.openGate()
		}
	}
	s.Expect(seen[len(seen)-1].Type).To(Equal(engine.PipelineCompleted))

	var resumed []engine.Event
	for event, err := range db.Events(t.Context(), run.UID, 2, true) {
		s.Expect(err).NotTo(HaveOccurred())
		resumed = append(resumed, event)
	}
	s.Expect(resumed).To(Equal(seen[2:]))
}

// replicas opens a record of the test's own several times over, as pods that start together do.
func replicas(t *testing.T, n int) (dbs []*record.DB, database servers.Database) {
	t.Helper()
	database = servers.Postgres.New(t)
	for range n {
		db, err := record.Open(database.URL)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		t.Cleanup(db.Close)
		dbs = append(dbs, db)
	}
	return dbs, database
}

func TestClaimsAndLimitsHoldAcrossReplicas(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	dbs, database := replicas(t, 3)
	workspace, contested := uuid.NewUUID(), uuid.NewUUID()
	var mu sync.Mutex
	var all sync.WaitGroup
	winners, refusals := 0, 0
	for i := range 30 {
		all.Go(func() {
			claim := record.Claim{Executor: "pod", Ticket: fmt.Sprint(i)}
			limits := record.RunLimits{Workspace: 100, Identity: 5}
			stored, err := dbs[i%3].Admit(t.Context(), &record.Run{ID: contested, Workspace: workspace, RequestedBy: "releaser", Claim: claim}, limits)
			_, refusal := dbs[i%3].Admit(t.Context(), &record.Run{ID: uuid.NewUUID(), Workspace: workspace, RequestedBy: "author"}, limits)
			mu.Lock()
			defer mu.Unlock()
			if err == nil && stored.Claim == claim {
				winners++
			}
			if fault.CodeOf(refusal) == fault.ConcurrencyLimit {
				refusals++
			}
		})
	}
	all.Wait()
	g.Expect([]int{winners, refusals}).To(Equal([]int{1, 25}))
	g.Expect(database.Run(t, "SELECT requested_by, count(*) FROM runs GROUP BY 1 ORDER BY 1")).To(Equal([]string{"author|5", "releaser|1"}))
}

func TestHistoryIsListedAndExpires(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	dbs, database := replicas(t, 1)
	db, workspace := dbs[0], uuid.NewUUID()
	var last *record.Run
	for i, phase := range []v1alpha1.Phase{v1alpha1.PhaseFailed, v1alpha1.PhaseAborted, v1alpha1.PhaseFailed} {
		last = &record.Run{ID: uuid.NewUUID(), Name: fmt.Sprint("run-", i), Workspace: workspace, Pipeline: v1alpha1.Pin{ID: "test/one_thing"}}
		g.Expect(db.End(t.Context(), last, v1alpha1.Outcome{Phase: phase})).To(HaveField("Outcome.Phase", phase))
	}
	g.Expect(db.Runs(t.Context(), workspace, record.RunFilter{Pipeline: "test.one-thing", Phase: v1alpha1.PhaseFailed})).
		To(HaveExactElements(HaveField("Name", "run-2"), HaveField("Name", "run-0")))
	g.Expect(db.Runs(t.Context(), workspace, record.RunFilter{Offset: 1, Limit: 1})).To(HaveExactElements(HaveField("Name", "run-1")))
	g.Expect(db.Runs(t.Context(), workspace, record.RunFilter{RequestedBy: "\x00"})).To(BeEmpty())

	database.Run(t, "UPDATE runs SET finished_at = now() - interval '3 days' WHERE name = 'run-0'; UPDATE run_events SET stored_at = now() - interval '25 hours'")
	g.Expect(db.ExpireRuns(t.Context(), 48*time.Hour, 24*time.Hour)).To(Succeed())
	g.Expect(database.Run(t, "SELECT name FROM runs ORDER BY 1")).To(Equal([]string{"run-1", "run-2"}))
	var codes []fault.Code
	for _, err := range db.Events(t.Context(), last.ID, 0, true) {
		codes = append(codes, fault.CodeOf(err))
	}
	g.Expect(codes).To(ConsistOf(fault.EventsExpired))
}
