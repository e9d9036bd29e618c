package words

import (
	"fmt"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/explain/flow"
	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
)

// summaries are as phrases, for the functions of many rows.
var summaries = expand(map[string]string{
	"sum/1":                                 "the sum of $1",
	"avg/1 mean/1":                          "the average of $1",
	"median/1":                              "the median of $1",
	"mode/1":                                "the most common $1",
	"percentile_cont/2":                     "the $2 quantile of $1",
	"array_concat_agg/1":                    "one list of all the items of $1",
	"approx_count_distinct/1":               "roughly the number of different values of $1",
	"stddev/1 stddev_samp/1":                "the standard deviation of $1",
	"stddev_pop/1":                          "the population standard deviation of $1",
	"variance/1 var_samp/1":                 "the variance of $1",
	"any_value/1 arbitrary/1":               "any one value of $1",
	"first/1 first_value/1":                 "the first value of $1",
	"last/1 last_value/1":                   "the last value of $1",
	"array_agg/1 list/1 collect_list/1":     "a list of the values of $1",
	"string_agg/1 listagg/1 group_concat/1": "the values of $1 joined into one text",
	"string_agg/2 listagg/2 group_concat/2": "the values of $1 joined into one text with $2 between them",
	"arg_max/2 max_by/2":                    "$1 of the row with the highest $2",
	"arg_min/2 min_by/2":                    "$1 of the row with the lowest $2",
	"quantile_cont/2":                       "the $2 quantile of $1",
	"lag/1":                                 "$1 of the previous row",
	"lead/1":                                "$1 of the next row",
	"lag/2":                                 "$1 of the row $2 before",
	"lead/2":                                "$1 of the row $2 after",
	"lag/3":                                 "$1 of the row $2 before (or $3 if there is none)",
	"lead/3":                                "$1 of the row $2 after (or $3 if there is none)",
	"row_number/0":                          "the row's number",
	"rank/0":                                "the row's rank",
	"dense_rank/0":                          "the row's rank (without gaps after ties)",
	"percent_rank/0":                        "the row's rank as a share from 0 to 1",
	"ntile/1":                               "which of $1 equal groups the row is in",
})

func (s *Speaker) aggregate(c *query.Call) string {
	args, conditions := c.Args, flow.Terms(c.Filter)
	counted := flow.CountsRows(c)
	if condition, value, is := conditional(c); is {
		args, conditions = []query.Expr{value}, append(conditions, condition)
		counted = !c.Distinct && (c.Name == "sum" && query.SQL(value) == "1" || c.Name == "count" && literalText(value) != "" && literalText(value) != "missing")
	}
	if (c.Name == "countif" || c.Name == "count_if") && len(args) == 1 {
		counted, conditions = true, append(conditions, args[0])
	}
	where := prefixed(" where ", s.Conditions(conditions))
	rows := "rows"
	if table := s.flows.Counted(c); table != "" {
		rows = s.counted(s.Table(table))
	}
	phrase, known := summaries[fmt.Sprint(c.Name, "/", len(args))]
	switch {
	case counted:
		return "the number of " + rows + where
	case c.Name == "count" && len(args) == 1 && !c.Distinct:
		return "the number of " + rows + " with a value for " + s.part(args[0]) + where
	case c.Name == "count" && c.Distinct:
		return "the number of different values of " + s.Values(args) + prefixed(" over "+rows, where)
	case (c.Name == "min" || c.Name == "max") && len(args) == 1:
		phrase = "the " + extreme(args[0], c.Name == "max") + " $1"
	case len(args) == 1 && (c.Name == "bool_or" || c.Name == "logical_or"):
		return "whether " + s.Condition(args[0]) + " in any row" + where
	case len(args) == 1 && (c.Name == "bool_and" || c.Name == "logical_and"):
		return "whether " + s.Condition(args[0]) + " in every row" + where
	case !known:
		bare := *c
		bare.Over = nil
		return s.sql(&bare)
	}
	phrase = s.fill(phrase, args) + prefixed(" over "+rows, where)
	if c.Distinct {
		phrase += ", taking each value once"
	}
	if c.IgnoreNulls {
		phrase += ", passing over missing values"
	}
	return phrase + prefixed(", by ", s.Order(c.OrderBy))
}

// conditional recognises a function of CASE WHEN condition THEN value END, to which other rows add nothing.
func conditional(c *query.Call) (condition, value query.Expr, is bool) {
	if len(c.Args) != 1 || !slices.Contains([]string{"sum", "count", "avg", "min", "max"}, c.Name) {
		return nil, nil, false
	}
	choice, isCase := c.Args[0].(*query.Case)
	if !isCase || len(choice.Whens) != 1 {
		return nil, nil, false
	}
	return choice.Whens[0].If, choice.Whens[0].Then, choice.Else == nil || literalText(choice.Else) == "missing" || c.Name == "sum" && query.SQL(choice.Else) == "0"
}

func (s *Speaker) window(c *query.Call) string {
	w := c.Over
	among := "among all rows"
	if len(w.PartitionBy) > 0 {
		among = "among the rows with the same " + s.Values(w.PartitionBy)
	}
	text := s.aggregate(c) + " " + among + prefixed(", sorted by ", s.Order(w.OrderBy))
	switch f := w.Frame; {
	case f != nil:
		return text + ", from " + s.bound(f.Start, f.Unit) + " to " + s.bound(f.End, f.Unit) + prefixed(", without the ", strings.ToLower(f.Exclude))
	case len(w.OrderBy) > 0 && (c.Name == "last_value" || isTotal(c)):
		return text + ", up to this row and any that tie with it"
	default:
		return text
	}
}

func isTotal(c *query.Call) bool {
	bare := *c
	bare.Over = nil
	return bare.Aggregates()
}

func (s *Speaker) bound(b query.Bound, unit string) string {
	side := map[string][2]string{"PRECEDING": {"the first row", " before"}, "FOLLOWING": {"the last row", " after"}}[b.Side]
	switch {
	case b.Side == "CURRENT ROW":
		return "this row"
	case b.Offset == nil:
		return side[0]
	case unit == "RANGE":
		return s.part(b.Offset) + side[1]
	case text(b.Offset) == "1":
		return "1 " + strings.ToLower(strings.TrimSuffix(unit, "S")) + side[1]
	default:
		return s.part(b.Offset) + " " + strings.ToLower(unit) + side[1]
	}
}

// Order says how rows are sorted, after "by".
func (s *Speaker) Order(orders []query.Order) string {
	return strings.Join(each(orders, func(o query.Order) string {
		how := extreme(o.Expr, o.Descending) + " first" + prefixed(", missing values ", strings.ToLower(o.Nulls))
		if !o.Descending && o.Nulls == "" {
			return s.part(o.Expr)
		}
		return s.part(o.Expr) + " (" + how + ")"
	}), ", then ")
}
