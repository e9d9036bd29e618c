package review_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/explain/story"
	"github.com/datapipelines-dev/datapipelines/internal/explain/words"
)

// Stories are tested here, beside the reviews that share their words, their fixtures and their test binary.

func tell(sql string) *story.Story {
	return story.Tell(shop(explain.Node{SQL: sql}), "report", words.Technical)
}

func TestModelsAreTold(t *testing.T) {
	var told []string
	for _, sql := range []string{lifetime, latest, margin, stacked, pairs + " WHERE o.total > 0", "SELECT * EXCLUDE (secret), __macro__mask(card) AS card FROM stranger"} {
		told = append(told, tell(sql).Text())
	}
	expectGolden(t, "models.txt", strings.Join(told, "========\n"))
}

func TestTheColumnsThatAStorySaysIdentifyARowDo(t *testing.T) {
	db := shopDatabase(t)
	const paid = "(SELECT order_id, sum(amount) AS paid FROM payments GROUP BY 1)"
	for sql, columns := range map[string]string{
		revenue: "customer_id",
		latest:  "customer_id",
		"SELECT DISTINCT ON (status) status AS s, id FROM orders":                                           "s",
		"SELECT DISTINCT name, country FROM customers":                                                      "name, country",
		"SELECT a.order_id, b.paid FROM " + paid + " a LEFT JOIN " + paid + " b ON b.order_id = a.order_id": "order_id",
		"SELECT a.order_id, method FROM " + paid + " a JOIN payments p ON p.order_id = a.order_id":          "",
		"SELECT a.order_id FROM " + paid + " a JOIN " + paid + " b ON b.order_id >= a.order_id":             "",
		"SELECT customer_id, sum(total) FROM orders GROUP BY customer_id, status":                           "",
		"SELECT status FROM orders GROUP BY ROLLUP (status)":                                                "",
		"SELECT customer_id, unnest([1, 2]) FROM orders GROUP BY customer_id":                               "",
		"SELECT status FROM orders QUALIFY rank() OVER (PARTITION BY status ORDER BY customer_id > 99) = 1": "",
		stacked: "",
	} {
		g := NewWithT(t)
		g.Expect(strings.Join(tell(sql).GrainColumns, ", ")).To(Equal(columns), sql)
		if columns != "" {
			var repeated int
			g.Expect(db.QueryRow("SELECT count(*) FROM (SELECT 1 FROM (" + sql + ") GROUP BY " + columns + " HAVING count(*) > 1)").Scan(&repeated)).To(Succeed())
			g.Expect(repeated).To(BeZero(), sql)
		}
	}
}

func TestSQLThatCannotBeReadIsUnknownAndNotGuessedAt(t *testing.T) {
	g := NewWithT(t)
	told := tell("SELECT sum(total FROM orders")
	g.Expect(told.Unknown).To(BeTrue())
	g.Expect(told.Summary).To(Equal("What report does is unknown, because its SQL cannot be read."))
	g.Expect(told.Warnings).To(HaveLen(1))
	g.Expect(told.Steps).To(BeEmpty())

	column := tell("SELECT levenshtein(name, 'x') AS distance FROM customers").Columns[0]
	g.Expect(column.How).To(Equal("the SQL levenshtein(name, 'x')."))
	g.Expect(column.Inexact).To(BeTrue())
}
