package review_test

import (
	"database/sql"
	"fmt"
	"strings"
	"testing"

	_ "github.com/duckdb/duckdb-go/v2"
	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/explain/review"
)

const shopRows = `
CREATE TABLE customers AS FROM (VALUES (1, 'Lindenblatt', 'DE'), (2, 'Librairie', 'FR'), (3, 'Boekenkast', 'NL'), (4, 'Lindenblatt', 'DE')) t(id, name, country);
CREATE TABLE orders AS FROM (VALUES
	(10, 1, 'paid', 120.00, 20.00, DATE '2026-01-05'), (11, 1, 'refunded', 80.00, 0.00, DATE '2026-01-20'), (12, 2, 'paid', 250.00, NULL, DATE '2026-02-02'),
	(13, 2, NULL, 40.00, 5.00, DATE '2026-02-10'), (14, 9, 'shipped', 60.00, 0.00, DATE '2026-02-11'), (15, 1, 'Paid', 10.00, 0.00, DATE '2026-03-01')
) t(id, customer_id, status, total, discount, placed_on);
CREATE TABLE old_orders AS SELECT id - 5 AS id, customer_id, status, total, discount, placed_on FROM orders WHERE id < 13;
CREATE TABLE payments AS FROM (VALUES (10, 'card', 100.00), (10, 'voucher', 20.00), (12, 'card', 250.00)) t(order_id, method, amount);`

func shopDatabase(t testing.TB) *sql.DB {
	t.Helper()
	db, err := sql.Open("duckdb", "?threads=1")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { db.Close() })
	_, err = db.Exec(shopRows)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return db
}

// shop is a project of one model, report, over the tables of shopRows.
func shop(model explain.Node) *explain.Graph {
	const orderColumns = "id customer_id status total discount placed_on"
	project := &explain.Project{}
	model.Name, model.Kind, model.Tables = "report", explain.Model, map[string]string{}
	for _, table := range [][2]string{{"customers", "id name country"}, {"orders", orderColumns}, {"old_orders", orderColumns}, {"payments", "order_id method amount"}} {
		node := &explain.Node{Name: table[0], Kind: explain.Source, Complete: true}
		for name := range strings.FieldsSeq(table[1]) {
			node.Columns = append(node.Columns, explain.Column{Name: name})
		}
		project.Nodes, model.Tables[table[0]] = append(project.Nodes, node), table[0]
	}
	model.Tables["stranger"] = "stranger"
	project.Nodes = append(project.Nodes, &explain.Node{Name: "stranger", Kind: explain.Source}, &model)
	return explain.NewGraph(project)
}

func findings(r *review.Review) (texts []string) {
	for _, change := range r.Changes {
		for _, finding := range change.Findings {
			texts = append(texts, finding.Text)
		}
	}
	return texts
}

func compareSQL(before, after string) *review.Review {
	return review.Compare(shop(explain.Node{Text: before, SQL: before}), shop(explain.Node{Text: after, SQL: after}))
}

const (
	revenue  = "SELECT customer_id, sum(total) AS revenue FROM orders GROUP BY customer_id"
	listing  = "SELECT id, status, total FROM orders"
	lifetime = `WITH spent AS (SELECT customer_id, sum(total) AS value FROM orders GROUP BY 1)
		SELECT c.id, c.name, coalesce(s.value, 0) AS lifetime_value FROM customers c LEFT JOIN spent s ON s.customer_id = c.id`
	pairs  = "SELECT c.id, o.total FROM customers c LEFT JOIN orders o ON o.customer_id = c.id"
	latest = `SELECT customer_id, id FROM (SELECT *, row_number() OVER (PARTITION BY customer_id ORDER BY placed_on DESC) AS n FROM orders) WHERE n = 1`
	margin = `WITH priced AS (SELECT customer_id, total - discount AS net FROM orders)
		SELECT customer_id, sum(net) AS revenue, avg(net) AS basket, count(*) AS orders FROM priced GROUP BY ALL`
	stacked = "SELECT customer_id FROM orders UNION ALL SELECT customer_id FROM old_orders"
)

