package cases_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/explain/pipelines"
	"github.com/datapipelines-dev/datapipelines/internal/explain/review"
	"github.com/datapipelines-dev/datapipelines/internal/manifest"
)

const tangledPipelines = 140

// tangle is a workspace whose pipelines read one another's tables, run one another and share templates.
// The one that is edited gives another column, and has the next generation.
func tangle(t *testing.T, edited int) pipelines.Contents {
	var text strings.Builder
	add := func(kind, name, spec string, args ...any) {
		fmt.Fprintf(&text, "---\n{apiVersion: datapipelines.dev/v1alpha1, kind: %s, metadata: {name: %s}, spec: {%s}}\n", kind, name, fmt.Sprintf(spec, args...))
	}
	add("Datasource", "db", "dialect: postgres, urlSecretRef: {name: db, key: uri}")
	add("Workspace", "default", "rules: [{id: kept, appliesTo: [{model: f3/p3}, {model: nowhere}]}]")
	random := rand.New(rand.NewPCG(1, 2))
	for n := range tangledPipelines {
		other, column := n-1-random.IntN(6), "total"
		if n == edited {
			column = "total - tax AS net"
		}
		read := fmt.Sprintf(`type: DQL, source: db, sql: "SELECT id, %s FROM raw%d"`, column, n%3)
		switch kind := random.IntN(5); {
		case other < 0 || n == edited:
		case kind == 0:
			read = fmt.Sprintf(`type: DQL, source: db, sql: "SELECT * FROM t%d"`, other)
		case kind == 1:
			read = fmt.Sprintf("type: PIPELINE, pipeline: {id: f%d/p%[1]d, version: 1}", other)
		case kind == 2:
			read = fmt.Sprintf("type: DQL, source: db, template: {id: shared/t%d, version: 1}", n%2)
		}
		add("Pipeline", fmt.Sprintf("f%d.p%[1]d", n), `release: {version: 1}, nodes: [{id: read, %s, output: {target: tempdb, table: x}},
  {id: write, type: DQL, source: tempdb, sql: SELECT * FROM x, dependsOn: [read], output: {target: datasource, datasource: db, table: t%d, mode: append}},
  {id: give, type: DQL, source: tempdb, sql: SELECT * FROM x WHERE id > 0, dependsOn: [read]}]`, read, n)
		if n%10 == 0 {
			add("Endpoint", fmt.Sprint("e", n), "path: /a/v1/e%d, pipeline: {id: f%[1]d/p%[1]d}", n)
		}
	}
	for n := range 2 {
		add("Template", fmt.Sprint("shared.t", n), `release: {version: 1}, body: "SELECT id, c%d FROM raw0"`, n)
	}
	set, err := manifest.Read([]string{"-"}, strings.NewReader(text.String()))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	NewWithT(t).Expect(set.Misread()).To(BeEmpty())
	contents := set.Workspace("", nil).Contents()
	for _, object := range contents.Objects {
		if object.SetUID(types.UID(t.Name() + object.GetName())); object.GetName() == fmt.Sprintf("f%d.p%[1]d", edited) {
			object.SetGeneration(2)
		}
	}
	return contents
}

func graphOf(contents pipelines.Contents) *explain.Graph {
	return explain.NewGraph(pipelines.Load(contents))
}

// sorted gives items in a form in which their order is lost.
func sorted[T any](items []T) (texts []string) {
	for _, item := range items {
		texts = append(texts, fmt.Sprint(item))
	}
	slices.Sort(texts)
	return texts
}

func TestAPartOfAWorkspaceSaysWhatTheWholeDoesOfItsNodes(t *testing.T) {
	t.Parallel()
	g, contents := NewWithT(t), tangle(t, -1)
	whole := graphOf(contents)
	for _, name := range []string{"db.raw1", "db.t20", "F31.P31", "p47", "f60/p60:write", "f99/p99", "e120", "template:shared/t1"} {
		near, err := contents.Around(name)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(len(near.Objects)).To(BeNumerically("<", len(contents.Objects)))
		part := graphOf(near)
		node, err := part.Find(name)
		g.Expect(err).NotTo(HaveOccurred())
		facts := func(of *explain.Graph) []any {
			view, impact := of.View(node.Name), of.Impact(node.Name, "id")
			return []any{sorted(view.Nodes), sorted(view.Edges), sorted(view.Warnings), sorted(impact.Nodes), sorted(impact.Columns), sorted(of.Columns(node.Name))}
		}
		g.Expect(facts(part)).To(Equal(facts(whole)), name)
	}
	_, err := contents.Around("f31/p13x")
	_, wanted := whole.Find("f31/p13x")
	g.Expect(err).To(MatchError(wanted.Error()))
}

func TestOutlinesCoverTheWholeGraphAlsoAfterAnEdit(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	for _, edited := range []int{-1, 40} {
		contents := tangle(t, edited)
		whole, outlines := graphOf(contents), contents.Outlines(t.Name())
		g.Expect(len(outlines)).To(BeNumerically(">", 1))
		facts := func(view explain.View, search func(string) []explain.Hit) []any {
			return []any{sorted(view.Nodes), sorted(view.Edges), sorted(view.Warnings), sorted(search("net")), sorted(search("ta"))}
		}
		search := func(text string) []explain.Hit { return outlines.Search(text, math.MaxInt) }
		g.Expect(outlines.Search("ta", 70)).To(Equal(search("ta")[:70]))
		g.Expect(facts(outlines.View(), search)).To(Equal(facts(whole.View(), whole.Search)))
		g.Expect(len(outlines.Search("net", 1)) > 0).To(Equal(edited >= 0))
	}
}

func TestAReviewOfAPartIsThatOfTheWhole(t *testing.T) {
	t.Parallel()
	g, contents := NewWithT(t), tangle(t, -1)
	for _, edited := range []int{3, 41, 42} {
		after := tangle(t, edited).Objects
		draft := after[slices.IndexFunc(after, func(object v1alpha1.Object) bool { return object.GetGeneration() == 2 })].(v1alpha1.Member)
		whole, part := review.Workspaces(contents, contents.With(draft)), review.Workspaces(contents.Changing(draft))
		g.Expect(whole.Changes).NotTo(BeEmpty())
		g.Expect([]any{part.Summary, sorted(part.Affected), part.Rules, part.Warnings}).To(Equal([]any{whole.Summary, sorted(whole.Affected), whole.Rules, whole.Warnings}))
	}
}
