package query

import (
	"cmp"
	"strings"
)

var likes = map[string]string{"~~": "LIKE", "!~~": "NOT LIKE", "~~*": "ILIKE", "!~~*": "NOT ILIKE", "~~~": "GLOB"}

// function builds what DuckDB has for a function: a call, an operator, or one of our marks.
func (b *builder) function(raw *rawExpr) Expr {
	call := b.call(raw)
	path, args := raw.Name.Path, call.Args
	switch {
	case raw.Operator && len(path) > 1:
		return operation(path[0], args...)
	case raw.Operator && len(args) > 0 && len(args) <= 2:
		return operation(cmp.Or(likes[call.Name], call.Name), args...)
	case call.Name == intervalMark && len(args) == 2:
		return interval(args[0], strings.Trim(SQL(args[1]), "'"))
	case call.Name == arrayMark && len(args) == 1:
		if s, is := args[0].(*Subquery); is {
			s.Test = "ARRAY"
			return s
		}
	}
	return call
}

func (b *builder) call(raw *rawExpr) *Call {
	call := &Call{Distinct: raw.Distinct, Filter: b.expr(raw.Filter), OrderBy: each(raw.OrderBy.Orders, b.order)}
	path := raw.Name.Path
	if len(path) > 1 && (strings.EqualFold(path[0], "main") || strings.EqualFold(path[0], "pg_catalog")) {
		path = path[1:]
	}
	// In DuckDB, name.upper() is upper(name).
	if last := len(path) - 1; last > 0 && b.dialect == DuckDB && !raw.Operator {
		call.Args, path = []Expr{&Ref{Name: path[:last]}}, path[last:]
	}
	if call.Name = strings.Join(path, "."); !strings.HasPrefix(call.Name, MacroPrefix) {
		call.Name = strings.TrimPrefix(strings.ToLower(call.Name), plainMark)
	}
	for _, argument := range raw.Arguments {
		name, value := argument.Name, b.expr(argument.Expr)
		if mark, is := value.(*Call); is && mark.Name == namedMark && len(mark.Args) == 2 {
			name, value = strings.Trim(SQL(mark.Args[0]), "'"), mark.Args[1]
		}
		if name == ignoreNulls {
			call.IgnoreNulls = true
		} else {
			call.add(name, value)
		}
	}
	if call.Name == "count_star" || call.Name == "count" && call.Args == nil {
		call.Name, call.Args = "count", []Expr{&Star{}}
	}
	if place := b.datePartOf(call); place >= 0 && place < len(call.Args) {
		call.Args[place] = datePart(call.Args[place], b.dialect)
	}
	return call
}

func (c *Call) add(name string, arg Expr) {
	if name != "" && c.Names == nil {
		c.Names = make([]string, len(c.Args), len(c.Args)+1)
	}
	if c.Args = append(c.Args, arg); c.Names != nil {
		c.Names = append(c.Names, name)
	}
}

// datePartOf is the place of the argument that may be a unit written as a bare word, or -1.
func (b *builder) datePartOf(call *Call) int {
	name := strings.TrimPrefix(call.Name, "safe.")
	if b.dialect == BigQuery {
		switch {
		case name == "last_day" || strings.HasSuffix(name, "_trunc"):
			return 1
		case strings.HasSuffix(name, "_diff"):
			return 2
		}
	}
	switch name {
	case "dateadd", "timeadd", "timestampadd", "timestampdiff":
		return 0
	case "datediff", "timediff", "date_diff", "date_add":
		if len(call.Args) == 3 && b.dialect != DuckDB {
			return 0
		}
	case "date_part", "date_trunc":
		if b.dialect == Snowflake || b.dialect == Redshift {
			return 0
		}
	}
	return -1
}

func datePart(e Expr, dialect Dialect) Expr {
	ref, isRef := e.(*Ref)
	call, isCall := e.(*Call)
	if isRef && len(ref.Name) == 1 && dateParts[fold(ref.Name[0])] || isCall && call.Name == "week" && dialect == BigQuery {
		return text(fold(SQL(e)))
	}
	return e
}

func (b *builder) windowed(raw *rawExpr) Expr {
	call := b.call(raw)
	call.Filter, call.OrderBy = b.expr(raw.Condition), each(raw.ArgOrders, b.order)
	call.IgnoreNulls = call.IgnoreNulls || raw.IgnoreNulls
	call.Over = &Window{PartitionBy: each(raw.Partitions, b.expr), OrderBy: each(raw.Orders, b.order)}
	frame := &Frame{Unit: "ROWS", Exclude: strings.ReplaceAll(strings.TrimPrefix(raw.Excluded, "NO_OTHER"), "_", " ")}
	frame.Start, frame.End = b.bound(frame, raw.Start, raw.StartOffset), b.bound(frame, raw.End, raw.EndOffset)
	if raw.Start != "UNBOUNDED_PRECEDING" || raw.End != "CURRENT_ROW_RANGE" || frame.Exclude != "" {
		call.Over.Frame = frame
	}
	return call
}

// bound reads a name such as EXPR_PRECEDING_ROWS, which also tells the frame's unit.
func (b *builder) bound(frame *Frame, name string, offset *rawExpr) Bound {
	words := strings.Split(name, "_")
	if len(words) == 3 {
		frame.Unit = words[2]
	}
	if words[0] == "CURRENT" || len(words) < 2 {
		return Bound{Side: "CURRENT ROW"}
	}
	return Bound{Side: words[1], Offset: b.expr(offset)}
}

var aggregates = set(`any_value approx_count_distinct approx_distinct approx_percentile approx_quantile approx_quantiles approx_top_count
	approx_top_k arbitrary arg_max arg_max_null arg_min arg_min_null argmax argmin array_agg array_concat_agg array_unique_agg arrayagg avg
	bit_and bit_or bit_xor bitstring_agg bool_and bool_or booland_agg boolor_agg collect_list collect_set corr count count_if countif
	covar_pop covar_samp entropy every favg first fsum geomean group_concat histogram json_agg json_arrayagg json_group_array
	json_group_object json_object_agg json_objectagg jsonb_agg jsonb_object_agg kahan_sum kurtosis last list listagg logical_and
	logical_or mad map_agg max max_by mean median min min_by mode object_agg percentile percentile_approx percentile_cont
	percentile_disc product quantile quantile_cont quantile_disc regr_avgx regr_avgy regr_count regr_intercept regr_r2 regr_slope
	regr_sxx regr_sxy regr_syy sem skewness st_union_agg std stddev stddev_pop stddev_samp string_agg sum var_pop var_samp variance`)

// Aggregates reports whether the call makes one value of a group's rows. One with a window does not.
func (c *Call) Aggregates() bool {
	return c.Over == nil && (aggregates[c.Name] || c.Distinct || c.Filter != nil || c.OrderBy != nil)
}
