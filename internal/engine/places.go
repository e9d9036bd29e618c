package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/scratch"
	"github.com/datapipelines-dev/datapipelines/internal/source"
	"github.com/datapipelines-dev/datapipelines/internal/source/lake"
)

// places are the databases that one run reads and writes.
type places struct {
	databases *databases
	scratches *scratch.Pool
	configs   map[string]source.Config
	lake      *plan.Scratch
	// scratch waits for the scratch database, which opens while the first queries are being sent.
	// It is nil for a plan that needs none.
	scratch func() (*scratch.DB, error)
}

func (e *Engine) openPlaces(job Job) *places {
	p := &places{databases: &e.databases, scratches: &e.scratches, configs: job.Datasources, lake: job.Plan.Lake}
	e.databases.hold(job.Datasources)
	if job.Plan.Scratch != nil {
		p.scratch = sync.OnceValues(func() (*scratch.DB, error) { return openScratch(p.scratches, job.Plan) })
		go p.scratch() //nolint:errcheck // whoever needs the database gets the error
	}
	return p
}

func openScratch(pool *scratch.Pool, p *plan.Plan) (*scratch.DB, error) {
	db, err := pool.Open(scratch.Limits(*p.Scratch))
	rehearsed := func(step plan.Step) bool {
		return step.Action == plan.Stage && strings.HasPrefix(step.Table.Name, plan.RehearsalSchema+".")
	}
	if err != nil || !slices.ContainsFunc(p.Steps, rehearsed) {
		return db, err
	}
	if err := db.Script(context.Background(), "CREATE SCHEMA "+plan.RehearsalSchema); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

// named returns the scratch database, or a datasource.
func (p *places) named(name string) (source.Database, error) {
	if name == v1alpha1.Scratch {
		return p.scratch()
	}
	database, err := p.databases.get(p.configs[name])
	if err != nil {
		return nil, fmt.Errorf("datasource %s: %w", name, err)
	}
	if files, is := database.(*lake.Lake); is {
		return files.Within(p.scratches.SpillDir, scratch.Limits(*p.lake)), nil
	}
	return database, nil
}

func (p *places) close() {
	p.databases.release(p.configs)
	if p.scratch == nil {
		return
	}
	if db, err := p.scratch(); err == nil {
		p.scratches.Return(db)
	}
}
