package review_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/explain/pipelines"
	"github.com/datapipelines-dev/datapipelines/internal/explain/review"
	"github.com/datapipelines-dev/datapipelines/internal/explain/story"
	"github.com/datapipelines-dev/datapipelines/internal/explain/words"
	"github.com/datapipelines-dev/datapipelines/internal/manifest"
)

var update = flag.Bool("update", false, "rewrite the golden files, which a person must then read")

func expectGolden(t *testing.T, name, text string) {
	g := NewWithT(t)
	if *update {
		g.Expect(os.WriteFile("testdata/"+name, []byte(text), 0o644)).To(Succeed())
	}
	golden, err := os.ReadFile("testdata/" + name)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(text).To(Equal(string(golden)))
}

// workspace is testdata/shop.yaml with some replacements.
func workspace(t *testing.T, replacements ...string) pipelines.Contents {
	g := NewWithT(t)
	text, err := os.ReadFile("testdata/shop.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	for i := 0; i < len(replacements); i += 2 {
		g.Expect(strings.Count(string(text), replacements[i])).To(Equal(1), replacements[i])
	}
	set, err := manifest.Read([]string{"-"}, strings.NewReader(strings.NewReplacer(replacements...).Replace(string(text))))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(set.Misread()).To(BeEmpty())
	return set.Workspace("", nil).Contents()
}

func TestEditsToAWorkspaceAreToldWithWhatTheyReach(t *testing.T) {
	var all strings.Builder
	for _, edit := range [][]string{
		{"a template's filter", "WHERE placed_on >= :since", "WHERE placed_on >= :since AND status <> 'refunded'"},
		{"a branch that is not rendered", "region = :region{{ else }}true", "region = :region{{ else }}active"},
		{"a column that a dashboard shows is lost", ", count(o.id) AS orders", ""},
		{"a column that no rule covers", "count(o.id)", "count(DISTINCT o.placed_on)"},
		{"a write mode", "mode: replace", "mode: merge, keys: [region]"},
		{"a default", `default: "2026-01-01"`, `default: "2025-01-01"`},
		{"a new parameter", "    region: {type: STRING}\n", "    region: {type: STRING}\n    least: {type: INTEGER, required: true, constraints: {min: 0}}\n"},
		{"a parameter that the caller may now choose", ", fromCaller: {attribute: tenant}", ""},
		{"a looser check", "expected: {value: 0}", "expected: {range: {max: 10}}"},
		{"a condition on a step", "      dependsOn: [by_region, month]\n", "      dependsOn: [by_region, month]\n      when: not .region\n"},
		{"a calculator's input", "unit: month", "unit: quarter"},
		{"a delete", "WHERE day < :month_start", "WHERE day <= :month_start"},
		{"a script", "row.region.toUpperCase()", "row.region.trim()"},
		{"a pin", "pipeline: {id: shop/revenue, version: 2}} # the endpoint's", "pipeline: {id: shop/older, version: 1}}"},
		{"what lies behind a pin", "pipeline: {id: shop/older, version: 1}}\n", "pipeline: {id: shop/older, version: 2}}\n"},
		{"a release that pins hold back", "release: {version: 2}\n  displayName: Revenue by", "release: {version: 3}\n  displayName: Revenue by", "sum(o.total)", "sum(o.total) / 100"},
		{"a parameter set's choices", "{value: apac}", "{value: amer}"},
		{"a visualization", "type: bar, xsrc: region, ysrc: revenue", "type: scatter, xsrc: region, ysrc: orders"},
		{"a tile", "kpi: {value: orders}", "kpi: {value: revenue}"},
		{"a schedule", "0 2 * * *", "0 2 * * 1"},
		{"a datasource", "writes: never", "writes: always"},
		{"a rule's owner", "owner: finance", "owner: sales"},
		{"only words", "displayName: Revenue by region", "displayName: Regional revenue"},
		{"only layout", "GROUP BY c.region", "group by 1 -- the region", "[orders, customers]", "[customers, orders]"},
	} {
		fmt.Fprintf(&all, "======== %s\n%s\n", edit[0], review.Workspaces(workspace(t), workspace(t, edit[1:]...)).Text())
	}
	expectGolden(t, "reviews.txt", all.String())
}

func TestAPipelineAndItsNodesAreToldInBothVoices(t *testing.T) {
	g := explain.NewGraph(pipelines.Load(workspace(t)))
	expectGolden(t, "stories.txt", strings.Join([]string{
		story.Tell(g, "shop/revenue", words.Technical).Text(), story.Tell(g, "shop/revenue:by_region", words.Business).Text(),
	}, "========\n"))
}

func TestAStatusHoldsOnlySoMuchOfAReview(t *testing.T) {
	lines := review.Workspaces(workspace(t), workspace(t, "sum(o.total)", "sum(o.total + 1)")).Lines(3, 40)
	NewWithT(t).Expect(lines).To(HaveExactElements(HavePrefix("1 part changed"), And(HaveLen(40), HaveSuffix("…")), HaveSuffix("lines; dp diff shows them all.")))
}
