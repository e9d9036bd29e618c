package query

import (
	"slices"
	"strings"
)

// keywordFunctions are functions in some dialect whose names DuckDB takes for keywords.
var keywordFunctions = set(`time timestamp offset char nchar int integer bigint smallint float real boolean decimal numeric
	varchar binary isnull grouping_id map array position coalesce`)

// call respells a function's call.
func (s *speller) call() bool {
	p, args := s.peek(0), s.peek(1)
	switch {
	case p.is("array", "struct") && args.is("<"):
		return s.typedValue()
	case !args.is("(") || s.last().is("::", "as"):
		return false
	case p.is("cast", "try_cast", "safe_cast"):
		return s.cast()
	case p.is("convert") && s.dialect == MySQL:
		return s.convert()
	case p.is("extract") && find(args.inner, "from") < len(args.inner):
		from := find(args.inner, "from")
		part := strings.ToLower(strings.Trim(canonical(args.inner[:from]), `'`))
		return s.replace(2, called("date_part", []piece{literal(part)}, args.inner[from+1:])...)
	case args.isQuery():
		return p.is("array") && s.replace(2, called(arrayMark, []piece{args})...)
	case p.is("struct"):
		return s.replace(2, called("struct_pack", fields(args.inner)...)...)
	case keywordFunctions[p.word] && s.dialect != DuckDB && (!p.is("position") || find(args.inner, "in") == len(args.inner)):
		return s.replace(1, identifier(p.word))
	case p.is("date") && find(args.inner, ",") < len(args.inner):
		return s.replace(1, identifier(plainMark+p.word))
	case reserved[p.word]:
		return false
	default:
		return s.aggregate()
	}
}

func (s *speller) cast() bool {
	p, args := s.peek(0), s.peek(1)
	if p.is("safe_cast") {
		p = verbatim("TRY_CAST")
	}
	as := find(args.inner, "as") + 1
	if as >= len(args.inner) {
		return false
	}
	// DuckDB reads its own types, and PostgreSQL's.
	if to := args.inner[as:]; to[0].isMacro() || !plainType(to) && !s.speaks(DuckDB, Postgres) {
		args.inner = append(args.inner[:as:as], identifier(canonical(to)))
	}
	return s.replace(2, p, args)
}

// convert makes a cast of MySQL's CONVERT(x, type) and CONVERT(x USING charset).
func (s *speller) convert() bool {
	args := s.peek(1).inner
	between := find(args, ",", "using")
	if between == len(args) {
		return false
	}
	to := canonical(args[between+1:])
	if args[between].is("using") {
		to = "CHAR CHARACTER SET " + to
	}
	return s.replace(2, verbatim("CAST"), brackets(append(args[:between:between], verbatim("AS"), identifier(to))))
}

// typedValue makes a cast of ARRAY<type>[...] and STRUCT<type>(...).
func (s *speller) typedValue() bool {
	depth := 0
	for i, p := range s.ahead {
		if p.is("<") {
			depth++
		} else if p.is(">") {
			depth--
		}
		if value := s.peek(i + 1); i > 0 && depth == 0 && value.is("[", "(") {
			parts := []piece{value}
			if value.is("(") {
				parts = called("struct_pack", fields(value.inner)...)
			}
			return s.replace(i+2, verbatim("CAST"), brackets(append(parts, verbatim("AS"), identifier(canonical(s.ahead[:i+1])))))
		} else if i > 0 && depth == 0 || i > maxTypePieces {
			break
		}
	}
	return false
}

// maxTypePieces ends the search for the > of a type.
const maxTypePieces = 2000

func named(name string, value ...piece) []piece {
	return called(namedMark, []piece{literal(name)}, value)
}

// fields are the arguments of STRUCT(x AS a, y).
func fields(args []piece) [][]piece {
	members := split(args)
	for i, member := range members {
		if as := len(member) - 2; at(member, as).is("as") {
			members[i] = named(member[as+1].Name(), member[:as]...)
		}
	}
	return members
}

// ignoreNulls is the name of the argument that stands for IGNORE NULLS.
const ignoreNulls = "ignore nulls"

// aggregate makes named arguments of an aggregate's options, and moves WITHIN GROUP's order inside.
func (s *speller) aggregate() bool {
	name, args := s.peek(0), s.peek(1)
	rest, taken := args.inner, 2
	if s.peek(2).is("within") && s.peek(3).is("group") {
		rest, taken = slices.Concat(rest, s.peek(4).inner), 5
	}
	if s.peek(taken).is("ignore", "respect") && s.peek(taken+1).is("nulls") {
		rest, taken = slices.Concat(rest, s.ahead[taken:taken+2]), taken+2
	}
	end := nextOption(rest, 0)
	if end == len(rest) && taken == 2 || find(rest, "select") < len(rest) {
		return false
	}
	members, order := split(rest[:end]), []piece(nil)
	for rest = rest[end:]; len(rest) > 0; rest = rest[end:] {
		end = nextOption(rest, 1)
		switch option := rest[0]; option.word {
		case "order":
			order = rest[:end]
		case "ignore":
			members = append(members, named(ignoreNulls, verbatim("true")))
		case "having":
			members = append(members, named("having "+at(rest, 1).word, rest[min(2, end):end]...))
		case "limit", "separator":
			members = append(members, named(option.word, rest[1:end]...))
		}
	}
	args.inner = slices.Concat(brackets(members...).inner, order)
	return s.replace(taken, name, args)
}

// nextOption is the place at which an aggregate's next option starts, or else the end.
func nextOption(pieces []piece, from int) int {
	for i := from; i < len(pieces); i++ {
		switch p, next := pieces[i], at(pieces, i+1); {
		case p.is("order") && next.is("by"), p.is("ignore", "respect") && next.is("nulls"),
			p.is("limit", "separator", "having") && next.Text != "" && (at(pieces, i-1).endsValue() || at(pieces, i-1).is("asc", "desc")):
			return i
		}
	}
	return len(pieces)
}
