package sqltext_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
)

func surveyOf(t *testing.T, body string) sqltext.Survey {
	t.Helper()
	template, err := sqltext.Parse("", body, nil)
	NewWithT(t).Expect(err).NotTo(HaveOccurred(), body)
	return template.Survey(duckdb)
}

func TestASurveyFindsParametersInEveryBranchAndMacro(t *testing.T) {
	const macro = `{{ define "m" }}{{ .x }} {{ $.p.y }} :z{{ end }}`
	for body, want := range map[string]string{
		"{{ if .a }}:b{{ else if .c }}{{ .d }}{{ else }}:e{{ end }}": "a b c d e",
		"{{ if false }}x{{ end }}:a ':b' -- :c":                      "a",
		"{{ with .a }}{{ . }}{{ $.b }}{{ else }}{{ .c }}{{ end }}":   "a b c",
		`{{ range list (dict "k" .a) }}{{ .k }}{{ end }}`:            "a",
		`{{ $all := . }}{{ $all.a }}{{ index . "b" }}{{ (.).c }}`:    "a b c",
		macro + `{{ template "m" . }}`:                               "p x z",
		macro + `{{ template "m" dict "x" .a "p" $ }}`:               "a y z",
		macro + "SELECT 1": "",
	} {
		NewWithT(t).Expect(strings.Join(surveyOf(t, body).Parameters, " ")).To(Equal(want), body)
	}
}

func TestASurveyFindsTheTablesThatAStatementNames(t *testing.T) {
	// The lists are reads, changes and creates.
	for sql, want := range map[string]string{
		`SELECT a, b FROM t1 x, main."T2" JOIN t3 USING (c), range(3) r(n) WHERE d IN (SELECT 1 FROM t4) ORDER BY e, f`: "t1 t2 t3 t4||",

		"FROM (t1 JOIN t2 ON f(a, b) = [c, d]), (SELECT a, b FROM output.t3), LATERAL (FROM t4)": "output.t3 t1 t2 t4||",
		"SELECT extract(year FROM a), trim('x' FROM b), c IS NOT DISTINCT FROM d, x.from FROM t": "t||",
		"WITH a AS (FROM a), b(x, y) AS NOT MATERIALIZED (FROM a, t) FROM b":                     "a t||",
		"WITH RECURSIVE r AS (SELECT 1 UNION FROM r) FROM r":                                     "||",
		"SELECT (WITH t AS (SELECT 1) FROM t) FROM t":                                            "t||",
		"FROM {{ if .a }}t1{{ else }}t2{{ end }}":                                                "t1 t2||",
		"PIVOT t ON a, b USING sum(c)":                                                           "t||",
		"INSERT INTO t (a, b) SELECT a, b FROM s ON CONFLICT DO UPDATE SET a = 1, b = 2":         "s t|t|",
		"UPDATE t SET a = 1, b = 2 FROM s":                                                       "s t|t|",
		"DELETE FROM t USING s1, s2":                                                             "s1 s2 t|t|",
		"INSERT INTO t FROM s":                                                                   "s|t|",
		"CREATE OR REPLACE VIEW v AS FROM t":                                                     "t||v",
		"CREATE TABLE IF NOT EXISTS t (a INT REFERENCES s (a), b INT)":                           "s||t",
		"CREATE UNIQUE INDEX i ON t (a)":                                                         "|t|",
		"ALTER TABLE t RENAME TO u":                                                              "|t|u",
		"DROP TABLE IF EXISTS t":                                                                 "|t|",
	} {
		tables := surveyOf(t, sql).Tables
		got := strings.Join(tables.Reads, " ") + "|" + strings.Join(tables.Changes, " ") + "|" + strings.Join(tables.Creates, " ")
		NewWithT(t).Expect(got).To(Equal(want), sql)
	}
}

func TestASurveyFindsTheNamesThatAQueryGives(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT t.a, t.limit, percentile_cont(0.5) WITHIN GROUP (ORDER BY x) AS c FROM t GROUP BY d, e": "a limit c",

		"SELECT {{ if .x }}a{{ else }}b{{ end }} AS c FROM t":                  "c",
		"SELECT {{ if .x }}1 AS a, 2 AS b{{ else }}3 AS a, 4 AS b{{ end }}":    "a b",
		"{{ if .x }}SELECT 1 AS a{{ else }}SELECT max(b) AS a FROM t{{ end }}": "a",
	} {
		NewWithT(t).Expect(strings.Join(surveyOf(t, sql).Columns, " ")).To(Equal(want), sql)
	}
}
