package explain_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/explain/pipelines"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/manifest"
)

// graphOf makes a project of "name: SQL" models, and of sources that have a name only.
func graphOf(nodes ...string) *explain.Graph {
	project, tables := &explain.Project{}, map[string]string{}
	for _, text := range nodes {
		name, sql, isModel := strings.Cut(text, ": ")
		node := &explain.Node{Name: name, Kind: explain.Source, SQL: sql, Tables: tables, Owners: []string{"owner of " + name}}
		if isModel {
			node.Kind = explain.Model
		}
		project.Nodes, tables[name] = append(project.Nodes, node), name
	}
	return explain.NewGraph(project)
}

// columns spells a node's columns, each with the stored ones behind it.
func columns(t *testing.T, graph *explain.Graph, node string) (lines []string) {
	t.Helper()
	for _, column := range graph.Columns(node) {
		lineage, err := graph.Lineage(node, column.Name)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		lines = append(lines, fmt.Sprint(column.Name, " ", lineage.Sources)+strings.Repeat("?", min(len(lineage.Unknown), 1)))
	}
	return lines
}

var shop = []string{
	"report: select region, sum(net) as revenue from paid group by region",
	"paid: select id, region, total - tax as net from staged where status = 'paid'",
	"notes: select id, note from staged",
	"staged: select * from db.raw",
	"raw",
}

func TestColumnsAreTracedAcrossNodesAndASourceLearnsThemFromItsReaders(t *testing.T) {
	g, graph := NewWithT(t), graphOf(shop...)
	g.Expect(graph.Nodes()).To(HaveExactElements(HaveField("Name", "raw"), HaveField("Name", "staged"), HaveField("Name", "paid"), HaveField("Name", "report"), HaveField("Name", "notes")))
	g.Expect(columns(t, graph, "report")).To(Equal([]string{"region [raw.region]", "revenue [raw.tax raw.total]"}))
	g.Expect(graph.Columns("raw")).To(ConsistOf(
		HaveField("Name", "id"), HaveField("Name", "region"), HaveField("Name", "total"), HaveField("Name", "tax"), HaveField("Name", "status"), HaveField("Name", "note")))

	lineage, err := graph.Lineage("RAW", "Tax")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(fmt.Sprint(lineage.Downstream)).To(Equal("[{raw.tax staged.tax} {staged.tax paid.net} {paid.net report.revenue}]"))

	_, err = graph.Lineage("report", "revenu")
	g.Expect(fault.CodeOf(err)).To(Equal(fault.GraphColumnNotFound))
	g.Expect(err).To(MatchError(ContainSubstring(`did you mean "revenue"`)))
}

func TestAChangeReachesWhatIsMadeFromAColumnAndAllThatItFilters(t *testing.T) {
	g, graph := NewWithT(t), graphOf(shop...)
	g.Expect(graph.Impact("raw", "note").Nodes).To(Equal([]string{"staged", "notes"}))
	g.Expect(graph.Impact("raw", "status").Nodes).To(Equal([]string{"staged", "paid", "report"}))
	g.Expect(graph.Impact("raw", "unread").Nodes).To(Equal([]string{"staged"}))
	g.Expect(graph.Impact("paid", "id").Nodes).To(BeEmpty())
	g.Expect(graphOf("raw", "sorted: select a from raw order by b", "next: select a from sorted").Impact("raw", "b").Nodes).To(Equal([]string{"sorted"}))
	g.Expect(graph.Impact("paid").Owners).To(Equal([]string{"owner of paid", "owner of report"}))
	g.Expect(fmt.Sprint(graph.Impact("raw", "tax").Columns)).To(Equal("[staged.tax paid.net report.revenue]"))
}

func TestSQLThatCannotBeReadGivesUnknownAndAWarning(t *testing.T) {
	g := NewWithT(t)
	graph := explain.NewGraph(&explain.Project{Nodes: []*explain.Node{
		{Name: "raw", Kind: explain.Source},
		{Name: "broken", Kind: explain.Model, Path: "broken.sql", SQL: "select a\nfrom from raw", Parents: []string{"raw"}},
		{Name: "reader", Kind: explain.Model, SQL: "select a from broken", Tables: map[string]string{"broken": "broken"}},
	}})
	g.Expect(graph.Warnings).To(Equal([]explain.Warning{{Node: "broken", Path: "broken.sql", Message: `its SQL cannot be read: line 2: syntax error at or near "from"`}}))
	g.Expect(columns(t, graph, "reader")).To(Equal([]string{"a []?"}))
	g.Expect(graph.Impact("raw", "anything").Nodes).To(Equal([]string{"broken", "reader"}))
}

