package review_test

import (
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/datapipelines-dev/datapipelines/internal/explain/review"
)

// choices has the alternatives for each place in a query. Within a place, each means something else.
// @c, @o and @n stand for an alias, a step and one of its columns, whose names are free.
var choices = [][]string{
	{"total", "total - discount", "total * 2", "coalesce(discount, 0)", "round(total / 7, 1)", "CASE WHEN status = 'paid' THEN total ELSE 0 END"},
	{"true", "status <> 'refunded'", "status = 'paid'", "status = 'Paid'", "status IN ('paid', 'shipped')", "status IS NOT NULL", "status LIKE 'p%'"},
	{"true", "total > 50", "total >= 60", "total BETWEEN 50 AND 130", "(total < 50 OR discount > 0)", "id IN (SELECT order_id FROM payments)"},
	{"orders", "old_orders"},
	{"", "QUALIFY row_number() OVER (PARTITION BY customer_id ORDER BY id) = 1", "QUALIFY row_number() OVER (PARTITION BY customer_id ORDER BY id DESC) = 1"},
	{"", "DISTINCT"},
	{"sum", "max", "count", "avg"},
	{"JOIN", "LEFT JOIN", "FULL JOIN", "RIGHT JOIN"},
	{"@o.customer_id = @c.id", "@o.customer_id = @c.id + 1", "@o.customer_id >= @c.id"},
	{"true", "@c.country <> 'FR'", "@c.id < 3"},
	{"@c.name", "@c.country", "lower(@c.name)"},
	{"", "HAVING count(*) > 1"},
	{"", "ORDER BY 1 LIMIT 2", "ORDER BY 1 DESC LIMIT 2", "ORDER BY 1 LIMIT 1"},
}

func drawMeaning(t *rapid.T) []int {
	meaning := make([]int, len(choices))
	for i, alternatives := range choices {
		meaning[i] = rapid.IntRange(0, len(alternatives)-1).Draw(t, fmt.Sprint("choice", i))
	}
	return meaning
}

var keyword = regexp.MustCompile(`\b[A-Z]{2,}\b[ (]`)

// drawText writes a meaning in one of the many ways that change nothing.
func drawText(t *rapid.T, meaning []int) string {
	choice := func(i int) string { return choices[i][meaning[i]] }
	terms := strings.Join(rapid.Permutation([]string{choice(1), choice(2)}).Draw(t, "terms"), " AND ")
	step := fmt.Sprintf("SELECT %s customer_id, %s AS @n FROM %s WHERE %s %s", choice(5), choice(0), choice(3), terms, choice(4))
	with, source := "WITH @o AS ("+step+") ", "@o"
	if rapid.Bool().Draw(t, "inline") {
		with, source = "", "("+step+") AS @o"
	}
	text := fmt.Sprintf("%sSELECT %s AS who, %s(@o.@n) AS figure FROM customers @c %s %s ON %s WHERE %s GROUP BY %s %s %s",
		with, choice(10), choice(6), choice(7), source, choice(8), choice(9), rapid.SampledFrom([]string{"1", "ALL", choice(10)}).Draw(t, "key"), choice(11), choice(12))
	name := func(names ...string) string { return rapid.SampledFrom(names).Draw(t, "name") }
	text = strings.NewReplacer("@c", name("c", "buyer"), "@o", name("o", "priced", "Step_1"), "@n", name("net", "v")).Replace(text)
	return keyword.ReplaceAllStringFunc(text, func(word string) string {
		return name("", "\n\t", "\r\n", "/* FROM x */", "-- 'why\n") + name(word, strings.ToLower(word))
	})
}

func seeded(t *testing.T, property func(*rapid.T)) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		_ = flag.Set("rapid.seed", "8")
	}
	rapid.Check(t, property)
}

func TestReformattingIsNoChange(t *testing.T) {
	seeded(t, func(t *rapid.T) {
		meaning := drawMeaning(t)
		before, after := drawText(t, meaning), drawText(t, meaning)
		if r := compareSQL(before, after); len(r.Changes)+len(r.Warnings) > 0 {
			t.Fatalf("%s\n%s\n%s", before, after, r.Text())
		}
	})
}

func TestAMutationIsPutInWordsThatNameEveryColumnThatDiffers(t *testing.T) {
	db := shopDatabase(t)
	seeded(t, func(t *rapid.T) {
		meaning := drawMeaning(t)
		mutated, place := slices.Clone(meaning), rapid.IntRange(0, len(choices)-1).Draw(t, "place")
		mutated[place] = (meaning[place] + rapid.IntRange(1, len(choices[place])-1).Draw(t, "step")) % len(choices[place])
		before, after := drawText(t, meaning), drawText(t, mutated)
		r := compareSQL(before, after)
		differs := func(columns string) (found bool) {
			const both = "SELECT (SELECT list(r::VARCHAR ORDER BY r::VARCHAR) FROM (SELECT %[1]s FROM (%[2]s\n)) r) IS DISTINCT FROM (SELECT list(r::VARCHAR ORDER BY r::VARCHAR) FROM (SELECT %[1]s FROM (%[3]s\n)) r)"
			if err := db.QueryRow(fmt.Sprintf(both, columns, before, after)).Scan(&found); err != nil {
				t.Fatal(err)
			}
			return found
		}
		if len(r.Changes) == 0 {
			t.Fatalf("no change, though the rows differ: %t\n%s\n%s", differs("*"), before, after)
		}
		unchanged := []string{"who", "figure"}
		for _, finding := range r.Changes[0].Findings {
			if finding.Topic == review.Undescribed {
				t.Fatalf("%s\n%s\n%s", before, after, r.Text())
			}
			unchanged = slices.DeleteFunc(unchanged, func(name string) bool { return finding.Columns == nil || slices.Contains(finding.Columns, name) })
		}
		if len(unchanged) > 0 && differs(strings.Join(unchanged, ", ")) {
			t.Fatalf("%s differ too\n%s\n%s\n%s", unchanged, before, after, r.Text())
		}
	})
}
