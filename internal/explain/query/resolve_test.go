package query

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// shop knows all the columns of t and u, one of docs, and none of any other table.
func shop(name []string) Schema {
	switch table := name[len(name)-1]; table {
	case "t":
		return Schema{Node: table, Columns: []string{"id", "a", "b"}, Complete: true}
	case "u":
		return Schema{Node: table, Columns: []string{"id", "c", "d"}, Complete: true}
	case "docs":
		return Schema{Node: table, Columns: []string{"title"}}
	case "items":
		return Schema{}
	default:
		return Schema{Node: table}
	}
}

func resolved(g *WithT, dialect Dialect, sql string) *Query {
	q, err := Parse(dialect, sql)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(Resolve(q, shop)).To(Succeed())
	return q
}

// spell writes a trail as "t.a u.c", with a ? if it is not all known.
func spell(trail Trail) string {
	names := each(trail.Columns, func(c *Column) string { return c.Table.Node + "." + c.Name })
	if slices.Sort(names); trail.Unknown {
		names = append(names, "?")
	}
	return strings.Join(slices.Compact(names), " ")
}

var lineages = []example{
	{DuckDB, "select A, T.b + c as s, 1 as one, count(*) as n from t, u where d > 0", "A: t.a; s: t.b u.c; one: ; n: "},
	{DuckDB, "with x(p) as (select a, b from t), y as (select p + b as q from x) select q from y", "q: t.a t.b"},
	{DuckDB, "with t as (select c as a from u, t) select a from t", "a: u.c"},
	{DuckDB, "with recursive r(x, y) as (select a, b from t union all select y, c from r, u) select * from r", "x: t.a t.b u.c; y: t.b u.c"},
	{DuckDB, "select (select max(c) + b from u where u.id = t.id) as m, exists (from u where c = a) as e from t", "m: t.b u.c; e: t.a u.c"},
	{Postgres, "select s from t, lateral (select a + c as s from u) x", "s: t.a u.c"},
	{DuckDB, "select a, b from t union select d, c from u", "a: t.a u.d; b: t.b u.c"},
	{DuckDB, "select a, id from t union all by name select id, c from u", "a: t.a; id: t.id u.id; c: u.c"},
	{DuckDB, "select sum(a) over (partition by b order by id) as s, case when a > 0 then b end as c from t", "s: t.a t.b t.id; c: t.a t.b"},
	{DuckDB, "select * from u join t using (id)", "id: u.id; c: u.c; d: u.d; a: t.a; b: t.b"},
	{DuckDB, "select * from (select a, id from t) natural right join u", "a: t.a; id: u.id; c: u.c; d: u.d"},
	{Postgres, "select * from (select a, id from t) x full join u using (id)", "id: t.id u.id; a: t.a; c: u.c; d: u.d"},
	{DuckDB, "select * from t semi join u on a = c", "id: t.id; a: t.a; b: t.b"},
	{DuckDB, "select t.* exclude (id) replace (a + c as a) rename (b as z) from t, u", "a: t.a u.c; z: t.b"},
	{DuckDB, "select a + 1 as x, x * b as y, 1 as a, a as z from t", "x: t.a; y: t.a t.b; a: ; z: t.a"},
	{DuckDB, "select a.f.g, t.b.h, list_transform(a, b -> b + id) as l, t as whole from t", "g: t.a; h: t.b; l: t.a t.id; whole: t.a t.b t.id"},
	{Trino, "select x, y from t cross join unnest(a, b) as e(x, y)", "x: t.a; y: t.b"},
	{BigQuery, "select item, item.sku, p from t, unnest(a) item with offset p", "item: t.a; sku: t.a; p: t.a"},
	{BigQuery, "select x, i.price from raw r, r.items i", "x: raw.x; price: raw.items"},
	{BigQuery, "with s as (select t.a.* from t) select f from s", "f: t.a"},
	{DuckDB, "select * from t pivot (sum(a) for b in ('x', 'y' as z))", "id: t.id; x: t.a t.b; z: t.a t.b"},
	{DuckDB, "select * from t unpivot (v for k in (a, b))", "id: t.id; k: ; v: t.a t.b"},
	{DuckDB, "select * from (values (1, 2)) v(x)", "x: ; col1: "},
	{Postgres, "insert into w (p, q) select a, b::text from t", "p: t.a; q: t.b"},
	{Postgres, "select public.t.a::text, count(*), current_date from public.t", "a: t.a; count: ; current_date: "},

	// Where a table's columns are not known.
	{DuckDB, "select * from docs", "*: docs.*; title: docs.title"},
	{DuckDB, "with x as (select * from raw) select p, a from x, t", "p: raw.p; a: t.a"},
	{DuckDB, "select p, raw.q, q + 1 as r, title from raw, docs", "p: ?; q: raw.q; r: raw.q; title: docs.title"},
	{DuckDB, "select p from (select * exclude (p) from raw), other", "p: other.p"},
	{DuckDB, "select p, q from (select * replace (z as p) from raw)", "p: raw.z; q: raw.q"},
	{DuckDB, "select p from (select * from raw union all select * from other)", "p: other.p raw.p"},
	{DuckDB, "select a from t union all select * from raw", "a: t.a ?"},
	{Postgres, "select p + 1 as q, q as r from raw", "q: raw.p; r: raw.q"},
	{DuckDB, "select p as id, id as old_id, q + 1 as q, q as r from raw", "id: raw.p; old_id: raw.p ?; q: raw.q; r: raw.q"},
	{DuckDB, "select x from raw r(x)", "x: ?"},

	// What cannot be told is not guessed.
	{DuckDB, "select id, missing from t, u", "id: ?; missing: ?"},
	{DuckDB, "select __macro__cents(a) as m, __macro__star('t'), a as x__each__y from t", "m: t.a ?; *: ?; *: t.a"},
	{DuckDB, "select x from __macro__spine(t)", "x: ?"},
	{DuckDB, "select columns('a.*') from t", "*: t.a t.b t.id ?"},
}

