package review_test

import (
	"strings"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/explain/review"
)

func TestWhatNoNodeHasOfADBTProjectIsComparedToo(t *testing.T) {
	const (
		used     = "{% macro used() %}1{% endmacro %}"
		untold   = "SQL that is part of no model changed"
		entry    = "models: [{name: report, description: A, columns: [{name: id, tests: [{unique: {config: {severity: error}}}]}]}]"
		location = "sources: [{name: shop, database: live, tables: [{name: orders}]}]"
	)
	folder := func(name, text string) review.Folder {
		graph := shop(explain.Node{Path: "models/report.sql", SQL: listing, Macros: map[string]string{"used": used}})
		return review.Folder{Graph: graph, Files: fstest.MapFS{name: {Data: []byte(text)}}}
	}
	for _, edit := range [][4]string{
		{"dbt_project.yml", "", "on-run-end: [delete from orders]", "Its setting on-run-end is now 'delete from orders'; it was not set."},
		{"dbt_project.yml", "vars: {days: 1}", "vars: {days: 2}", "Its setting vars.days is now 2; it was 1."},
		{"packages.yml", "packages: [{package: a/b, version: 1.0.0}]", "packages: [{package: a/b, version: 2.0.0}]", "Its setting packages.1.version is now '2.0.0'; it was '1.0.0'."},
		{"models/s.yml", location, strings.Replace(location, "live", "copy", 1), "Its setting sources.shop.database is now 'copy'; it was 'live'."},
		{"models/s.yml", entry, strings.Replace(entry, "error", "warn", 1), "Its setting models.report.columns.id.test unique.severity is now 'warn'; it was 'error'."},
		{"tests/positive.sql", "select 1 where false", "", untold},
		{"macros/all.sql", used, used + "{% macro generate_schema_name() %}x{% endmacro %}", untold},

		{"models/s.yml", entry, strings.Replace(entry, "description: A", "description: B", 1)},
		{"models/s.yml", "", "version: 2\n" + entry},
		{"dbt_project.yml", "vars: {days: 1}", "\uFEFF# why\r\nvars:\r\n  days: 1\r\n"},
		{"tests/positive.sql", "select 1 where false", "SELECT 1 -- none\nWHERE false"},
		{"models/report.sql", "a", "b"},
		{"profiles.yml", "password: a", "password: b"},
	} {
		g, r := NewWithT(t), review.Folders(folder(edit[0], edit[1]), folder(edit[0], edit[2]))
		if edit[3] == "" {
			g.Expect(r.Text()).To(Equal("Nothing changed in meaning.\n"), edit[2])
		} else {
			g.Expect(findings(r)).To(ConsistOf(HavePrefix(edit[3])), edit[2])
		}
	}
}
