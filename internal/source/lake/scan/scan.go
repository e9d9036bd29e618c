// Package scan learns what a query needs of each table, from DuckDB's own plan for it.
//
// The query is planned against stand-ins: empty Parquet files, whose columns are named so that the
// plan tells them apart. What the optimizer leaves in a stand-in's scan is what the query needs. Any
// doubt in reading the plan errs towards needing more.
package scan

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Column is the name of a stand-in's column.
func Column(table, column int) string { return fmt.Sprintf("t%dc%d", table, column) }

// Mark is the name of a stand-in's first column, an INTEGER, and a filter on it that every scan must
// have. So even a scan of no column shows whose it is, and is not answered from the file's footer.
func Mark(table int) (column, filter string) {
	return fmt.Sprintf("t%d", table), fmt.Sprintf("t%d <> 0", table)
}

var (
	markPattern   = regexp.MustCompile(`^(?:optional: )*\(t(\d+) != 0\)$`)
	columnPattern = regexp.MustCompile(`\bt\d+c(\d+)\b`)
)

// Need is what all the scans of one table need together.
type Need struct {
	// Columns has the places of those that are read.
	Columns map[int]bool
	// Rows, unless it is 0, is so many that any that many will do.
	Rows int64
	// scans has the condition on the rows of each.
	scans anyOf
}

// Admits reports whether a file may have rows that are needed, as far as judge can tell.
func (n *Need) Admits(judge Judge) bool { return n.scans.admits(judge) }

type operator struct {
	Name     string           `json:"name"`
	Children []operator       `json:"children"`
	Details  map[string]lines `json:"extra_info"`
}

// lines is a detail, which is a text if it has one line and else a list.
type lines []string

func (l *lines) UnmarshalJSON(data []byte) error {
	if !strings.HasPrefix(string(data), "[") {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	_ = json.Unmarshal(data, (*[]string)(l)) // A detail of another shape is none of those that are read.
	return nil
}

// Read takes the answer to EXPLAIN (FORMAT JSON). A table that is not scanned has no entry.
func Read(plan string) (map[int]*Need, error) {
	var roots []operator
	if err := json.Unmarshal([]byte(plan), &roots); err != nil {
		return nil, fmt.Errorf("reading the query's plan: %w", err)
	}
	needs := map[int]*Need{}
	for _, root := range roots {
		root.gather(needs, 0)
	}
	return needs, nil
}

// gather is told how many rows the operator above takes at most, or 0.
func (o *operator) gather(needs map[int]*Need, limit int64) {
	if filters := o.Details["Filters"]; o.Name == "READ_PARQUET" && len(filters) > 0 && markPattern.MatchString(filters[0]) {
		table, _ := strconv.Atoi(markPattern.FindStringSubmatch(filters[0])[1])
		if needs[table] == nil {
			needs[table] = &Need{Columns: map[int]bool{}}
		}
		needs[table].add(o.Details["Projections"], filters[1:], limit)
	}
	switch {
	case strings.HasSuffix(o.Name, "LIMIT") && len(o.Details["Limit"]) == 1 && o.Details["Offset"] == nil:
		limit, _ = strconv.ParseInt(o.Details["Limit"][0], 10, 32)
	case o.Name != "PROJECTION":
		limit = 0
	}
	for _, child := range o.Children {
		child.gather(needs, limit)
	}
}

func (n *Need) add(projections, filters []string, limit int64) {
	for _, found := range columnPattern.FindAllStringSubmatch(strings.Join(slices.Concat(projections, filters), " "), -1) {
		column, _ := strconv.Atoi(found[1])
		n.Columns[column] = true
	}
	if n.Rows = 0; len(filters) == 0 && len(n.scans) == 0 {
		n.Rows = limit
	}
	var all allOf
	// A text with a line break is cut in two, and what follows could pass for a filter.
	if !slices.ContainsFunc(filters, func(filter string) bool { return strings.Count(filter, "'")%2 == 1 }) {
		for _, filter := range filters {
			all = append(all, parse(filter))
		}
	}
	n.scans = append(n.scans, all)
}