func TestLineageThatWouldGrowWithTheSquareOfTheSQLIsUnknown(t *testing.T) {
	var inputs, outputs []string
	for i := range 2000 {
		inputs, outputs = append(inputs, fmt.Sprint("a", i)), append(outputs, fmt.Sprint("x as y", i))
	}
	graph := graphOf("raw", fmt.Sprintf("wide: select %s from (select hash(%s) as x from raw)", strings.Join(outputs, ", "), strings.Join(inputs, ", ")))
	NewWithT(t).Expect(graph.Warnings).To(ConsistOf(HaveField("Message", ContainSubstring("too many columns"))))
	NewWithT(t).Expect(columns(t, graph, "wide")).To(Equal([]string{"* []?"}))
}

func TestSearchRanksNamesAboveDescriptions(t *testing.T) {
	graph := explain.NewGraph(&explain.Project{Nodes: []*explain.Node{
		{Name: "people", Description: "Who has an order, and its date."},
		{Name: "orders", Kind: explain.Source, Columns: []explain.Column{{Name: "first_order_date"}, {Name: "order_dates"}, {Name: "Order_Date"}, {Name: "id"}}},
	}})
	var found []string
	for _, hit := range graph.Search("order date") {
		found = append(found, hit.Node+"."+hit.Column)
	}
	NewWithT(t).Expect(found).To(Equal([]string{"orders.Order_Date", "orders.order_dates", "orders.first_order_date", "people."}))
}

func TestANameStaysTextInMermaid(t *testing.T) {
	NewWithT(t).Expect(graphOf(`a"] --> <b>`, `end: select 1`).View().Mermaid()).
		To(Equal("flowchart LR\n  n0[(\"a#quot;] --#gt; #lt;b#gt;\")]\n  n1[\"end\"]\n"))
}

// workspace loads manifests, each of which is written as "Kind name: spec".
func workspace(t *testing.T, documents ...string) *explain.Graph {
	t.Helper()
	var text strings.Builder
	for _, document := range append(documents, "Datasource pg: {dialect: postgres}", "Datasource my: {dialect: mysql}") {
		head, spec, _ := strings.Cut(document, ":")
		kind, name, _ := strings.Cut(head, " ")
		fmt.Fprintf(&text, "---\napiVersion: datapipelines.dev/v1alpha1\nkind: %s\nmetadata: {name: %s}\nspec:%s\n", kind, name, spec)
	}
	set, err := manifest.Read([]string{"-"}, strings.NewReader(text.String()))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	NewWithT(t).Expect(set.Misread()).To(BeEmpty())
	return explain.NewGraph(pipelines.Load(set.Workspace("", nil).Contents()))
}

const load = `Pipeline shop.load:
  nodes:
    - {id: mark, type: DQL, source: pg, sql: SELECT max(day) AS since FROM sales, output: {target: context}}
    - {id: orders, type: DQL, source: my, sql: "SELECT * FROM ` + "`orders`" + ` WHERE day > :since", dependsOn: [mark], output: {target: tempdb, table: o}}
    - {id: rates, type: DQL, source: pg, sql: "SELECT day, rate FROM rates", output: {target: tempdb, table: r}}
    - id: store
      type: DQL
      source: tempdb
      sql: SELECT day, o.total * rate AS eur, o.note FROM o JOIN r USING (day)
      dependsOn: [orders, rates]
      output: {target: datasource, datasource: pg, table: 'public."sales"', mode: append}`

const daily = `Pipeline shop.daily:
  release: {version: 2}
  nodes: [{id: sum, type: DQL, source: pg, sql: "SELECT day, sum(eur) AS revenue, max(note) AS note FROM sales GROUP BY 1"}]`

