package words

import (
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/explain/flow"
	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
)

// Sides are the names of the rows that a join starts from, and of those that it attaches.
func (s *Speaker) Sides(join *flow.Op) (left, right string) {
	var sources []string
	for _, term := range join.Exprs {
		for _, ref := range flow.Refs(term) {
			if ref.Source != nil && !flow.Within(ref, join.Source) {
				sources = append(sources, s.Source(ref.Source))
			}
		}
	}
	left, right = "rows", s.Source(join.Source)
	if sources = distinct(sources); len(sources) == 1 && sources[0] != right {
		left = s.counted(sources[0])
	}
	return left, right
}

// Unmatched are noun phrases for the rows of each side of a join that have no match in the other.
func (s *Speaker) Unmatched(join *flow.Op) (left, right string) {
	rows, side := s.Sides(join)
	without := " without a match in "
	if s.voice != Technical && s.counted(side) == side {
		without = " without matching "
	}
	return rows + without + side, s.counted(side) + " that match nothing"
}

// Keeps says whether a join keeps the unmatched rows of each side.
func Keeps(kind query.JoinKind) (left, right bool) {
	return kind == query.Left || kind == query.Full, kind == query.Right || kind == query.Full
}

// Match says what a join matches rows by, starting with a preposition.
func (s *Speaker) Match(join *flow.Op) string {
	// The columns of the other side can do without a long name of their source, if that is the first.
	s.attached, s.bySource = join.Source, !fromFirst(join) || len(s.Source(join.Query.Select.From[0])) <= maxSubject/2
	defer func() { s.attached, s.bySource = nil, false }()
	var same []string
	var others []query.Expr
	for _, term := range join.Exprs {
		if o, is := term.(*query.Operation); is && o.Op == "=" {
			a, isRef := o.Args[0].(*query.Ref)
			b, alsoRef := o.Args[1].(*query.Ref)
			if isRef && alsoRef && !s.Qualified && strings.EqualFold(a.Name[len(a.Name)-1], b.Name[len(b.Name)-1]) {
				same = append(same, s.Column(s.tableOf(a), a.Name[len(a.Name)-1]))
				continue
			}
		}
		others = append(others, term)
	}
	parts := []string{prefixed("by ", List(same)), prefixed("where ", s.Conditions(others))}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

// fromFirst reports whether a join matches its source with the first one only.
func fromFirst(join *flow.Op) bool {
	return !slices.ContainsFunc(join.Exprs, func(term query.Expr) bool {
		return slices.ContainsFunc(flow.Refs(term), func(ref *query.Ref) bool {
			return !flow.Within(ref, join.Source) && !flow.Within(ref, join.Query.Select.From[0])
		})
	})
}

// Joined says what a join does, as a verb in its plain form and what follows that.
func (s *Speaker) Joined(join *flow.Op) (verb, rest string) {
	rows, side := s.Sides(join)
	match := prefixed(" ", s.Match(join))
	switch {
	case join.Join == query.Semi:
		return "keep", "only " + rows + " that have a match in " + side + match
	case join.Join == query.Anti:
		return "keep", "only " + rows + " that have no match in " + side + match
	case join.Join == query.Positional:
		return "attach", side + " row by row, in the order that they come in"
	case join.Source.Join.AsOf:
		return "attach", "the nearest row of " + side + match
	case join.Source.Call != nil && len(flow.Refs(join.Source.Call)) > 0:
		return "repeat", "each row for each of " + side + match
	case len(join.Exprs) == 0 && !join.Source.Join.Natural:
		return "pair", "each row with every row of " + side
	default:
		return "attach", side + match
	}
}

// Fate says what becomes of the rows that a join finds no match for. It is "" where that goes without saying.
func (s *Speaker) Fate(join *flow.Op) string {
	left, right := s.Unmatched(join)
	switch {
	case len(join.Exprs) == 0:
		left = "rows with none to pair with"
	case s.voice == Technical || len(left) > maxSubject:
		left = "rows without a match"
	}
	switch join.Join {
	case query.Inner:
		if join.Source.Join.Kind == query.Left {
			return left + " are dropped after all, because a later condition needs one"
		}
		return left + " are dropped"
	case query.Left:
		return left + " are kept"
	case query.Right:
		return left + " are dropped, but " + right + " are kept"
	case query.Full:
		return left + " are kept, and so are " + right
	default:
		return ""
	}
}

// unmatchedOnly is a noun phrase for the rows that a term keeps, if it asks that a column which an outer
// join attached is missing. It is "" for any other term.
func (s *Speaker) unmatchedOnly(term query.Expr) string {
	o, isOperation := term.(*query.Operation)
	if !isOperation || o.Op != "IS NULL" {
		return ""
	}
	ref, isRef := o.Args[0].(*query.Ref)
	if !isRef {
		return ""
	}
	join := s.flows.JoinOf(ref.Source)
	if join == nil || join.Join != query.Left {
		return ""
	}
	rows, _ := s.Unmatched(join)
	// A column that the rows are matched by has a value in every match.
	if slices.ContainsFunc(join.Exprs, func(term query.Expr) bool {
		equal, is := term.(*query.Operation)
		return is && equal.Op == "=" && slices.ContainsFunc(equal.Args, func(e query.Expr) bool { return s.flows.Key(e) == s.flows.Key(ref) })
	}) {
		return rows
	}
	return rows + ", or with one whose " + s.Column(s.tableOf(ref), ref.Name[len(ref.Name)-1]) + " is missing"
}
