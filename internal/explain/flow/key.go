package flow

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
)

// Key stands for a meaning. Equal keys prove that two things mean the same; unequal ones prove nothing.
type Key string

// doubtful marks a name that may mean something else than it was resolved to.
const doubtful = -1

func digest(parts ...any) Key {
	var buffer [256]byte
	sum := sha256.Sum256(encode(buffer[:0], parts))
	return Key(sum[:])
}

// encode gives every text and every list its length, so that no two values are written alike.
func encode(to []byte, part any) []byte {
	switch part := part.(type) {
	case []any:
		to = binary.AppendUvarint(append(to, '['), uint64(len(part)))
		for _, member := range part {
			to = encode(to, member)
		}
		return to
	case []Key:
		to = binary.AppendUvarint(append(to, '{'), uint64(len(part)))
		for _, key := range part {
			to = encodeText(to, string(key))
		}
		return to
	case Key:
		return encodeText(to, string(part))
	case string:
		return encodeText(to, part)
	default:
		return encodeText(to, fmt.Sprintf("%#v", part))
	}
}

func encodeText(to []byte, text string) []byte {
	return append(binary.AppendUvarint(append(to, '"'), uint64(len(text))), text...)
}

func sorted(keys []Key) []Key { return slices.Compact(slices.Sorted(slices.Values(keys))) }

// Statement is the key of all that a statement gives: its rows, and its columns with their names.
func (r *Reader) Statement(q *query.Query) Key {
	rows := r.Rows(r.Of(q))
	return digest(rows, r.columns(q.Columns, true), r.Unread(), Into(q))
}

// Into is what an INSERT or a CREATE says beside its query and the names of its columns.
func Into(q *query.Query) string {
	if q.Into == nil {
		return ""
	}
	return fmt.Sprint(q.Into.Positional, q.Into.After)
}

// Unread is the key of the CTEs that nothing is seen to read, if a macro might read them all the same.
func (r *Reader) Unread() Key {
	var unread []Key
	for i := 0; r.opaque && i < len(r.declared); i++ {
		cte := r.declared[i]
		if r.flows[cte.Query] == nil || r.keys[cte] != "" {
			r.keys[cte] = digest(strings.ToLower(cte.Name), r.Rows(r.Of(cte.Query)), r.columns(cte.Query.Columns, true))
			unread = append(unread, r.keys[cte])
		}
	}
	return digest(sorted(unread))
}

// Rows is the key of a flow's rows. It is the same for any order of the ops that commute.
func (r *Reader) Rows(f *Flow) Key {
	if key, known := r.keys[f]; known {
		return key
	}
	var runs [][]Key
	var opaque []Key
	var last *Op
	for _, op := range f.Ops {
		switch {
		case op.Kind == Opaque:
			opaque = append(opaque, op.Key)
			continue
		case last != nil && last.Commutes(op):
			runs[len(runs)-1] = append(runs[len(runs)-1], op.Key)
		default:
			runs = append(runs, []Key{op.Key})
		}
		last = op
	}
	for _, run := range runs {
		slices.Sort(run)
	}
	r.keys[f] = digest(runs, opaque)
	return r.keys[f]
}

func (r *Reader) columns(columns []*query.Column, named bool) []Key {
	keys := make([]Key, len(columns))
	for i, column := range columns {
		if keys[i] = r.Column(column); named {
			keys[i] = digest(strings.ToLower(column.Name), keys[i])
		}
	}
	return keys
}

// Column is the key of how a column is made, within its own flow.
func (r *Reader) Column(c *query.Column) Key {
	if key, known := r.keys[c]; known {
		return key
	}
	var key Key
	switch {
	case OneOfSeveral(c):
		key = digest(r.Key(c.Expr), strings.ToLower(c.Name))
	case c.Expr != nil:
		key = r.Key(c.Expr)
	case c.Branches != nil:
		branches := slices.Clone(c.Branches)
		slices.SortStableFunc(branches, func(a, b *query.Column) int { return cmp.Compare(r.ranks[a.Query], r.ranks[b.Query]) })
		ranks := make([]int, len(branches))
		for i, branch := range branches {
			ranks[i] = r.ranks[branch.Query]
		}
		key = digest(ranks, r.columns(branches, false))
	default:
		key = digest("column", strings.ToLower(c.Name))
	}
	if c.Name == query.Rest && c.Query != nil && c.Query.Select != nil {
		for _, star := range Amendments(c.Query.Select) {
			key = digest(key, r.Key(star))
		}
	}
	r.keys[c] = key
	return key
}