// Each edit replaces from with to in a query. Its proof is a condition on the results of both versions,
// as the views was and now, which holds only if what the review says is true.
var edits = []struct {
	name, query, from, to, proof string
	says                         []string
}{
	{
		"a filter before a total", revenue, "GROUP", "WHERE status <> 'refunded' GROUP",
		"(SELECT sum(revenue) FROM was) - (SELECT sum(revenue) FROM now) = (SELECT sum(total) FROM orders WHERE status = 'refunded' OR status IS NULL)",
		[]string{"revenue now leaves out orders where status is 'refunded' (or is missing)."},
	},
	{
		"a filter taken away", listing + " WHERE total > 100", " WHERE total > 100", "",
		"(SELECT min(total) FROM was) > 100 AND (SELECT count(*) FROM now) = (SELECT count(*) FROM orders)",
		[]string{"No longer keeps only orders where total is more than 100."},
	},
	{
		"a threshold", listing + " WHERE total > 100", "> 100", ">= 250", "(SELECT list(total) FROM now) = [250]",
		[]string{"Now keeps only orders where total is at least 250; it used to keep only orders where total is more than 100."},
	},
	{
		"the letter case of a value", listing + " WHERE status = 'paid'", "'paid'", "'Paid'", "(SELECT list(id) FROM now) = [15]",
		[]string{"Now keeps only orders where status is 'Paid'; it used to keep only orders where status is 'paid'. The letter case differs, and most databases tell the two apart."},
	},
	{
		"a longer list", listing + " WHERE status IN ('paid', 'Paid')", "'Paid'", "'Paid', 'shipped'", "(SELECT list(status) FROM (FROM now EXCEPT FROM was)) = ['shipped']",
		[]string{"Now also keeps orders where status is 'shipped'."},
	},
	{
		"a stricter join", pairs, "LEFT JOIN", "JOIN", "(SELECT list(id ORDER BY id) FROM (FROM was EXCEPT FROM now)) = [3, 4]",
		[]string{"Now drops customers without matching orders; it used to keep them."},
	},
	{
		"a filter that undoes a left join", pairs, "c.id\x00", "c.id WHERE o.total > 50", "3 IN (SELECT id FROM was) AND 3 NOT IN (SELECT id FROM now)",
		[]string{"Now keeps only orders where total is more than 50.", "Now drops customers without matching orders; it used to keep them."},
	},
	{
		"a filter that moves into an outer join", pairs + " WHERE o.total > 50", "WHERE", "AND", "3 IN (SELECT id FROM now) AND (SELECT min(total) FROM now) > 50",
		[]string{
			"The condition that total is more than 50 now decides only what counts as a match in orders; it used to leave out the rows that fail it.",
			"Now keeps customers without matching orders; it used to drop them.",
			"Now matches orders where its customer_id is the id of customers and its total is more than 50; it used to match where its customer_id is the id of customers.",
		},
	},
	{
		"only rows without a match", pairs, "c.id\x00", "c.id WHERE o.customer_id IS NULL", "(SELECT list(id ORDER BY id) FROM now) = [3, 4]",
		[]string{"Now keeps only customers without matching orders."},
	},
	{
		"rows without a match or a value", pairs, "c.id\x00", "c.id WHERE o.discount IS NULL", "(SELECT list(id ORDER BY id) FROM now) = [2, 3, 4]",
		[]string{"Now keeps only customers without matching orders, or with one whose discount is missing."},
	},
	{
		"a missing value in a list", listing, "orders", "orders WHERE status NOT IN ('paid', NULL)", "(SELECT count(*) FROM now) = 0",
		[]string{"Now keeps only orders where status is compared with a missing value in a list, which is never true."},
	},
	{
		"a longer list beside another filter", listing + " WHERE total > 100 AND status IN ('paid', 'Paid')", "'Paid'", "'Paid', 'shipped'", "14 NOT IN (SELECT id FROM now)",
		[]string{"Now also keeps orders where status is 'shipped', if they meet its other conditions."},
	},
	{
		"another join key", pairs, "o.customer_id", "o.id", "(SELECT count(total) FROM now) = 0",
		[]string{"Now matches orders by id; it used to match where its customer_id is the id of customers."},
	},
	{
		"a join that repeats rows", revenue, "GROUP", "JOIN payments ON order_id = id GROUP", "(SELECT list(revenue ORDER BY customer_id) FROM now) = [240, 250]",
		[]string{"Now attaches payments where its order_id is the id of orders; orders without matching payments are dropped. A row with several matches is repeated for each."},
	},
	{
		"a finer grain", "SELECT customer_id, sum(total) AS revenue FROM orders GROUP BY ALL", "customer_id,", "customer_id, status,",
		"(SELECT count(*) FROM now) = (SELECT count(DISTINCT (customer_id, status)) FROM orders)",
		[]string{
			"Now combines the rows into one row for each customer_id and status; it used to be one row for each customer_id.",
			"Gains the column status, which is status from orders.",
		},
	},
	{
		"another aggregate", revenue, "sum(", "avg(", "(SELECT revenue FROM now WHERE customer_id = 1) = 70",
		[]string{"revenue is now the average of total; it used to be the sum of total."},
	},
	{
		"a formula in an early step", margin, "total - discount", "total - coalesce(discount, 0)",
		"(SELECT revenue FROM now WHERE customer_id = 2) = 285 AND (SELECT sum(orders) FROM now) = (SELECT sum(orders) FROM was)",
		[]string{"net is now total minus (discount, or 0 if that is missing); it used to be total minus discount. That carries into revenue and basket."},
	},
	{
		"a filter in a joined step", lifetime, "GROUP", "WHERE placed_on >= DATE '2026-02-01' GROUP",
		"(SELECT lifetime_value FROM now WHERE id = 1) = 10 AND (SELECT count(*) FROM now) = 4",
		[]string{"lifetime_value now counts only orders where placed_on is on or after 2026-02-01."},
	},
	{
		"duplicates removed", "SELECT name, country FROM customers", "SELECT", "SELECT DISTINCT", "(SELECT count(*) FROM now) = 3",
		[]string{"Now removes duplicate rows."},
	},
	{
		"another row survives", latest, " DESC", "", "(SELECT id FROM now WHERE customer_id = 1) = 10",
		[]string{"Now keeps only the row with the earliest placed_on for each customer_id; it used to keep only the row with the latest placed_on for each customer_id."},
	},
	{
		"a limit", listing + " ORDER BY total DESC", "DESC", "DESC LIMIT 2", "(SELECT list(total) FROM now) = [250, 120]",
		[]string{"Now keeps only the first 2 rows, by total (highest first)."},
	},
	{
		"a union", listing, "orders", "orders UNION ALL SELECT id, status, total FROM old_orders", "(SELECT count(*) FROM now) = 9",
		[]string{"Now includes the rows of old orders."},
	},
	{
		"a union that removes duplicates", stacked, " ALL", "", "(SELECT count(*) FROM now) = (SELECT count(DISTINCT customer_id) FROM was)",
		[]string{"Now removes duplicate rows when it puts the rows of orders and old orders together; it used to keep them."},
	},
	{
		"one union of several", stacked + " UNION ALL SELECT id FROM customers", " ALL", "", "(SELECT count(*) FROM now) = 3 + 4",
		[]string{"Now removes duplicate rows when it puts the rows of orders and old orders together; it used to keep them."},
	},
	{
		"a column lost", listing, "status, ", "", "(SELECT count(*) FROM (DESCRIBE now)) = 2", []string{"Loses the column status."},
	},
	{
		"a column renamed", revenue, "AS revenue", "AS sales", "(SELECT sum(sales) FROM now) = (SELECT sum(revenue) FROM was)",
		[]string{"The column revenue is now called sales."},
	},
	{
		"another table", revenue, "FROM orders", "FROM old_orders", "(SELECT sum(revenue) FROM now) = (SELECT sum(total) FROM old_orders)",
		[]string{"Now reads old_orders instead of orders."},
	},
	{
		"a filter on totals", revenue, "BY customer_id", "BY customer_id HAVING count(*) > 1", "9 NOT IN (SELECT customer_id FROM now)",
		[]string{"Now keeps only groups where the number of orders is more than 1."},
	},
	{
		"a running total that starts anew", "SELECT id, sum(total) OVER (ORDER BY id) AS so_far FROM orders", "(ORDER", "(PARTITION BY customer_id ORDER",
		"(SELECT so_far FROM now WHERE id = 12) = 250",
		[]string{"so_far is now the sum of total among the rows with the same customer_id, sorted by id, up to this row and any that tie with it; it used to be the sum of total among all rows, sorted by id, up to this row and any that tie with it."},
	},
	{
		"one case of many", "SELECT id, CASE WHEN total > 200 THEN 'large' WHEN total > 100 THEN 'medium' WHEN total > 50 THEN 'small' ELSE 'tiny' END AS size FROM orders",
		"> 100", "> 70", "(SELECT list(id) FROM (FROM now EXCEPT FROM was)) = [11]",
		[]string{"size is worked out differently: the case 'medium' if total is more than 100 is now 'medium' if total is more than 70."},
	},
	{
		"a filter in a look-up", "SELECT id FROM customers WHERE id IN (SELECT customer_id FROM orders)", "orders)", "orders WHERE total > 200)", "(SELECT list(id) FROM now) = [2]",
		[]string{"In its look-up in orders, it now keeps only orders where total is more than 200."},
	},
	{
		"a filter moved past a limit", "SELECT id FROM (SELECT * FROM orders WHERE status = 'paid' ORDER BY id LIMIT 2)", "WHERE status = 'paid' ORDER BY id LIMIT 2)", "ORDER BY id LIMIT 2) WHERE status = 'paid'",
		"(SELECT count(*) FROM now) = 1 AND (SELECT count(*) FROM was) = 2",
		[]string{"Now keeps only the first 2 rows before it keeps only orders where status is 'paid'; it used to be the other way round."},
	},
}

