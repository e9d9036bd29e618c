package app

import (
	"context"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/record"
)

const (
	minFactText, maxFactText = 8, 1000
	maxFactRefs              = 10
	maxEvidenceSQL           = 4000
	evidenceRows             = 10
)

// A fact of the first kinds is about tables. One of the others is a rule of the business.
var (
	dataKinds = []string{"unit", "time_zone", "sampling", "grain", "window", "enum_meaning", "join", "caveat", "format"}
	ruleKinds = []string{"definition", "exclusion", "preference"}
)

func init() {
	define(Operation{
		Name: "semantics_record", Route: "POST /facts", Permission: access.WriteFacts, Reach: Clients, Writes: true, Patient: true,
		Summary: "Record something that was learned about data and that introspection does not show. The server runs its evidence.",
	}, (*Call).recordFact)
	define(Operation{
		Name: "semantics_list", Route: "GET /facts", Permission: access.ReadFacts, Reach: Clients,
		Summary: "List learned facts. Their trust is as of the last time that their tables' columns were read.",
	}, (*Call).listFacts)
	define(Operation{
		Name: "semantics_retire", Route: "POST /facts/{id}/retire", Permission: access.WriteFacts, Reach: Clients, Writes: true,
		Summary: "Retire a fact that no longer holds. To correct one, record another that supersedes it.",
	}, (*Call).retireFact)
	define(Operation{
		Name: "semantics_verify", Route: "POST /facts/{id}/verify", Permission: access.WriteFacts, Reach: People, Writes: true, Patient: true,
		Summary: "Vouch for a fact, as its tables are now.",
	}, (*Call).verifyFact)
}

type subject struct {
	Schema string `json:"schema,omitempty"`
	Table  string `json:"table"`
	Column string `json:"column,omitempty"`
}

type newFact struct {
	InDatasource
	Kind       string    `json:"kind" doc:"About tables: unit, time_zone, sampling, grain, window, enum_meaning, join, caveat or format. A rule: definition, exclusion or preference."`
	Text       string    `json:"fact" doc:"8 to 1,000 characters."`
	Refs       []subject `json:"refs,omitempty" doc:"The tables and columns that it is about, 10 at most. A rule may have none."`
	Evidence   string    `json:"evidence_sql,omitempty" doc:"A query that shows it. If that fails or gives no rows, nothing is recorded." audit:"sql"`
	Summary    string    `json:"evidence_summary,omitempty"`
	Supersedes string    `json:"supersedes,omitempty" doc:"The id of a fact that this one retires."`
}

func (f *newFact) validate() (problems fault.Problems) {
	switch aboutData := slices.Contains(dataKinds, f.Kind); {
	case !aboutData && !slices.Contains(ruleKinds, f.Kind):
		problems.Add(fault.FieldInvalid, "kind", "use one of %v", slices.Concat(dataKinds, ruleKinds))
	case aboutData && len(f.Refs) == 0:
		problems.Add(fault.FieldInvalid, "refs", "name the tables or columns that the fact is about")
	}
	if length := utf8.RuneCountInString(f.Text); length < minFactText || length > maxFactText {
		problems.Add(fault.FieldInvalid, "fact", "it must have %d to %d characters", minFactText, maxFactText)
	}
	within(&problems, "refs", int64(len(f.Refs)), maxFactRefs)
	within(&problems, "evidence_sql", int64(len(f.Evidence)), maxEvidenceSQL)
	within(&problems, "evidence_summary", int64(utf8.RuneCountInString(f.Summary)), maxFactText)
	return problems
}

// Recorded is a new fact.
type Recorded struct {
	record.Fact
	Observed *Rows `json:"observed,omitempty" doc:"The first rows of the evidence. They are not kept."`
}

