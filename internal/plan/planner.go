package plan

import "sync"

// Planner plans many runs from one catalog, and parses its templates once for all of them. It is
// safe for concurrent use.
type Planner struct{ templates sync.Pool }

// NewPlanner makes one for a catalog that does not change.
func NewPlanner(catalog Catalog) *Planner {
	return &Planner{templates: sync.Pool{New: func() any { return NewTemplates(catalog) }}}
}

// Run is as the function Run.
func (p *Planner) Run(request Request) (*Plan, error) {
	templates := p.templates.Get().(*Templates)
	defer p.templates.Put(templates)
	return templates.plan(request)
}