func TestEachEditIsToldInPlainWordsThatAreTrue(t *testing.T) {
	db := shopDatabase(t)
	for _, edit := range edits {
		t.Run(edit.name, func(t *testing.T) {
			g := NewWithT(t)
			// A NUL stands for the end of the query.
			edited := strings.TrimSuffix(strings.Replace(edit.query+"\x00", edit.from, edit.to, 1), "\x00")
			g.Expect(strings.Join(findings(compareSQL(edit.query, edited)), "\n")).To(Equal(strings.Join(edit.says, "\n")))

			var holds bool
			_, err := db.Exec("CREATE OR REPLACE VIEW was AS " + edit.query + "; CREATE OR REPLACE VIEW now AS " + edited)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(db.QueryRow("SELECT " + edit.proof).Scan(&holds)).To(Succeed())
			g.Expect(holds).To(BeTrue(), edit.proof)
		})
	}
}

func TestTheSameMeaningWrittenAnotherWayIsNoChange(t *testing.T) {
	for _, pair := range [][2]string{
		{revenue, "WITH o AS (SELECT * FROM orders), final AS (SELECT customer_id, SUM(total) revenue FROM o GROUP BY 1) SELECT * FROM final"},
		{revenue, "WITH unused AS (SELECT 1) " + revenue},
		{margin, strings.ReplaceAll(margin, "net", "after_discount")},
		{pairs, "SELECT customers.id, total FROM customers LEFT OUTER JOIN orders ON (customers.id = customer_id)"},
		{"SELECT name FROM customers c JOIN orders o ON o.customer_id = c.id AND total > 5", "SELECT name FROM customers c, orders o WHERE 5 < total AND c.id = o.customer_id"},
		{listing + " WHERE status IN ('a', 'b') AND id != 1", listing + " WHERE 1 = 1 AND id <> 1 AND status IN ('b', 'a')"},
		{"SELECT count(*) AS n FROM orders", "SELECT COUNT(1) AS n FROM orders"},
		{stacked, "SELECT customer_id FROM old_orders UNION ALL SELECT customer_id FROM orders"},
		{"DELETE FROM orders WHERE id = 1", "delete\r\n  from orders -- the first\r\n  where id=1"},
	} {
		NewWithT(t).Expect(compareSQL(pair[0], pair[1]).Text()).To(HavePrefix("No model, seed"), pair[1])
	}
}

