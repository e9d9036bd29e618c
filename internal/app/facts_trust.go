package app

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/record"
)

// shape stands for the names and types of a table's columns. It is stored, so its form never changes.
func (t *Columns) shape() string {
	hash := sha256.New()
	for _, column := range t.Columns {
		fmt.Fprintf(hash, "%s\x00%s\x00", column.Name, column.Type)
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

// refTo describes the table, or one of its columns, as it is now.
func (t *Columns) refTo(column string) (ref record.FactRef, found bool) {
	ref = record.FactRef{Schema: t.Schema, Table: t.Table, Column: column, Shape: t.shape()}
	if at := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == column }); at >= 0 {
		ref.Type = t.Columns[at].Type
		return ref, true
	}
	return ref, column == "" && len(t.Columns) > 0
}

// anchor finds what a fact is about in its datasource.
func (c *Call) anchor(ctx context.Context, datasource string, subjects []subject) (refs []record.FactRef, err error) {
	tables := map[TableName]Columns{}
	var problems fault.Problems
	for i, subject := range subjects {
		name := TableName{InDatasource{datasource}, subject.Schema, subject.Table}
		table, read := tables[name]
		if !read {
			if table, err = c.columns(ctx, &name); err != nil {
				return nil, err
			}
			tables[name] = table
		}
		ref, found := table.refTo(subject.Column)
		if refs = append(refs, ref); !found {
			problems.Add(fault.RefUnresolved, fmt.Sprintf("refs[%d]", i), "%s has no such table or column", datasource)
		}
	}
	return refs, problems.Err()
}

// facts lists those of a datasource, or of all, and marks the ones that say the same kind of thing
// about the same columns.
func (c *Call) facts(ctx context.Context, datasource string, withRetired bool) ([]record.Fact, error) {
	facts, err := c.Record.Facts(ctx, c.workspace.UID, datasource, withRetired)
	first := map[string]*record.Fact{}
	for i := range facts {
		fact := &facts[i]
		if fact.Conflict = false; fact.Trust == record.Retired || len(fact.Refs) == 0 {
			continue
		}
		var about []string
		for _, ref := range fact.Refs {
			about = append(about, fmt.Sprintf("%q.%q.%q", ref.Schema, ref.Table, ref.Column))
		}
		slices.Sort(about)
		topic := fmt.Sprintln(fact.Datasource, fact.Kind, about)
		if other := first[topic]; other != nil {
			fact.Conflict, other.Conflict = true, true
		}
		first[topic] = fact
	}
	return facts, err
}

// factsAbout lists a table's facts, and lowers the trust of those that the table has moved away from.
func (c *Call) factsAbout(ctx context.Context, datasource string, table *Columns) (about []record.Fact, err error) {
	facts, err := c.facts(ctx, datasource, false)
	if err != nil {
		return nil, err
	}
	for _, fact := range facts {
		trust, concerned := table.judge(&fact)
		if concerned && trust != fact.Trust {
			fact.Trust = trust
			if err := c.Record.ReviseFact(ctx, c.workspace.UID, &fact, c.event("semantics.fact."+string(trust), named("Fact", fact.ID))); err != nil {
				return nil, err
			}
		}
		if concerned {
			about = append(about, fact)
		}
	}
	return about, nil
}

// judge says what trust a fact deserves as far as this table goes. Only a person raises it again.
func (t *Columns) judge(fact *record.Fact) (trust record.Trust, concerned bool) {
	trust = fact.Trust
	for _, then := range fact.Refs {
		// A table that was asked for without a schema and not found may be in any, so it concerns no fact.
		if !then.In(t.Schema, t.Table) {
			continue
		}
		concerned = true
		switch now, found := t.refTo(then.Column); {
		case !found || now.Type != then.Type:
			trust = record.Stale
		case now.Shape != then.Shape && trust != record.Stale:
			trust = record.NeedsReview
		}
	}
	return trust, concerned
}

// noteDropped looks again at each table that a fact is about and that a listing of a schema, or of
// all, lacks. The listing alone proves nothing: it leaves partitions and MySQL's other databases out.
func (c *Call) noteDropped(ctx context.Context, datasource string, facts []record.Fact, schema string, listing [][]string) error {
	settled := map[[2]string]bool{}
	for _, line := range listing {
		settled[[2]string(line[:2])] = true
	}
	for _, fact := range facts {
		for _, ref := range fact.Refs {
			name := [2]string{ref.Schema, ref.Table}
			if settled[name] || fact.Trust == record.Stale || cmp.Or(schema, ref.Schema) != ref.Schema {
				continue
			}
			settled[name] = true
			table, err := c.columns(ctx, &TableName{InDatasource{datasource}, ref.Schema, ref.Table})
			if err == nil {
				_, err = c.factsAbout(ctx, datasource, &table)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
