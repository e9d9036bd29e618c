package sqltext_test

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
)

const (
	postgres = v1alpha1.Postgres
	mysql    = v1alpha1.MySQL
	duckdb   = v1alpha1.DuckDB
)

var values = map[string]datatype.Value{
	"name":   {Type: datatype.String, Text: `O'Hare"; --`},
	"n":      {Type: datatype.Integer, Text: "3"},
	"zero":   {Type: datatype.BigDecimal, Text: "0.00"},
	"amount": {Type: datatype.BigDecimal, Text: "10.50"},
	"day":    {Type: datatype.Date, Text: "2026-01-31"},
	"none":   {Type: datatype.Date, Null: true},
}

func render(dialect v1alpha1.Dialect, body string, given map[string]datatype.Value) (sqltext.Statement, error) {
	library, err := sqltext.Parse("lib v1", `{{ define "after" }}{{ ident .column }} > {{ .p.day }}{{ end }}{{ define "broken" }}
{{ .p.nope }}{{ end }}`, nil)
	if err != nil {
		return sqltext.Statement{}, err
	}
	template, err := sqltext.Parse("", body, map[string]*sqltext.Template{"lib": library})
	if err != nil {
		return sqltext.Statement{}, err
	}
	return template.Render(dialect, given)
}

func TestValuesReachSQLOnlyAsBinds(t *testing.T) {
	for _, c := range []struct {
		dialect    v1alpha1.Dialect
		body, want string
		bound      string
	}{
		{postgres, "SELECT :n, :day, :n;\n-- done", "SELECT $1, $2, $1", "n day"},
		{mysql, "SELECT :n, :day, :n", "SELECT ?, ?, ?", "n day n"},
		{duckdb, "SELECT :name, :none, :amount", "SELECT $1, CAST($2 AS DATE), CAST($3 AS DECIMAL(18,2))", "name none amount"},
		{postgres, "SELECT {{ .name }}, {{ .none }}, {{ .name }}", "SELECT $1, $2, $1", "name none"},
		{postgres, "SELECT x::int, a[1:n], a[lo:hi], (a)[:n], j ? 'k'", "SELECT x::int, a[1:n], a[lo:hi], (a)[$1], j ? 'k'", "n"},
		{postgres, `SELECT ':a', E'\':b', ":c", $q$:d$q$ /* /* :e */ :f */ -- :g` + "\n, :n", "", "n"},
		{mysql, "SELECT '\\':a', \":b\", `:c`, @v := 1--:n # :d\n /* :e */", "SELECT '\\':a', \":b\", `:c`, @v := 1--?", "n"},
		{duckdb, "SELECT {'k':v}, f(x := 1), lambda x:x", "", ""},
		{postgres, `SELECT {{ ident "s" .name }}`, `SELECT "s"."O'Hare""; --"`, ""},
		{mysql, "SELECT {{ ident (printf \"a`%d\" .n) }}", "SELECT `a``3`", ""},
		{postgres, `SELECT 1 WHERE {{ template "lib.after" dict "column" "at" "p" . }}`, `SELECT 1 WHERE "at" > $1`, "day"},
		{postgres, "SELECT 1 -- {{ .name }}\n+ 1", "SELECT 1  \n+ 1", ""},
		{mysql, "CREATE PROCEDURE p() BEGIN SELECT 1; SELECT 2; END", "", ""},
	} {
		g := NewWithT(t)
		statement, err := render(c.dialect, c.body, values)
		g.Expect(err).NotTo(HaveOccurred(), c.body)
		if c.want == "" {
			c.want = strings.ReplaceAll(c.body, ":n", "$1")
		}
		g.Expect(statement.SQL).To(Equal(c.want))
		var bound []datatype.Value
		for name := range strings.FieldsSeq(c.bound) {
			bound = append(bound, values[name])
		}
		g.Expect(statement.Args).To(Equal(bound), c.body)
	}
}

func TestConditionsReadValuesByTheirTypes(t *testing.T) {
	for condition, want := range map[string]bool{
		".none": false, ".zero": false, ".amount": true, ".day": true, "given .zero": true, "given .none": false,
		"gt .amount 9": true, "eq .amount 10.5": true, `gt .amount "9"`: true, "eq .n 1 2 3": true, "ne .none .day": true,
		`lt .day "2026-2-1"`: true, `lt .none "2026-2-1"`: false, "eq .none nil": true, "and .n (not .none)": true,
	} {
		statement, err := render(postgres, "SELECT {{ if "+condition+" }}yes{{ else }}no{{ end }}", values)
		NewWithT(t).Expect(err).NotTo(HaveOccurred(), condition)
		NewWithT(t).Expect(statement.SQL == "SELECT yes").To(Equal(want), condition)
	}
}

