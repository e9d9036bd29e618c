package query

import "encoding/json"

// These are the parts of json_serialize_sql's answer that are read.

type rawStatement struct {
	Node *rawQuery `json:"node"`
}

type rawQuery struct {
	Type      string `json:"type"`
	Modifiers []struct {
		Type       string     `json:"type"`
		DistinctOn []*rawExpr `json:"distinct_on_targets"`
		Orders     []rawOrder `json:"orders"`
		Limit      *rawExpr   `json:"limit"`
		LimitType  string     `json:"limit_type"`
		Offset     *rawExpr   `json:"offset"`
	} `json:"modifiers"`
	With struct {
		Map []struct {
			Name  string `json:"key"`
			Value struct {
				Renames []string   `json:"aliases"`
				Keys    []*rawExpr `json:"key_targets"`
				Query   *rawQuery  `json:"query_node"`
			} `json:"value"`
		} `json:"map"`
	} `json:"cte_map"`

	Items     []*rawExpr `json:"select_list"`
	From      *rawSource `json:"from_table"`
	Where     *rawExpr   `json:"where_clause"`
	GroupBy   []*rawExpr `json:"group_expressions"`
	GroupSets [][]int    `json:"group_sets"`
	Grouping  string     `json:"aggregate_handling"`
	Having    *rawExpr   `json:"having"`
	Qualify   *rawExpr   `json:"qualify"`
	Sample    *rawSample `json:"sample"`

	SetOp string `json:"setop_type"`
	// SetAll is left out when it is true.
	SetAll   *bool       `json:"setop_all"`
	Branches []*rawQuery `json:"children"`

	// A union under WITH RECURSIVE has these in their place.
	UnionAll bool      `json:"union_all"`
	Left     *rawQuery `json:"left"`
	Right    *rawQuery `json:"right"`
}

type rawOrder struct {
	Direction string   `json:"type"`
	Nulls     string   `json:"null_order"`
	Expr      *rawExpr `json:"expression"`
}

type rawSample struct {
	Size struct {
		Value json.Number `json:"value"`
	} `json:"sample_size"`
	Percent bool `json:"is_percentage"`
}

type rawName struct {
	Path []string `json:"path"`
}

type rawSource struct {
	Type    string     `json:"type"`
	Alias   string     `json:"alias"`
	Renames []string   `json:"column_name_alias"`
	Sample  *rawSample `json:"sample"`
	Name    rawName    `json:"qualified_name"`
	At      *struct{}  `json:"at_clause"`

	Subquery   *rawStatement `json:"subquery"`
	Values     [][]*rawExpr  `json:"values"`
	Function   *rawExpr      `json:"function"`
	Ordinality string        `json:"with_ordinality"`

	Left     *rawSource `json:"left"`
	Right    *rawSource `json:"right"`
	On       *rawExpr   `json:"condition"`
	Using    []string   `json:"using_columns"`
	JoinType string     `json:"join_type"`
	Matching string     `json:"ref_type"`

	Source     *rawSource `json:"source"`
	Aggregates []*rawExpr `json:"aggregates"`
	ValueNames []string   `json:"unpivot_names"`
	Groups     []string   `json:"groups"`
	KeepsNulls bool       `json:"include_nulls"`
	Pivots     []struct {
		For     []*rawExpr `json:"pivot_expressions"`
		Names   []string   `json:"unpivot_names"`
		Entries []struct {
			Expr  *rawExpr `json:"star_expr"`
			Alias string   `json:"alias"`
		} `json:"entries"`
	} `json:"pivots"`
}

type rawExpr struct {
	Type    string   `json:"type"`
	Alias   string   `json:"alias"`
	Column  []string `json:"column_names"`
	Literal struct {
		Kind string `json:"kind"`
		Text string `json:"text"`
	} `json:"literal"`
	Identifier string `json:"identifier"`
	Index      int    `json:"index"`

	Children []*rawExpr `json:"children"`
	Child    *rawExpr   `json:"child"`
	Left     *rawExpr   `json:"left"`
	Right    *rawExpr   `json:"right"`
	Input    *rawExpr   `json:"input"`
	Lower    *rawExpr   `json:"lower"`
	Upper    *rawExpr   `json:"upper"`
	Whens    []struct {
		If   *rawExpr `json:"when_expr"`
		Then *rawExpr `json:"then_expr"`
	} `json:"case_checks"`
	Else      *rawExpr `json:"else_expr"`
	To        *rawExpr `json:"type_expr"`
	Try       bool     `json:"try_cast"`
	Collation string   `json:"collation"`
	Params    *rawExpr `json:"lhs"`
	Expr      *rawExpr `json:"expr"`
	Syntax    string   `json:"syntax_type"`

	Name      rawName `json:"qualified_name"`
	Operator  bool    `json:"is_operator"`
	Distinct  bool    `json:"distinct"`
	Arguments []struct {
		Name string   `json:"name"`
		Expr *rawExpr `json:"expression"`
	} `json:"arguments"`
	Filter  *rawExpr `json:"filter"`
	OrderBy struct {
		Orders []rawOrder `json:"orders"`
	} `json:"order_bys"`

	rawWindow
	rawStar
	rawSubquery
}

type rawWindow struct {
	Partitions  []*rawExpr `json:"partitions"`
	Orders      []rawOrder `json:"orders"`
	ArgOrders   []rawOrder `json:"arg_orders"`
	Start       string     `json:"start"`
	End         string     `json:"end"`
	StartOffset *rawExpr   `json:"start_expr"`
	EndOffset   *rawExpr   `json:"end_expr"`
	Excluded    string     `json:"exclude_clause"`
	Condition   *rawExpr   `json:"filter_expr"`
	IgnoreNulls bool       `json:"ignore_nulls"`
}

type rawStar struct {
	Relation  string      `json:"relation_name"`
	Columns   bool        `json:"columns"`
	Exclude   []string    `json:"exclude_list"`
	Qualified []rawColumn `json:"qualified_exclude_list"`
	Replace   []struct {
		Name string   `json:"key"`
		Expr *rawExpr `json:"value"`
	} `json:"replace_list"`
	Rename []struct {
		From rawColumn `json:"key"`
		To   string    `json:"value"`
	} `json:"rename_list"`
}

type rawColumn struct {
	Table  string `json:"table"`
	Column string `json:"column"`
}

type rawSubquery struct {
	Subquery   rawStatement `json:"subquery"`
	Test       string       `json:"subquery_type"`
	Comparison string       `json:"comparison_type"`
}
