package query

import (
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
)

func init() { _ = flag.Set("rapid.seed", "1") }

// author writes random queries over t and u, which reuse a few names at every level.
type author struct {
	*rapid.T
	sources int
}

func (a *author) pick(choices ...string) string { return rapid.SampledFrom(choices).Draw(a.T, "") }

func (a *author) value(names []string, depth int) string {
	if depth == 0 {
		return a.pick(names...)
	}
	operand := func() string { return a.value(names, depth-1) }
	switch form := a.pick("name", "name", "+", "-", "case", "coalesce", "subquery"); form {
	case "name":
		return a.pick(names...)
	case "case":
		return fmt.Sprintf("CASE WHEN %s > 1 THEN %s ELSE %s END", operand(), operand(), operand())
	case "coalesce":
		return fmt.Sprintf("coalesce(%s, %s)", operand(), operand())
	case "subquery":
		return fmt.Sprintf("(SELECT max(c) FROM u WHERE d < %s)", operand())
	default:
		return fmt.Sprintf("(%s %s %s)", operand(), form, operand())
	}
}

func (a *author) source(depth int) (text, alias string, columns []string) {
	a.sources++
	alias = fmt.Sprint("s", a.sources)
	if depth > 0 && rapid.Bool().Draw(a.T, "") {
		text, columns = a.query(depth - 1)
		return "(" + text + ") " + alias, alias, columns
	}
	table := a.pick("t", "u")
	return table + " " + alias, alias, shop([]string{table}).Columns
}

func (a *author) query(depth int) (text string, columns []string) {
	from, left, columns := a.source(depth)
	names := slices.Concat(columns, each(columns, func(name string) string { return left + "." + name }))
	star := left + ".*"
	if join := a.pick("", "", "JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"); join != "" {
		text, right, others := a.source(depth)
		shared := slices.DeleteFunc(slices.Clone(others), func(name string) bool { return !slices.Contains(columns, name) })
		if len(shared) == 0 {
			from += fmt.Sprintf(" %s %s ON %s.%s = %s.%s", join, text, left, a.pick(columns...), right, a.pick(others...))
		} else {
			from += fmt.Sprintf(" %s %s USING (%s)", join, text, strings.Join(shared, ", "))
		}
		own := slices.DeleteFunc(slices.Clone(others), func(name string) bool { return slices.Contains(shared, name) })
		names, columns, star = slices.Concat(names, own), slices.Concat(columns, own), "*"
	}
	rest := " FROM " + from + a.pick("", " WHERE "+a.value(names, 1)+" > 0")
	switch a.pick("star", "replace", "list", "list", "group", "union") {
	case "star":
		return "SELECT " + star + rest, columns
	case "replace":
		return fmt.Sprintf("SELECT %s REPLACE (%s AS %s)%s", star, a.value(names, 1), a.pick(columns...), rest), columns
	case "group":
		return fmt.Sprintf("SELECT %s AS id, sum(%s) AS b%s GROUP BY 1", a.pick(names...), a.pick(names...), rest), []string{"id", "b"}
	case "union":
		return fmt.Sprintf("WITH w(c, a) AS (SELECT %s, %s%s) SELECT a, c FROM w UNION ALL SELECT id, b FROM t", a.value(names, 1), a.value(names, 1), rest), []string{"a", "c"}
	default:
		columns = rapid.Permutation([]string{"id", "a", "c", "x"}).Draw(a.T, "")[:2]
		return fmt.Sprintf("SELECT %s AS %s, %s AS %s%s", a.value(names, 2), columns[0], a.value(names, 1), columns[1], rest), columns
	}
}

// stand runs queries in a real DuckDB, over tables whose columns can be dropped or changed.
type stand struct{ *sql.DB }