func TestAChangeThatIsEasyToMissIsNeverCalledNone(t *testing.T) {
	const side = "SELECT c.id, %s FROM customers c LEFT JOIN (SELECT customer_id, %s FROM orders) o ON o.customer_id = c.id"
	swap := func(template string, parts ...string) string {
		for _, part := range parts {
			template = strings.Replace(template, "%s", part, 1)
		}
		return template
	}
	const twice = "SELECT %s.total FROM orders a JOIN orders b ON a.id = b.id + 1"
	for _, pair := range [][2]string{
		{swap(side, "coalesce(total, 0) AS t", "total"), swap(side, "t", "coalesce(total, 0) AS t")},
		{swap(twice, "a"), swap(twice, "b")},
		{pairs + " AND o.total > 50", pairs + " WHERE o.total > 50"},
		{"SELECT n FROM (SELECT total, count(*) OVER () AS n FROM orders) WHERE total > 50", "SELECT count(*) OVER () AS n FROM orders WHERE total > 50"},
		{"SELECT r AS a, r AS b FROM (SELECT random() AS r)", "SELECT random() AS a, random() AS b"},
		{"SELECT id FROM (SELECT DISTINCT id, name FROM customers)", "SELECT id FROM (SELECT DISTINCT id FROM customers)"},
		{"SELECT id FROM (SELECT id, unnest([1, 2]) FROM orders)", "SELECT id FROM orders"},
		{"SELECT id FROM orders EXCEPT SELECT id FROM old_orders", "SELECT id FROM old_orders EXCEPT SELECT id FROM orders"},
		{"SELECT id, total FROM orders UNION ALL SELECT id, total FROM old_orders", "SELECT id, total FROM orders UNION ALL SELECT total, id FROM old_orders"},
		{"SELECT id, total FROM orders", "SELECT total, id FROM orders"},
		{"SELECT CAST(total AS VARCHAR(5)) AS t FROM orders", "SELECT CAST(total AS VARCHAR(3)) AS t FROM orders"},
		{"SELECT id FROM orders o WHERE EXISTS (SELECT 1 FROM orders p WHERE p.id > o.id)", "SELECT id FROM orders o WHERE EXISTS (SELECT 1 FROM orders p WHERE o.id > p.id)"},
		{"SELECT id FROM orders ORDER BY status NULLS FIRST", "SELECT id FROM orders ORDER BY status NULLS LAST"},
		{"SELECT id FROM orders USING SAMPLE 10 PERCENT", "SELECT id FROM orders USING SAMPLE 20 PERCENT"},
		{"SELECT status, count(*) AS n FROM orders GROUP BY status", "SELECT status, count(*) AS n FROM orders GROUP BY ROLLUP (status)"},
		{"SELECT * EXCLUDE (a) FROM stranger", "SELECT * EXCLUDE (b) FROM stranger"},
		{"SELECT a AS x FROM (SELECT __macro__all() FROM orders)", "SELECT b AS x FROM (SELECT __macro__all() FROM orders)"},
		{"SELECT __macro__f('n') AS x FROM (SELECT 1 AS n)", "SELECT __macro__f('n') AS x FROM (SELECT 2 AS n)"},
		{"WITH a AS (SELECT 1 AS n) SELECT * FROM __macro__f('a')", "WITH a AS (SELECT 2 AS n) SELECT * FROM __macro__f('a')"},
		{"WITH RECURSIVE r AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM r WHERE n < 5) FROM r", "WITH RECURSIVE r AS (SELECT 1 AS n UNION ALL SELECT n + 2 FROM r WHERE n < 5) FROM r"},
		{"FROM (VALUES (1), (2)) t(n)", "FROM (VALUES (1), (3)) t(n)"},
		{"FROM payments PIVOT (sum(amount) FOR method IN ('card'))", "FROM payments PIVOT (max(amount) FOR method IN ('card'))"},
		{"INSERT INTO t SELECT id FROM orders", "INSERT INTO t SELECT id FROM orders ON CONFLICT DO NOTHING"},
		{"INSERT INTO t SELECT id FROM orders", "INSERT INTO u SELECT id FROM orders"},
		{"INSERT INTO t SELECT id FROM orders", "INSERT OR REPLACE INTO t SELECT id FROM orders"},
		{"DELETE FROM orders WHERE status = 'a'", "DELETE FROM orders WHERE status = 'A'"},
		{"SELEKT 'a b'", "SELEKT 'a  b'"},
	} {
		r := compareSQL(pair[0], pair[1])
		NewWithT(t).Expect(r.Changes).To(HaveLen(1), pair[1])
		for _, finding := range r.Changes[0].Findings {
			t.Log(finding.Text)
			if finding.Topic == review.Undescribed {
				NewWithT(t).Expect(finding.Diff).To(ContainSubstring("\n+"), pair[1])
			}
		}
	}
}