func (c *Call) recordFact(ctx context.Context, in *newFact) (recorded Recorded, err error) {
	if problems := in.validate(); len(problems) > 0 {
		return recorded, problems
	}
	if _, err := c.datasource(ctx, in.Datasource); err != nil {
		return recorded, err
	}
	if in.Supersedes != "" {
		if _, err := c.fact(ctx, in.Supersedes); err != nil {
			return recorded, err
		}
	}
	recorded.Fact = record.Fact{
		ID: uuid.NewString(), Datasource: in.Datasource, Kind: in.Kind, Text: in.Text, Trust: record.Asserted, Supersedes: in.Supersedes,
		Evidence: record.Evidence{SQL: in.Evidence, Summary: in.Summary}, RecordedBy: c.User, RecordedAt: time.Now().UTC().Truncate(time.Millisecond),
	}
	if recorded.Refs, err = c.anchor(ctx, in.Datasource, in.Refs); err != nil {
		return recorded, err
	}
	if in.Evidence != "" {
		if recorded.Observed, err = c.observe(ctx, in); err != nil {
			return recorded, err
		}
		// Data can show what data is like, but not what a business has decided.
		if slices.Contains(dataKinds, in.Kind) {
			recorded.Trust = record.Observed
		}
	}
	return recorded, c.Record.AddFact(ctx, c.workspace.UID, &recorded.Fact, c.event("semantics.fact.recorded", named("Fact", recorded.ID)))
}

func (c *Call) observe(ctx context.Context, fact *newFact) (*Rows, error) {
	if err := c.require(ctx, access.Probe); err != nil {
		return nil, err
	}
	probed, err := c.probe(ctx, &Query{Datasource: fact.Datasource, SQL: fact.Evidence, Sample: Sample{evidenceRows}})
	switch {
	case ours(fault.CodeOf(err)):
		return nil, err
	case err != nil:
		return nil, fault.EvidenceFailed.Errorf("the evidence failed: %s", err.Error())
	case probed.RowCount == 0 && !probed.HasMore:
		return nil, fault.EvidenceFailed.Errorf("the evidence gave no rows: to show that there are none, count them")
	default:
		return &probed.Rows, nil
	}
}

func (c *Call) fact(ctx context.Context, id string) (record.Fact, error) {
	fact, err := c.Record.Fact(ctx, c.workspace.UID, id)
	if err != nil {
		return fact, err
	}
	return fact, c.RequireDatasources(fact.Datasource)
}

type factFilter struct {
	Datasource  string `json:"datasource,omitempty" audit:"name"`
	Table       string `json:"table,omitempty"`
	Kind        string `json:"kind,omitempty"`
	WithRetired bool   `json:"include_retired,omitempty"`
	Paging
}

func (c *Call) listFacts(ctx context.Context, in *factFilter) (list List[record.Fact], err error) {
	facts, err := c.facts(ctx, in.Datasource, in.WithRetired)
	if err != nil {
		return list, err
	}
	return pageOf(slices.DeleteFunc(facts, func(fact record.Fact) bool {
		about := in.Table == "" || slices.ContainsFunc(fact.Refs, func(ref record.FactRef) bool { return ref.Table == in.Table })
		return !about || in.Kind != "" && fact.Kind != in.Kind || c.RequireDatasources(fact.Datasource) != nil
	}), &in.Paging)
}

// FactID names a fact.
type FactID struct {
	ID string `json:"id" audit:"name"`
}

type retirement struct {
	FactID
	Reason string `json:"reason"`
}

func (c *Call) retireFact(ctx context.Context, in *retirement) (record.Fact, error) {
	fact, err := c.fact(ctx, in.ID)
	if err != nil {
		return fact, err
	}
	event := c.event("semantics.fact.retired", named("Fact", fact.ID))
	event.Details.Reason, fact.Trust = fault.Cut(in.Reason, maxFactText), record.Retired
	return fact, c.Record.RetireFact(ctx, c.workspace.UID, fact.ID, event)
}

func (c *Call) verifyFact(ctx context.Context, in *FactID) (record.Fact, error) {
	fact, err := c.fact(ctx, in.ID)
	if err != nil {
		return fact, err
	}
	subjects := make([]subject, len(fact.Refs))
	for i, ref := range fact.Refs {
		subjects[i] = subject{ref.Schema, ref.Table, ref.Column}
	}
	if fact.Refs, err = c.anchor(ctx, fact.Datasource, subjects); err != nil {
		return fact, err
	}
	fact.Trust = record.Verified
	return fact, c.Record.ReviseFact(ctx, c.workspace.UID, &fact, c.event("semantics.fact.verified", named("Fact", fact.ID)))
}
