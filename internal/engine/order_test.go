package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/engine"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/test/servers"
)

func TestAnyGraphRunsInOrderWithinItsSlotsAndItsEventsKeepTheirPromise(t *testing.T) {
	rapid.Check(t, func(draw *rapid.T) {
		count, slots := rapid.IntRange(1, 8).Draw(draw, "nodes"), rapid.IntRange(1, 3).Draw(draw, "slots")
		failing := rapid.IntRange(0, 2*count).Draw(draw, "failing")
		all, dependsOn := make([]string, count), map[string][]string{}
		for i := range all {
			id, sql := fmt.Sprint("n", i), "SELECT 1"
			for range min(i, 2) {
				dependsOn[id] = append(dependsOn[id], fmt.Sprint("n", rapid.IntRange(0, i-1).Draw(draw, "after")))
			}
			if i == failing {
				sql = "SELECT error('on purpose')"
			}
			all[i] = stage(id, "tempdb", sql, "dependsOn: ["+strings.Join(dependsOn[id], ", ")+"]")
		}
		// A node comes before those that it waits for, so one that took a slot first would stall the run.
		slices.Reverse(all)
		r := pipeline(t, nodes(all...)+fmt.Sprintf("settings: {maxParallelNodes: %d}", slots))
		outcome := r.run()

		g, state, running := NewWithT(draw), map[string]engine.EventType{}, 0
		for i, event := range r.events {
			g.Expect(event.Seq).To(BeEquivalentTo(i + 1))
			g.Expect(event.Type == engine.ExecutionStarted).To(Equal(i == 0))
			g.Expect(event.Outcome != nil).To(Equal(i == len(r.events)-1))
			switch event.Type {
			case engine.NodeStarted:
				running++
				g.Expect(running).To(BeNumerically("<=", slots))
				g.Expect(state).NotTo(HaveKey(event.Node.ID))
				g.Expect(state).NotTo(ContainElement(engine.NodeFailed))
				for _, earlier := range dependsOn[event.Node.ID] {
					g.Expect(state[earlier]).To(Equal(engine.NodeCompleted))
				}
			case engine.NodeCompleted, engine.NodeFailed:
				running--
				g.Expect(state[event.Node.ID]).To(Equal(engine.NodeStarted))
			default:
				continue
			}
			state[event.Node.ID] = event.Type
		}
		g.Expect(running).To(BeZero())
		g.Expect(outcome.Phase == v1alpha1.PhaseSucceeded).To(Equal(failing >= count))
		for _, status := range outcome.Nodes {
			g.Expect(status.Phase == v1alpha1.PhaseSucceeded).To(Equal(state[status.ID] == engine.NodeCompleted))
			g.Expect(status.Phase == v1alpha1.PhaseFailed).To(Equal(status.ID == fmt.Sprint("n", failing)))
		}
	})
}

const sleeping = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'"

func TestOneFailureStopsItsSiblingsAndAbortsWhatNeverStarted(t *testing.T) {
	db := servers.Postgres.New(t)
	r := pipeline(t, nodes(
		stage("slow", "db", "SELECT pg_sleep(600)::text AS v", ""),
		stage("busy", "tempdb", forever, ""),
		stage("wait", "db", "SELECT pg_sleep(0.2)::text AS v", ""),
		stage("bad", "tempdb", "SELECT error('on purpose')", "dependsOn: [wait]"),
		stage("later", "tempdb", "SELECT 1", "dependsOn: [slow]"),
	), db)
	outcome := r.fails(fault.QueryFailed, "on purpose")
	r.Expect(outcome.Error.Node).To(Equal("bad"))
	r.Expect(phases(outcome)).To(Equal("slow=ABORTED busy=ABORTED wait=SUCCEEDED bad=FAILED later=ABORTED"))
	r.Expect(outcome.Nodes[0].Error.Message).To(Equal("stopped because bad failed"))
	r.Expect(outcome.Nodes[4].StartedAt).To(BeNil())
	r.Eventually(func() []string { return db.Run(t, sleeping) }, "1m").Should(ConsistOf("0"))
}

func TestACancelAbortsTheRunAndOneAfterTheLastNodeStopsNothing(t *testing.T) {
	r := pipeline(t, nodes(stage("busy", "tempdb", forever, ""), stage("later", "tempdb", "SELECT 1", "dependsOn: [busy]")))
	stopAt := func(at engine.EventType) func(engine.Event, func()) {
		return func(event engine.Event, stop func()) {
			if event.Type == at {
				stop()
			}
		}
	}
	r.on = stopAt(engine.NodeStarted)
	outcome := r.run()
	r.Expect(phases(outcome)).To(Equal("busy=ABORTED later=ABORTED"))
	r.Expect(outcome).To(And(HaveField("Phase", v1alpha1.PhaseAborted), HaveField("Error.Message", "cancelled by the test")))
	r.Expect(r.events[len(r.events)-1].Type).To(Equal(engine.ExecutionAborted))

	r = pipeline(t, nodes(node("only", "DQL", "tempdb", "SELECT 1", "")))
	r.on = stopAt(engine.NodeCompleted)
	r.Expect(r.succeeds()).To(Equal("[[1]]"))
}

func TestTheTightestTimeoutEndsTheRunAndSaysWhichItWas(t *testing.T) {
	db := servers.Postgres.New(t)
	for source, sql := range map[string]string{"db": "SELECT pg_sleep(600)::text AS v", "tempdb": forever} {
		for _, c := range []struct {
			settings, own string
			code          fault.Code
		}{
			{"timeout: 200ms", "timeout: 1h, statementTimeout: 1h", fault.RunTimeout},
			{"nodeTimeout: 200ms", "statementTimeout: 1h", fault.NodeTimeout},
			{"nodeTimeout: 1h", "timeout: 200ms", fault.NodeTimeout},
			{"statementTimeout: 200ms", "", fault.QueryTimeout},
			{"statementTimeout: 1h", "statementTimeout: 200ms", fault.QueryTimeout},
		} {
			pipeline(t, "settings: {"+c.settings+"}, "+nodes(node("n", "DQL", source, sql, c.own)), db).fails(c.code, "timeout of 200ms")
		}
	}
	NewWithT(t).Eventually(func() []string { return db.Run(t, sleeping) }, "1m").Should(ConsistOf("0"))
}

func TestARunHasTenMinutesUnlessAPartOfItAsksForMore(t *testing.T) {
	for own, want := range map[string]time.Duration{"": 10 * time.Minute, "timeout: 1m": 10 * time.Minute, "statementTimeout: 90m": 90 * time.Minute} {
		r := pipeline(t, nodes(node("n", "DQL", "tempdb", "SELECT 1", own)))
		r.Expect(plan.Run(r.request, r.workspace)).To(HaveField("Timeout", want))
	}
}

func TestATableThatAParameterNamesMustBeDependedOnToo(t *testing.T) {
	for _, reader := range []string{
		node("n", "DQL", "tempdb", "FROM {{ ident .t }}", ""),
		node("n", "DQL", "tempdb", "FROM {{ ident .t }}", "when: .t"),
		node("mark", "DQL", "tempdb", "SELECT 1 AS low", "output: {target: context}") +
			node("n", "DQL", "tempdb", "FROM {{ ident .t }} WHERE 2 > :low", "dependsOn: [mark]"),
	} {
		r := pipeline(t, "parameters: {t: {type: STRING}}, "+nodes(stage("one", "tempdb", "SELECT 1", ""), reader))
		r.Expect(plan.Run(r.give("t", `"one"`).request, r.workspace)).Error().To(MatchError(ContainSubstring("does not depend on one")), reader)
	}
}
