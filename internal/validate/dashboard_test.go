package validate_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// pinnable is what the dashboards under test may refer to, beside others.
var pinnable = strings.Join([]string{
	document("Pipeline", "t.rows", "release: {version: 1}, parameters: {day: {type: DATE}, top: {type: INTEGER}}, "+plain),
	document("Pipeline", "t.daily", "release: {version: 1}, parameters: {since: {type: DATE, required: true}}, "+plain),
	document("Pipeline", "t.mine", "release: {version: 1}, parameters: {who: {type: STRING, fromCaller: {attribute: customer}}}, "+plain),
	document("Pipeline", "t.runs-writer", "release: {version: 1}, nodes: [{id: c, type: PIPELINE, pipeline: {id: t/writer, version: 1}}, {"+query+"sql: SELECT 1}]"),
	document("Pipeline", "t.silent", "release: {version: 1}, nodes: ["+stage+"]"),
	document("Pipeline", "t.draft", plain),
	document("ParameterSet", "t.filters", "parameters: [{name: day, type: DATE}, {name: tags, type: STRING, list: true}]"),
}, "\n---\n")

// expectProblems holds each spec to one problem, or to none. A ~ marks one that depends on another object.
func expectProblems(t *testing.T, kind string, wanted map[string]string) {
	t.Helper()
	g := NewWithT(t)
	for spec, want := range wanted {
		var got []string
		for _, problem := range problemsOf(t, others, pinnable, document(kind, "t.tested", spec)) {
			got = append(got, map[bool]string{true: "~"}[problem.Dependent]+problem.Path+": "+problem.Message)
		}
		if want == "" {
			g.Expect(got).To(BeEmpty(), spec)
		} else {
			g.Expect(got).To(ConsistOf(HavePrefix(want)), spec)
		}
	}
}

func TestOneMistakeInAParameterSetIsOneProblem(t *testing.T) {
	const a, at = "parameters: [{name: a, type: INTEGER, ", "spec.parameters[0]."
	expectProblems(t, "ParameterSet", map[string]string{
		a + "required: true, default: 2, options: [{value: 1}, {value: 2}]}]":                                           "",
		a + "}, {name: b, type: DATE, hiddenWhen: not .a, defaultFrom: {source: pg, sql: 'SELECT :a, :current_date'}}]": "",

		"":                                   "spec.parameters: there are 0",
		a + "}, {name: a, type: DATE}]":      "spec.parameters[1].name: another parameter",
		a + "options: [{value: x}]}]":        at + `options[0].value: "x" is not a valid INTEGER`,
		a + "options: [{label: x}]}]":        at + "options[0].value: it is missing",
		a + "hiddenWhen: .a}]":               at + "hiddenWhen: it uses a, which is not a parameter before this one",
		a + "disabledWhen: 'eq ('}]":         at + "disabledWhen: line 1",
		a + "optionsFrom: {sql: SELECT 1}}]": at + "optionsFrom.source: name a Datasource",

		a + "options: [{value: 1}, {value: '01'}]}]":                                 at + "options[1].value: an earlier option",
		a + "default: 3, options: [{value: 1}]}]":                                    at + "default: it is not among the options",
		a + "options: [{value: 1}], optionsFrom: {source: pg, sql: SELECT 1}}]":      at + "optionsFrom: give either",
		a + "optionsFrom: {source: pg, sql: DELETE FROM t}}]":                        at + "optionsFrom.sql: a query is read-only",
		a + "optionsFrom: {source: pg, sql: 'SELECT :b'}}, {name: b, type: DATE}]":   at + "optionsFrom.sql: it uses b, which is not a parameter before",
		a + "optionsFrom: {source: pg, template: {id: t/none, version: 1}}}]":        "~" + at + "optionsFrom.template: there is no Template t/none",
		a + "fromCaller: {attribute: c}, optionsFrom: {source: pg, sql: SELECT 1}}]": at + "fromCaller: no one sets",
	})
}

