package business_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/explain/business"
)

const settings = `glossary:
  - {name: LTV, label: Lifetime value, aliases: clv}
  - {name: ltv, label: Another}
  - {name: orders.total, label: Order value}
  - {label: No name}
rules:
  - {id: net, owner: finance, applies_to: [orders, {model: revenue, columns: amount}]}
  - {id: net}
  - {id: broken, applies_to: 7}
  - {name: Nowhere}
`

func TestBadEntriesGiveWarningsAndTheRestIsRead(t *testing.T) {
	for name, text := range map[string]string{"plain": settings, "from Windows": "\uFEFF" + strings.ReplaceAll(settings, "\n", "\r\n")} {
		g := NewWithT(t)
		var book business.Book
		g.Expect(book.ReadSettings("datapipelines.yml", []byte(text))).To(HaveExactElements(
			"datapipelines.yml:3: ltv is already in the glossary, at datapipelines.yml:2; the first stays",
			"datapipelines.yml:5: a glossary entry needs a name and a label",
			"datapipelines.yml:8: the rule net is already defined, at datapipelines.yml:7; the first stays",
			HavePrefix("datapipelines.yml:9: this entry of rules cannot be read"),
		), name)
		g.Expect([]string{book.Column("", "CLV"), book.Column("orders", "total"), book.Column("carts", "total")}).
			To(Equal([]string{"Lifetime value", "Order value", "total"}))
		g.Expect(book.Check(func(model string) ([]string, bool) { return []string{"month"}, model == "revenue" })).To(HaveExactElements(
			HaveSuffix("applies to orders, which does not exist"), HaveSuffix("applies to amount, which is not a column of revenue"),
			HaveSuffix("the rule Nowhere applies to nothing; name a model for it"),
		))
	}
}

func TestMetaAddsToTheSettingsAndYieldsToThem(t *testing.T) {
	g := NewWithT(t)
	var book business.Book
	book.ReadSettings("datapipelines.yml", []byte(settings))
	g.Expect(book.ReadMeta("a.yml", "people", "", map[string]any{"label": "Customers", "owner": map[string]any{"email": "crm@example.com"}})).To(BeEmpty())
	g.Expect(book.ReadMeta("a.yml", "people", "ltv", map[string]any{
		"label": "Ignored", "rules": []any{"net", "missing", map[string]any{"name": "No refunds", "owner": "sales"}},
	})).To(ConsistOf(ContainSubstring("there is no rule missing")))

	g.Expect(book.Column("people", "ltv")).To(Equal("Lifetime value"))
	g.Expect(book.Owner("People")).To(Equal("crm@example.com"))
	rules := book.RulesOf("people")
	g.Expect(rules).To(HaveLen(2))
	g.Expect(rules[1].AppliesTo).To(Equal([]v1alpha1.RuleScope{{Model: "people", Columns: []string{"ltv"}}}))
}

func TestNamesBecomeWordsThatStayApart(t *testing.T) {
	g := NewWithT(t)
	g.Expect(business.Humanize("firstOrder_id")).To(Equal("first order ID"))
	g.Expect(new(business.Book).Tables([]string{"stg_shop__order_items", "dim_dates", "stg_orders", "fct_orders"})).To(Equal(map[string]string{
		"stg_shop__order_items": "order items", "dim_dates": "dates", "stg_orders": "stg orders", "fct_orders": "fct orders",
	}))
}