func TestEachColumnIsTracedToTheTablesColumnsThatItIsMadeFrom(t *testing.T) {
	for _, c := range lineages {
		t.Run(c.sql, func(t *testing.T) {
			g := NewWithT(t)
			columns := resolved(g, c.dialect, c.sql).Columns
			g.Expect(joined(columns, "; ", func(c *Column) string { return c.Name + ": " + spell(c.Trail()) })).To(Equal(c.gives))
		})
	}
}

func TestWhatDecidesTheRowsIsToldFromWhatIsOnlyShown(t *testing.T) {
	for sql, deciding := range map[string]string{
		"select a from t order by b":                                   "",
		"select a from t order by b limit 1":                           "t.b",
		"select a, sum(b) from t group by 1":                           "t.a",
		"select a + 1 as x, 1, sum(b) as s, s + 1 from t group by all": "t.a",
		"select distinct a from t join u using (id)":                   "t.a t.id u.id",
		"select x from (select a as x, b as y from t) where y > 0":     "t.b",
		"select a from t where b in (select c from u where d)":         "t.b u.c u.d",
		"select a from t except select c from u":                       "t.a u.c",
	} {
		g := NewWithT(t)
		g.Expect(spell(resolved(g, DuckDB, sql).Deciding())).To(Equal(deciding), sql)
	}
}

func TestByNameHoldsOnlyWhereNoColumnCanBeMissed(t *testing.T) {
	for sql, byName := range map[string]bool{
		"select count(*) from raw":                                   true,
		"select p from raw r where q order by r.s":                   true,
		"with x as (select p, q from raw) select p from x":           true,
		"select raw.p from raw join t using (id)":                    true,
		"select p from raw union all select q from raw":              true,
		"select * from raw":                                          false,
		"select r from raw r":                                        false,
		"select count(r.*) from raw r":                               false,
		"select raw from raw, other":                                 false,
		"select r.to_json() from raw r":                              false,
		"select #1 from raw":                                         false,
		"select columns('p') from raw":                               false,
		"select p from raw, other":                                   true,
		"select 1 from raw natural join t":                           false,
		"select x from raw r(x)":                                     false,
		"select p + 1 as q from raw where q > 0":                     true,
		"select 1 from raw where exists (from other where p)":        true,
		"select 1 from raw, query_table('raw')":                      false,
		"select __macro__m('p') as m from raw":                       false,
		"insert into w select p from raw on conflict do nothing":     false,
		"select 1 from raw pivot (sum(p) for q in (1))":              false,
		"select list_filter(l, lambda p: p > q) from raw":            true,
		"select 1 from raw where p in (select raw.q from t where a)": true,
	} {
		g := NewWithT(t)
		g.Expect(resolved(g, DuckDB, sql).ByName("raw")).To(Equal(byName), sql)
	}
}