func TestWhatATemplateDoesNotRenderIsComparedToo(t *testing.T) {
	const template = "SELECT id FROM {{ ref('orders') }} {% if is_incremental() %}WHERE id > 5{% endif %}"
	compare := func(text string) []string {
		const rendered = "SELECT id FROM orders"
		return findings(review.Compare(shop(explain.Node{Text: template, SQL: rendered}), shop(explain.Node{Text: text, SQL: rendered})))
	}
	g := NewWithT(t)
	g.Expect(compare(strings.Replace(template, "> 5", ">= 5", 1))).To(ConsistOf(
		"The part that applies only when a run adds to the existing table changed, in a way that cannot be put in words."))
	g.Expect(compare("{# new #}select id\nfrom {{ref(\"orders\")}}\n{%- if is_incremental( ) -%}\n  where id>5 -- why\n{% endif %}")).To(BeEmpty())
}

func TestOneFindingDoesNotHideAnother(t *testing.T) {
	const padded = "SELECT %s AS z, 1 AS k FROM (SELECT customer_id, %s AS z FROM orders) x RIGHT JOIN customers c ON c.id = x.customer_id"
	const outer = "SELECT 1 AS k FROM orders o WHERE EXISTS (SELECT 1 FROM orders p WHERE %s)"
	const macro = "SELECT __macro__f('n') AS x, 1 AS k FROM (SELECT %s AS n FROM orders)"
	for _, pair := range [][2]string{
		{fmt.Sprintf(padded, "x.z", "coalesce(total, 0)"), fmt.Sprintf(padded, "coalesce(x.z, 0)", "total")},
		{fmt.Sprintf(outer, "p.id > o.id"), fmt.Sprintf(outer, "o.id > p.id")},
		{fmt.Sprintf(macro, "total"), fmt.Sprintf(macro, "discount")},
		{"SELECT r AS a, r AS b, 1 AS k FROM (SELECT random() AS r)", "SELECT random() AS a, random() AS b, 1 AS k"},
	} {
		told := findings(compareSQL(pair[0], strings.Replace(pair[1], "1 AS k", "2 AS k", 1)))
		NewWithT(t).Expect(told).To(And(ContainElement("k is now 2; it used to be 1."), HaveLen(2)), pair[1])
	}
}