func TestAChartCanNeitherLoadAnythingNorHoldMarkup(t *testing.T) {
	const bar, at = "plotly: {data: [{type: bar, xsrc: a, ", "spec.plotly.data[0]."
	const layout = bar + "}], layout: "
	expectProblems(t, "Visualization", map[string]string{
		bar + `marker: {colorsrc: c}, hovertemplate: "<b>%{x}</b><br>a &lt; b<extra></extra>"}], layout: {yaxis2: {side: right}}}`: "",

		"":                                  "spec: give exactly one",
		"kpi: {}":                           "spec.kpi.value: name one of the source's columns",
		"table: {pageSize: 5000}":           "spec.table.pageSize: 5000 is not from 1 to 1000",
		"plotly: {data: [bar]}":             "spec.plotly.data[0]: this must be an object",
		"plotly: {data: [{type: bar}]}":     "spec.plotly.data[0]: the trace takes no column",
		"plotly: {data: [{type: image}]}":   at + `type: "image" is not scatter`,
		bar + "namesrc: a}]}":               at + "namesrc: only these can take a column",
		bar + "__proto__: {a: 1}}]}":        at + `__proto__: "__proto__" is not the name`,
		bar + `name: "<a href='x'>"}]}`:     at + "name: text may have the tags",
		bar + `name: "<b style='x'>"}]}`:    at + "name: text may have the tags",
		bar + `texttemplate: "<%{x}>"}]}`:   at + "texttemplate: text may have the tags",
		bar + `fillcolor: "URL (//x)"}]}`:   at + "fillcolor: a chart cannot hold a URL",
		layout + "{images: []}}":            "spec.plotly.layout.images: a layout cannot have this",
		layout + "{template: {}}}":          "spec.plotly.layout.template: a layout cannot have this",
		layout + "{updatemenus: []}}":       "spec.plotly.layout.updatemenus: a layout cannot have this",
		layout + "{legend: {'true': 1.1}}}": "spec.plotly.layout.legend.true: kubectl reads a bare y as true",

		layout + `{annotations: [{text: "<img src=x>"}]}}`: "spec.plotly.layout.annotations[0].text: text may have the tags",
	})
}

func TestOneMistakeInADashboardIsOneProblem(t *testing.T) {
	const tile, filters, at = "{id: a, source: s, table: {}, ", "parameterSet: {id: t/filters, version: 1}, ", "~spec.sources[0]."
	on := func(pipeline, more string) string {
		return "tiles: [" + tile + "}], sources: [{id: s, pipeline: {id: t/" + pipeline + ", version: 1}, " + more + "}], "
	}
	tiles := func(list string) string {
		return "sources: [{id: s, pipeline: {id: t/rows, version: 1}}], tiles: [" + list + "]"
	}
	expectProblems(t, "Dashboard", map[string]string{
		on("draft", "") + "previewDrafts: true":                 "",
		on("daily", "parameters: {since: '${day}'}") + filters:  "",
		on("mine", "") + "checkWith: {caller: {customer: one}}": "",

		on("draft", ""):       at + "pipeline: Pipeline t/draft v1 is not released",
		on("none", ""):        at + "pipeline: there is no Pipeline t/none",
		on("runs_writer", ""): at + "pipeline: t/runs_writer cannot be a source: it runs t/writer v1",
		on("silent", ""):      at + "pipeline: t/silent returns no rows",
		on("daily", ""):       at + "parameters: t/daily requires since",
		on("mine", ""):        "~spec.checkWith.caller: give a customer",

		on("rows", "parameters: {tpo: 1}"):                                          at + `parameters.tpo: t/rows has no such parameter`,
		on("rows", "parameters: {top: many}"):                                       at + `parameters.top: "many" is not a valid INTEGER`,
		on("rows", "parameters: {top: '${tags}'}") + filters:                        at + "parameters.top: the filter tags is a list of STRING",
		on("rows", "parameters: {day: '${days}'}") + filters:                        at + `parameters.day: the dashboard has no filter days; did you mean "day"?`,
		on("mine", "parameters: {who: x}") + "checkWith: {caller: {customer: one}}": at + "parameters.who: t/mine takes it from",

		tiles(tile + "}, " + tile + "}"):                             "spec.tiles[1].id: an earlier one",
		tiles("{id: a, source: t, table: {}}"):                       `spec.tiles[0].source: there is no source "t"`,
		tiles("{id: a, source: s}"):                                  "spec.tiles[0]: give exactly one",
		tiles("{id: a, source: s, plotly: {data: [{type: image}]}}"): "spec.tiles[0].plotly.data[0].type:",
		tiles(tile + "width: 13}"):                                   "spec.tiles[0].width: 13 is not from 1 to 12",
		tiles(tile + "column: 2}"):                                   "spec.tiles[0]: column and row go together",
		tiles(tile + "column: 8, row: 1}"):                           "spec.tiles[0]: from column 8, a width of 6 goes past",

		tiles(tile + "column: 1, row: 1}, {id: b, source: s, table: {}, column: 6, row: 3}"): "spec.tiles[1]: it overlaps the tile a",
	})
}