func TestAFaultyTemplateIsRefusedWithItsPlaceAndCause(t *testing.T) {
	for body, reason := range map[string]string{
		"SELECT 1; SELECT 2":                            "more than one statement",
		"-- nothing\n;":                                 "no statement",
		"SELECT $1":                                     "write a parameter as :name",
		"SELECT :nope":                                  ":nope is not a declared parameter",
		"SELECT\n'open":                                 "line 2: a string is opened",
		"SELECT '{{ .name }}'":                          "inside quotes",
		"SELECT * FROM sales_{{ .n }}":                  "part of a word",
		"SELECT\n{{ if .n }}":                           "line 2: unexpected EOF",
		"SELECT {{ call .n }}":                          `function "call" not defined`,
		"SELECT {{ _bind 1 1 }}":                        "not defined",
		"SELECT {{ ident .none }}":                      "a name must be a string",
		"SELECT {{ . }}":                                "not a single value",
		"SELECT {{ lt .day 3 }}":                        "a DATE cannot be compared with a INTEGER",
		`SELECT {{ printf "%s" .n }}`:                   "does not fit its values",
		`SELECT {{ printf "%999999d" .n }}`:             "width over 99",
		`SELECT {{ template "lib.aftre" }}`:             `lib v1 has no macro "aftre"; did you mean "after"?`,
		`SELECT {{ template "lib.broken" dict "p" . }}`: "lib v1, line 2",
		"SELECT \x00":                                   "NUL",

		`{{ define "a" }}{{ template "b" }}{{ end }}{{ define "b" }}{{ template "a" }}{{ end }}SELECT 1`: "calls itself",

		"SELECT 1{{ range 1000000000000 }}{{ end }}":                                    "turns of loops",
		"SELECT 1{{ range 9000 }}" + strings.Repeat(" ", 1000) + "{{ end }}":            "MiB of text",
		`SELECT 1{{ $s := "xx" }}{{ range 99 }}{{ $s = printf "%s%s" $s $s }}{{ end }}`: "MiB of text",
	} {
		_, err := render(postgres, body, values)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(reason)), body)
	}
}

func TestNoValueOrNameChangesAStatementsShape(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := NewWithT(t)
		dialect := rapid.SampledFrom([]v1alpha1.Dialect{postgres, mysql, duckdb}).Draw(t, "dialect")
		text := rapid.StringOfN(rapid.RuneFrom([]rune("a'\"`\\$:;?-/*#{} \né")), 1, 20, -1).Draw(t, "text")
		given := map[string]datatype.Value{"v": {Type: datatype.String, Text: text}}
		statement, err := render(dialect, "SELECT {{ ident .v }},{{ .v }} /* {{ ident .v }} */", given)
		g.Expect(err).NotTo(HaveOccurred())
		tokens, err := sqltext.Scan(dialect, statement.SQL)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(tokens).To(HaveLen(5))
		g.Expect(tokens[2].Name()).To(Equal(text))
		g.Expect(statement.Args).To(ConsistOf(given["v"]))
	})
}

func TestAnyTextScansToTokensThatSpellItAndSurveysWithoutFault(t *testing.T) {
	pieces := strings.Fields(`' " $ $$ $a$ E' \ : :a :: -- /* */ /*! # ? ( ) [ ] , . ; from join with as table into a 1 é`)
	rapid.Check(t, func(t *rapid.T) {
		dialect := rapid.SampledFrom([]v1alpha1.Dialect{postgres, mysql, duckdb}).Draw(t, "dialect")
		sql := strings.Join(rapid.SliceOf(rapid.SampledFrom(append(pieces, " ", "\n", "`"))).Draw(t, "pieces"), "")
		tokens, err := sqltext.Scan(dialect, sql)
		var spelled strings.Builder
		for _, token := range tokens {
			spelled.WriteString(token.Text)
		}
		if !strings.HasPrefix(sql, spelled.String()) || (err == nil) != (spelled.String() == sql) {
			t.Fatalf("%q scanned to %q: %v", sql, spelled.String(), err)
		}
		template, err := sqltext.Parse("", sql, nil)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		template.Survey(dialect)
	})
}

func TestTrimmingNeverPullsALineIntoAComment(t *testing.T) {
	g := NewWithT(t)
	for body, want := range map[string]string{
		"DELETE FROM t -- old rows\n{{- if true }} WHERE old{{ end }}":     "DELETE FROM t -- old rows\n WHERE old",
		"DELETE FROM t # old rows\n  {{- /* why */}} WHERE old":            "DELETE FROM t # old rows\n   WHERE old",
		"DELETE FROM t {{ if true }}-- old rows{{ end -}}\nWHERE old":      "DELETE FROM t -- old rows\nWHERE old",
		"-- old rows\nDELETE FROM t\n{{- if true -}}\n{{ end }} WHERE old": "-- old rows\nDELETE FROM t WHERE old",
	} {
		template, err := sqltext.Parse("", body, nil)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(template.Render(v1alpha1.MySQL, nil)).To(HaveField("SQL", want))
	}
}

func TestAConditionDoesNotGoThroughListsThatItDoesNotRead(t *testing.T) {
	g := NewWithT(t)
	condition, err := sqltext.ParseCondition(".full")
	g.Expect(err).NotTo(HaveOccurred())
	values := map[string]datatype.Value{
		"full": {Type: datatype.Boolean, Text: "true"},
		"ids":  datatype.ListOf(datatype.String, slices.Repeat([]datatype.Value{{Text: "an id"}}, 10_000)),
	}
	allocations := testing.AllocsPerRun(1, func() { g.Expect(condition.Holds(values)).To(BeTrue()) })
	g.Expect(allocations).To(BeNumerically("<", 1000))
}