func TestWhatOnlyOtherRunsRenderIsNeverPassedOver(t *testing.T) {
	const later = "{% if is_incremental() %} WHERE id > {{ d }} {% endif %}"
	for _, pair := range [][2]string{
		{"{% set d = 3 %}" + later, "{% set d = 4 %}" + later},
		{"{% set d %} 3 {% endset %}" + later, "{% set d %} 4 {% endset %}" + later},
		{"{% if a %}{% for x in y %} AND id > 5 {% endfor %}{% endif %}", "{% if a %}{% for x in y %} AND id > 6 {% endfor %}{% endif %}"},
		{"{{ ref('a') }}" + later + "{{ ref('b') }}", "{{ ref('a') }}{{ ref('b') }}" + later},
		{"{{ env_var('A', 1) }}", "{{ env_var('B', 1) }}"},
		{"{{ config(materialized='table' if prod else 'view') }}", "{{ config(materialized='incremental' if prod else 'view') }}"},
	} {
		for _, sql := range []string{"SELECT 1 AS k", "SELECT 2 AS k"} {
			r := review.Compare(shop(explain.Node{Text: pair[0], SQL: "SELECT 1 AS k"}), shop(explain.Node{Text: pair[1], SQL: sql}))
			NewWithT(t).Expect(r.Changes).To(ConsistOf(HaveField("Findings", ContainElement(HaveField("Topic", review.Undescribed)))), pair[1])
		}
	}
}