func TestLineageCrossesDatabasesAndPipelinesAndReachesWhatReadsThem(t *testing.T) {
	g, graph := NewWithT(t), workspace(t, load, daily,
		"Endpoint daily: {path: /api/shop/v1/daily, pipeline: {id: shop/daily}}",
		"Schedule nightly: {cron: '@daily', pipeline: {id: shop/load}}",
		"Dashboard shop.board: {sources: [{id: s, pipeline: {id: shop/daily, version: 2}}], tiles: [{id: t, source: s, kpi: {value: revenue}}]}")
	g.Expect(graph.Warnings).To(BeEmpty())
	g.Expect(columns(t, graph, "endpoint:daily")).To(Equal([]string{"day [my.orders.day]", "revenue [my.orders.total pg.rates.rate]", "note [my.orders.note]"}))
	g.Expect(columns(t, graph, "shop/load:mark")).To(Equal([]string{"since [my.orders.day]"}))

	g.Expect(graph.Impact("pg.rates", "rate").Consumers).To(ConsistOf("endpoint:daily", "schedule:nightly", "dashboard:shop/board"))
	g.Expect(graph.Impact("my.orders", "note").Consumers).To(ConsistOf("endpoint:daily", "schedule:nightly"))
	g.Expect(graph.Impact("my.orders", "note").Pipelines).To(ConsistOf("shop/load", "shop/daily"))
	g.Expect(graph.Find("shop.load:rates")).To(HaveField("Name", "shop/load:rates"))
	g.Expect(graph.Find("rates")).Error().To(MatchError(ContainSubstring("give the whole name")))
}

func TestALakeTableDescribesItsNodeAndADeliveryComesFromItsFeed(t *testing.T) {
	g := NewWithT(t)
	set, err := manifest.Read([]string{"../../examples/lake"}, nil)
	g.Expect(err).NotTo(HaveOccurred())
	graph := explain.NewGraph(pipelines.Load(set.Workspace("", nil).Contents()))
	g.Expect(graph.Warnings).To(BeEmpty())
	g.Expect(graph.Node("files.rates").Description).To(HavePrefix("As a spreadsheet"))
	g.Expect(graph.Columns("files.returns_feed")).To(ContainElement(And(HaveField("Name", "refund"), HaveField("Type", "DECIMAL"))))
	g.Expect(graph.Downstream("files.returns_feed")).To(ContainElement("bucket.finance.returns"))
	g.Expect(graph.Upstream("bucket.finance.taxes")).To(ContainElements("files.rates", "demo/make_orders:orders"))
}

func TestAChildHasTheColumnsOfTheVersionThatIsPinned(t *testing.T) {
	g, graph := NewWithT(t), workspace(t, daily,
		"PipelineVersion shop.daily.v1: {id: shop/daily, version: 1, definition: {nodes: [{id: sum, type: DQL, source: pg, sql: SELECT usd AS revenue FROM old}]}}",
		`Pipeline shop.both:
  nodes:
    - {id: before, type: PIPELINE, pipeline: {id: shop/daily, version: 1}, output: {target: tempdb, table: a}}
    - {id: after, type: PIPELINE, pipeline: {id: shop/daily, version: 2}, output: {target: tempdb, table: b}}
    - {id: gone, type: PIPELINE, pipeline: {id: shop/daily, version: 9}}
    - {id: both, type: DQL, source: tempdb, sql: "SELECT a.revenue AS was, b.revenue FROM a, b", dependsOn: [before, after]}`)
	g.Expect(columns(t, graph, "shop/both")).To(Equal([]string{"was [pg.old.usd]", "revenue [pg.sales.eur]"}))
	g.Expect(graph.Parents("shop/both:before")).To(Equal([]string{"shop/daily@v1"}))
	g.Expect(graph.Warnings).To(ConsistOf(HaveField("Message", "it runs version 9 of shop/daily, which is not there")))
}