// run gives a query's columns, each with its values sorted. alter gives a stored column's value, or "" to drop it.
func (s stand) run(query string, alter func(table, column string) string) (names, values []string, err error) {
	for table, rows := range map[string]string{"t": "(1, 1, 2), (2, 0, NULL), (3, 2, 2), (NULL, 3, 1)", "u": "(1, 2, 0), (2, 2, 1), (4, NULL, 3)"} {
		columns := shop([]string{table}).Columns
		var list []string
		for _, column := range columns {
			if altered := alter(table, column); altered != "" {
				list = append(list, altered+" AS "+column)
			}
		}
		view := fmt.Sprintf("CREATE OR REPLACE VIEW %s AS SELECT %s FROM (VALUES %s) v(%s)",
			table, strings.Join(list, ", ")+only(list == nil, "1 AS unused"), rows, strings.Join(columns, ", "))
		if _, err := s.Exec(view); err != nil {
			return nil, nil, err
		}
	}
	rows, err := s.Query("SELECT coalesce(list_sort(list(COLUMNS(*)))::TEXT, '') AS '\\0' FROM (" + query + ")")
	if err != nil {
		return nil, nil, err
	}
	defer rows.Close()
	names, _ = rows.Columns()
	values = make([]string, len(names))
	into := make([]any, len(names))
	for i := range into {
		into[i] = &values[i]
	}
	rows.Next()
	return names, values, rows.Scan(into...)
}

func TestDuckDBBearsOutTheColumnsTheirTrailsAndWhatIsUsed(t *testing.T) {
	db, err := sql.Open("duckdb", "?threads=1")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	defer db.Close()
	rapid.Check(t, func(t *rapid.T) {
		g, s := NewGomega(func(message string, _ ...int) { t.Fatal(message) }), stand{db}
		text, _ := (&author{T: t}).query(2)
		names, values, err := s.run(text, func(_, column string) string { return column })
		g.Expect(err).NotTo(HaveOccurred(), text)
		read := func(catalog Catalog) *Query {
			q, err := Parse(DuckDB, text)
			g.Expect(errors.Join(err, Resolve(q, catalog))).To(Succeed(), text)
			return q
		}
		gives := func(query string, alter func(table, column string) string) []string {
			_, values, err := s.run(query, alter)
			g.Expect(err).NotTo(HaveOccurred(), query)
			return values
		}
		q := read(shop)
		g.Expect(each(q.Columns, func(c *Column) string { return c.Name })).To(Equal(names), text)
		g.Expect(gives(Printer{}.Query(q), func(_, column string) string { return column })).To(Equal(values), text)

		// A column of the result stays as it is when all that is not behind it changes.
		place := rapid.IntRange(0, len(names)-1).Draw(t, "place")
		behind := strings.Fields(spell(q.Columns[place].Trail()) + " " + spell(q.Deciding()))
		g.Expect(behind).NotTo(ContainElement("?"), text)
		g.Expect(gives(text, func(table, column string) string {
			return column + only(!slices.Contains(behind, table+"."+column), " * 7 + 100")
		})[place]).To(Equal(values[place]), text)

		// The result stays as it is without the columns that it does not name.
		open := read(func(name []string) Schema { return Schema{Node: name[0]} })
		g.Expect(gives(text, func(table, column string) string {
			return only(!open.ByName(table) || slices.Contains(sqltext.Names(text), column), column)
		})).To(Equal(values), text)
	})
}

func TestNoJumbleOfTokensBreaksTheReader(t *testing.T) {
	type sample struct {
		dialect Dialect
		tokens  []sqltext.Token
	}
	var samples []sample
	var all []sqltext.Token
	for _, c := range slices.Concat(spellings, lineages) {
		tokens, _ := sqltext.Scan(v1alpha1.Dialect(c.dialect.family()), c.sql)
		samples, all = append(samples, sample{c.dialect, tokens}), append(all, tokens...)
	}
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			c := rapid.SampledFrom(samples).Draw(t, "sample")
			from := rapid.IntRange(0, len(c.tokens)).Draw(t, "from")
			to := rapid.IntRange(from, len(c.tokens)).Draw(t, "to")
			tokens := slices.Concat(c.tokens[:from], rapid.SliceOfN(rapid.SampledFrom(all), 0, 2).Draw(t, "put"), c.tokens[to:])
			text := joined(tokens, "", func(token sqltext.Token) string { return token.Text })
			q, err := Parse(c.dialect, text)
			if err == nil {
				err = Resolve(q, shop)
				Printer{}.Query(q)
				q.Deciding()
			}
			if errors.Is(err, errBroken) {
				t.Fatalf("%s: %s: %v", c.dialect, text, err)
			}
		}
	})
}