func TestAProjectsTextStaysTextInMarkdown(t *testing.T) {
	g := NewWithT(t)
	markdown := compareSQL(listing, listing+" WHERE status = '<b>[x](http://a.example) @team #1 `c` __d__\n# e\x1b'").Markdown()
	g.Expect(markdown).To(ContainSubstring(
		"'\\<b\\>\\[x\\](http:&#8288;//a.example) @&#8288;team \\#&#8288;1 \\`c\\` \\_\\_d\\_\\_ \\#&#8288; e\\\\x1b'"))

	markdown = compareSQL("SELEKT 1", "SELEKT 2\n```\n<b>").Markdown()
	g.Expect(markdown).To(ContainSubstring("\n  ````diff\n"))
	g.Expect(markdown).To(ContainSubstring("\n  +```\n  +<b>\n  ````\n"))
}

// Each step uses the one before twice, so anything that took them apart afresh would never finish.
func TestStepsThatDoubleAreNotWrittenOut(t *testing.T) {
	chain := func(first, step string) string {
		steps := []string{"s0 AS (SELECT " + first + " AS n0 FROM orders)"}
		for i := 1; i <= 60; i++ {
			steps = append(steps, fmt.Sprintf("s%[1]d AS ("+step+")", i, i-1))
		}
		return "WITH " + strings.Join(steps, ", ") + " SELECT n60 AS n FROM s60"
	}
	for _, step := range []string{
		"SELECT n%[2]d + n%[2]d AS n%[1]d FROM s%[2]d",
		"SELECT n%[2]d AS n%[1]d FROM s%[2]d UNION ALL SELECT n%[2]d FROM s%[2]d",
		"SELECT a.n%[2]d + b.n%[2]d AS n%[1]d FROM s%[2]d a JOIN s%[2]d b ON a.n%[2]d = b.n%[2]d",
	} {
		g, before := NewWithT(t), chain("total", step)
		g.Expect(tell(before).Unknown).To(BeFalse())
		g.Expect(compareSQL(before, chain("discount", step)).Changes).To(HaveLen(1))
		g.Expect(compareSQL(before, strings.NewReplacer("n0", "n0", "n", "m").Replace(chain("total + 1", step))).Changes).To(HaveLen(1))
	}
}