// OneOfSeveral reports whether a column is among those that one expression makes, as a macro may.
func OneOfSeveral(c *query.Column) bool {
	return c.Expr != nil && c.Name != query.Rest && c.Query != nil &&
		slices.ContainsFunc(c.Query.Columns, func(other *query.Column) bool { return other.Expr == c.Expr && other.Name == query.Rest })
}

// Key is the key of an expression of a query that has been read.
func (r *Reader) Key(e query.Expr) Key {
	if key, known := r.keys[e]; known || e == nil {
		return key
	}
	var key Key
	switch e := e.(type) {
	case *query.Ref:
		key = r.ref(e)
	case *query.Operation:
		key = r.operation(e)
	case *query.Call:
		key = digest(r.call(e), r.marks[e])
	case *query.Subquery:
		key = digest(Shape(e), r.Key(e.Operand), r.Rows(r.Of(e.Query)))
		if e.Test != "EXISTS" {
			key = digest(key, r.columns(e.Query.Columns, false))
		}
	default:
		key = digest(Shape(e), r.each(e.Operands()))
	}
	r.keys[e] = key
	return key
}

func (r *Reader) call(c *query.Call) Key { return digest(Shape(c), r.each(Operands(c))) }

func (r *Reader) ref(e *query.Ref) Key {
	var key Key
	switch source := e.Source; {
	case e.Column == nil:
		return digest("name", strings.ToLower(strings.Join(e.Name, ".")))
	case r.loops[source]:
		key = digest("itself", slices.IndexFunc(Inner(source).Columns, func(c *query.Column) bool { return strings.EqualFold(c.Name, e.Column.Name) }))
	case source != nil && (source.Call != nil || source.Pivot != nil):
		key = digest("made", strings.ToLower(e.Column.Name), slices.Index(source.Renames, e.Column.Name))
	case r.marks[e] == doubtful:
		key = digest(r.Column(e.Column), strings.ToLower(e.Column.Name))
	default:
		key = r.Column(e.Column)
	}
	// A value that is worked out before rows are padded is missing in them. One that is worked out after may not be.
	padded := r.padded[e.Source] && Trace(e.Column).Column.Table == nil
	if path := r.paths[e.Source]; path != "" || padded || r.marks[e] > 0 || len(e.Fields) > 0 {
		key = digest(key, path, padded, r.marks[e], strings.Join(e.Fields, "."))
	}
	return key
}

func (r *Reader) operation(o *query.Operation) Key {
	switch o.Op {
	case "AND", "OR":
		return digest(o.Op, r.set(split(o, o.Op)))
	case "=", "<>", "*":
		return digest(o.Op, slices.Sorted(slices.Values(r.each(o.Args))))
	case ">", ">=":
		return digest(strings.Replace(o.Op, ">", "<", 1), []Key{r.Key(o.Args[1]), r.Key(o.Args[0])})
	case "IN", "NOT IN":
		return digest(o.Op, r.Key(o.Args[0]), r.set(o.Args[1:]))
	default:
		return digest(o.Op, r.each(o.Args))
	}
}

func (r *Reader) each(exprs []query.Expr) []Key {
	keys := make([]Key, len(exprs))
	for i, e := range exprs {
		keys[i] = r.Key(e)
	}
	return keys
}

func (r *Reader) set(exprs []query.Expr) []Key { return sorted(r.each(exprs)) }

func (r *Reader) orders(orders []query.Order) Key {
	return digest(r.each(OrderExprs(orders)), Directions(orders))
}