func TestATemplateIsReadAsItsDefaultsRenderItAndItsOtherBranchesStillCount(t *testing.T) {
	g, graph := NewWithT(t), workspace(t,
		`Template shop.lib: {library: true, body: '{{ define "net" }}total - {{ . }}{{ end }}'}`,
		`Pipeline shop.p:
  parameters: {fee: {type: INTEGER}, all: {type: BOOLEAN, default: true}, q: {type: STRING}, by: {type: STRING}}
  nodes:
    - id: n
      type: DQL
      source: pg
      imports: [{id: shop/lib, version: 1}]
      sql: >-
        SELECT {{ template "lib.net" .fee }} AS net, {{ ident .by }} AS key{{ range list "x" }}, {{ . }} AS {{ ident . }}{{ end }}
        FROM orders WHERE name LIKE {{ printf "%s%%" .q }} {{ if not .all }}AND id IN (SELECT id FROM picked) AND rank > 0{{ end }}`)
	g.Expect(strings.Join(strings.Fields(graph.Node("shop/p:n").SQL), " ")).
		To(Equal(`SELECT total - :fee AS net, "__each__by" AS key, 'x' AS "x" FROM orders WHERE name LIKE "printf"(:q)`))
	g.Expect(columns(t, graph, "shop/p")).To(Equal([]string{"net [pg.orders.total]", "key []?", "x []"}))
	g.Expect(graph.Parents("shop/p:n")).To(Equal([]string{"pg.orders", "pg.picked", "template:shop/lib"}))
	g.Expect(graph.Impact("pg.orders", "rank").Pipelines).To(Equal([]string{"shop/p"}))
}

func TestATableHasTheColumnsOfAllThatFillsIt(t *testing.T) {
	const pipeline = `Pipeline shop.p:
  nodes:
    - {id: a, type: DQL, source: pg, sql: "SELECT x, y FROM a", output: {target: tempdb, table: t}}
    - {id: b, type: DQL, source: pg, sql: "SELECT p, q FROM b", output: {target: tempdb, table: b}}
    - {id: change, type: DML, source: tempdb, sql: "%s", dependsOn: [a, b]}
    - {id: read, type: DQL, source: tempdb, sql: "SELECT x, y FROM t", dependsOn: [change]}`
	for change, want := range map[string][]string{
		"INSERT INTO t (y) SELECT p FROM b": {"x [pg.a.x]", "y [pg.a.y pg.b.p]"},
		"INSERT INTO t SELECT q, p FROM b":  {"x [pg.a.x pg.b.q]", "y [pg.a.y pg.b.p]"},
		"DELETE FROM t WHERE x < 0":         {"x [pg.a.x]", "y [pg.a.y]"},
		"UPDATE t SET x = p FROM b":         {"x [pg.a.x]?", "y [pg.a.y]?"},
	} {
		g, graph := NewWithT(t), workspace(t, fmt.Sprintf(pipeline, change))
		g.Expect(columns(t, graph, "shop/p")).To(Equal(want), change)
		g.Expect(graph.Warnings).To(BeEmpty())
	}
}

func TestAValueIsTracedThroughTheNodesThatProvideIt(t *testing.T) {
	NewWithT(t).Expect(columns(t, workspace(t, `Pipeline shop.p:
  parameters: {given: {type: STRING}}
  nodes:
    - {id: a, type: DQL, source: pg, sql: SELECT max(day) AS last FROM sales, output: {target: context}}
    - {id: b, type: CALCULATOR, kind: add_days, inputs: {date: $last, days: 1}, contextKey: next, dependsOn: [a]}
    - {id: c, type: DQL, source: tempdb, sql: "SELECT :next AS next, :given AS given", dependsOn: [b]}`), "shop/p")).
		To(Equal([]string{"next [pg.sales.day]", "given []"}))
}

func TestAFaultyDraftIsExplainedAsFarAsItGoes(t *testing.T) {
	g, graph := NewWithT(t), workspace(t, `Pipeline shop.p:
  nodes:
    - {id: a, type: DQL, source: pg, sql: "SELECT {{ if }}", dependsOn: [b, nothing], output: {target: tempdb}}
    - {id: b, type: SCRIPT, dependsOn: [a]}
    - {id: b, type: PIPELINE}
    - {id: c, type: CALCULATOR, kind: none}
    - {id: d, type: DQL, source: lost, template: {id: shop/none, version: 1}}`)
	g.Expect(graph.View().Nodes).To(HaveLen(5))
	g.Expect(graph.Warnings).To(ConsistOf(
		HaveField("Message", HavePrefix("its template cannot be read: line 1")), HaveField("Message", ContainSubstring(`named "b"`)),
		HaveField("Message", ContainSubstring("no Datasource lost")), HaveField("Message", ContainSubstring("no Template shop/none"))))
}
