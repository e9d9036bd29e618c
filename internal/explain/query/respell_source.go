package query

import (
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
)

// source respells what a FROM holds.
func (s *speller) source() bool {
	p, next := s.peek(0), s.peek(1)
	switch {
	case p.isMacro() && next.is("(") && s.startsBranch():
		return s.replace(2, allOf(p, next)...)
	case s.clause != "from" || s.dialect == DuckDB:
		return false
	case p.is("table") && next.is("("):
		return s.replace(2, next.inner...)
	case p.is("lateral") && next.is("view"):
		return s.lateralView()
	case p.is("left") && next.is("semi", "anti"):
		return s.replace(1)
	case p.is("use", "force", "ignore") && next.is("index", "key"):
		return s.replace(find(s.ahead, "(") + 1) // a hint changes no row
	case p.is("join", "straight_join") && s.speaks(BigQuery, MySQL, SQLite, Snowflake, Spark):
		return s.join()
	case p.is("unnest") && next.is("(") && s.dialect == BigQuery:
		return s.unnestWithOffset()
	case s.dialect == BigQuery && s.last().is("from", "join", ",") && next.is("-"):
		return s.dashedProject()
	default:
		return false
	}
}

// startsBranch reports whether a query must come next: after a set operation, or after the last CTE.
func (s *speller) startsBranch() bool {
	last, before := s.last(), at(s.done, len(s.done)-2)
	return last.is("union", "except", "intersect") || last.is("all", "distinct") && before.is("union", "except", "intersect") ||
		s.clause == "" && (last.is("(") && before.is("as") || len(s.done) == 0 && s.peek(2).is("union", "except", "intersect"))
}

// endsSource are the words that follow a source that has no condition.
var endsSource = strings.Fields(`, join straight_join left right full inner cross natural where group having qualify window order limit union except intersect`)

// join gives a condition to a join that has none, which these dialects allow.
func (s *speller) join() bool {
	unconditional := slices.ContainsFunc(s.done[max(len(s.done)-3, 0):], func(p piece) bool { return p.is("natural") }) || s.last().is("cross")
	s.replace(1, symbol("join"))
	end := slices.IndexFunc(s.ahead, func(p piece) bool { return p.is("on", "using") || p.is(endsSource...) })
	if end < 0 {
		end = len(s.ahead)
	}
	if !unconditional && !s.peek(end).is("on", "using") {
		s.ahead = slices.Insert(slices.Clip(s.ahead), end, verbatim("ON true"))
	}
	return true
}

// unnestWithOffset respells UNNEST(list) [AS] item WITH OFFSET [[AS] place].
func (s *speller) unnestWithOffset() bool {
	item, with := s.aliasAt(2, "unnest")
	if !s.peek(with).is("with") || !s.peek(with+1).is("offset") {
		return false
	}
	place, end := s.aliasAt(with+2, "offset")
	call := called("unnest", s.peek(1).inner, named("offset", verbatim("true")))
	return s.replace(end, append(call, verbatim("AS"), item, brackets([]piece{item}, []piece{place}))...)
}

// aliasAt reads the alias that may stand at a place, and tells where it ends.
func (s *speller) aliasAt(place int, otherwise string) (alias piece, end int) {
	if s.peek(place).is("as") {
		return identifier(s.peek(place + 1).Name()), place + 2
	}
	if p := s.peek(place); p.isName() || p.is("offset") {
		return identifier(p.Name()), place + 1
	}
	return identifier(otherwise), place
}

// lateralView makes a join of Spark's LATERAL VIEW [OUTER] explode(list) name AS a, b.
func (s *speller) lateralView() bool {
	start := 2
	if s.peek(start).is("outer") {
		start++
	}
	if !s.peek(start + 1).is("(") {
		return false
	}
	alias, end := identifier(s.peek(start).Name()), start+2
	if s.peek(end).isName() {
		alias, end = s.peek(end), end+1
	}
	source := []piece{s.peek(start), s.peek(start + 1), verbatim("AS"), alias}
	var columns [][]piece
	for lead := "as"; s.peek(end).is(lead); lead, end = ",", end+2 {
		columns = append(columns, []piece{s.peek(end + 1)})
	}
	if columns != nil {
		source = append(source, brackets(columns...))
	}
	if start == 2 {
		return s.replace(end, append([]piece{verbatim("CROSS JOIN")}, source...)...)
	}
	return s.replace(end, slices.Concat([]piece{verbatim("LEFT JOIN")}, source, []piece{verbatim("ON true")})...)
}

// dashedProject quotes the project in my-project.dataset.table.
func (s *speller) dashedProject() bool {
	project, end := s.peek(0).Text, 1
	for ; s.peek(end).is("-") && s.peek(end).joined && s.peek(end+1).Kind == sqltext.Word; end += 2 {
		project += "-" + s.peek(end+1).Text
	}
	return s.peek(end).is(".") && s.replace(end, identifier(project))
}
