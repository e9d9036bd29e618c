package engine

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
)

// freedFrom is how many rows make a table worth dropping before its run ends.
const freedFrom = 10_000

// roundabout finds the words with which a statement can reach a table that it does not name, or let
// a later one do so.
var roundabout = regexp.MustCompile(`^(view|macro|function|rename|query|query_table|json_execute_serialized_sql|` +
	`show|information_schema|(duckdb|pragma)_\w+|pg_(catalog|attribute|class|tables)|sqlite_(master|schema))$`)

// tables knows which steps of a run use which of its scratch tables.
type tables struct {
	// users has, for each word in any statement on scratch, the steps that have it. Looking at all words,
	// in strings too, errs only towards keeping. It is nil when any step might use any table.
	users func() map[string][]*plan.Step

	steps []plan.Step

	mutex    sync.Mutex
	finished map[*plan.Step]bool
	// large are the tables that are worth dropping, once their users have finished.
	large []string
	// claims has each step's tables as far as they are known, once a step has needed that.
	claims []sqltext.Tables
}

func newTables(p *plan.Plan) *tables {
	return &tables{steps: p.Steps, finished: map[*plan.Step]bool{}, users: sync.OnceValue(func() map[string][]*plan.Step { return usersOf(p) })}
}

func usersOf(p *plan.Plan) map[string][]*plan.Step {
	users := map[string][]*plan.Step{}
	for i := range p.Steps {
		step := &p.Steps[i]
		sql, known := step.OnScratch()
		if !known {
			return nil
		}
		for _, word := range sqltext.Words(sql) {
			if roundabout.MatchString(word) {
				return nil
			}
			users[word] = append(users[word], step)
		}
	}
	return users
}

// stages reports whether a step makes a table that is only for later steps.
func stages(step *plan.Step) bool {
	return step.Action == plan.Stage && step.Table.Name != v1alpha1.ResultTable && !strings.Contains(step.Table.Name, ".")
}

// spent notes that a task has finished, and returns the large tables that no step can use any more.
func (ts *tables) spent(t *task) (spent []string) {
	ts.mutex.Lock()
	defer ts.mutex.Unlock()
	if ts.finished[t.planned] = true; stages(&t.Step) && t.rows.Load() >= freedFrom {
		ts.large = append(ts.large, t.Table.Name)
	}
	if len(ts.large) == 0 || len(ts.finished) == len(ts.steps) || ts.users() == nil {
		return nil
	}
	ts.large = slices.DeleteFunc(ts.large, func(table string) bool {
		wanted := slices.ContainsFunc(ts.users()[table], func(user *plan.Step) bool { return !ts.finished[user] })
		if !wanted {
			spent = append(spent, table)
		}
		return !wanted
	})
	return spent
}

// free drops those tables, so that later steps have their memory and their room to spill.
func (w *worker) free(ctx context.Context, t *task) {
	for _, table := range w.tables.spent(t) {
		db, _ := w.places.scratch() // It has the table.
		// One that stays only takes room.
		_ = db.Script(ctx, "DROP TABLE IF EXISTS "+sqltext.Quote(v1alpha1.DuckDB, table))
	}
}
