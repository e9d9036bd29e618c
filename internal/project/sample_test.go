package project_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/dbt"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/project"
	"github.com/datapipelines-dev/datapipelines/internal/result"
)

func (s shop) rowsAs(format, node string) (string, error) {
	built, err := s.Sample(context.Background(), node)
	if err != nil {
		return "", err
	}
	defer built.Close()
	var text strings.Builder
	writer, _ := result.Named(format)
	err = writer.Write(&text, func() (datatype.Rows, error) { return built.First(context.Background(), 20) })
	return text.String(), err
}

func (s shop) rows(node string) ([]string, error) {
	text, err := s.rowsAs("csv-raw", node)
	if err != nil {
		return nil, err
	}
	return strings.Split(strings.TrimSpace(strings.ReplaceAll(text, "\r", "")), "\n"), nil
}

func TestASampleIsMadeFromSeedsAndFilesHoweverTheyWereSaved(t *testing.T) {
	s := newShop(t)
	wanted := ConsistOf("month,order_count,revenue", "2026-01-01,2,61.49", "2026-02-01,2,33.95")
	s.Expect(s.rows("monthly_revenue")).To(wanted)
	s.Expect(s.rows("stg_customers")).To(ContainElement("1,Lindenblatt GmbH,01067,DE"))

	parquet, err := s.rowsAs("parquet", "shop.payments")
	s.Expect(err).NotTo(HaveOccurred())
	orders := s.files()["sample_data/shop.orders.csv"]
	s.Expect(os.RemoveAll(filepath.Join(s.Dir, "sample_data"))).To(Succeed())
	s.write("sample_data/shop.payments.parquet", parquet)
	s.write("sample_data/Shop.Orders.CSV", "\uFEFFOrders of 2026\r\n\r\n"+strings.NewReplacer(",", ";", "\n", "\r\n").Replace(orders))
	s.Expect(s.rows("monthly_revenue")).To(wanted)
}

func TestASeedKeepsItsDeclaredTypesAndNoValueIsChangedToFitThem(t *testing.T) {
	s := newShop(t)
	s.write("seeds/types.yml", "seeds: [{name: prices, config: {column_types: {code: varchar(9), price: 'numeric(5, 2)'}}}]")
	s.write("seeds/prices.csv", "code,price,note\n1.50,1.5,null\n")
	s.Expect(s.rows("prices")).To(Equal([]string{"code,price,note", "1.50,1.50,"}))
	s.write("seeds/prices.csv", "code,price\n1,1.505\n")
	s.Expect(s.rows("prices")).Error().To(MatchError(ContainSubstring("1.505")))
}

func TestTheBuiltInMacrosGiveTheRowsThatDbtsWould(t *testing.T) {
	s := newShop(t)
	s.write("seeds/a.csv", "id,day,x,y\n1,2026-01-31,6,\n")
	s.write("seeds/b.csv", "x,id,z\n7,1,z\n")
	for sql, rows := range map[string][]string{
		// This is the MD5 of 1-_dbt_utils_surrogate_key_null_.
		`select {{ dbt_utils.generate_surrogate_key(['id', 'y']) }} as k from {{ ref('a') }}`: {"k", "9902a3dc3ffe71035ef18229afae9987"},
		`select cast({{ dbt.dateadd('month', 1, 'day') }} as date) as a, {{ datediff('day', "date '2026-03-01'", 'month') }} as b,
			{{ dbt.last_day('day', 'quarter') }} as c, {{ dbt_utils.safe_divide('x', 'id - 1') }} as d, {{ dbt.listagg('id', "'+'") }} as e
			from {{ ref('a') }} group by all`: {"a,b,c,d,e", "2026-02-28,2,2026-03-31,,1"},
		`select * from ({{ dbt_utils.union_relations([ref('a'), ref('b')], exclude=['DAY', 'y'], source_column_name=none) }}) order by x`: {"id,x,z", "1,6,", "1,7,z"},
		`select * from ({{ dbt_utils.unpivot(ref('b'), exclude=['id']) }}) order by 2`:                                                    {"id,field_name,value", "1,x,7", "1,z,z"},
		`select {{ dbt_utils.pivot('z', ['z', 'Not z!'], quote_identifiers=false) }} from {{ ref('b') }}`:                                 {"z,not_z", "1,0"},
		`select count(*) as n from ({{ dbt_utils.date_spine('day', "'2026-02-01'", "'2026-03-01'") }})`:                                   {"n", "28"},
		`select {{ dbt_utils.star(source('shop', 'orders'), except=['customer', 'ordered_on'], prefix='o_') }} from {{ source('shop', 'orders') }} limit 1;`: {
			"o_id,o_status", "101,shipped",
		},
	} {
		s.write("models/m.sql", sql)
		s.Expect(s.rows("m")).To(Equal(rows), sql)
	}
}

func TestASampleReachesNoFileAndSaysWhatItLacks(t *testing.T) {
	s := newShop(t)
	outside := filepath.Join(t.TempDir(), "a.csv")
	s.Expect(os.WriteFile(outside, []byte("id\n1\n"), 0o600)).To(Succeed())
	for sql, message := range map[string]string{
		"select * from read_csv('" + outside + "')":                  "disabled",
		"select 1); copy (select 1) to '" + outside + "'; select (1": "m cannot be run",
		"select {{ other.macro('a') }}":                              "it uses macro, which only dbt can evaluate",
	} {
		s.write("models/m.sql", sql)
		s.Expect(s.rows("m")).Error().To(And(WithTransform(fault.CodeOf, Equal(fault.SampleFailed)), MatchError(ContainSubstring(message))))
	}
	s.Expect(os.ReadFile(outside)).To(BeEquivalentTo("id\n1\n"))

	linked := filepath.Join(s.Dir, "sample_data/shop.orders.csv")
	s.Expect(os.Remove(linked)).To(Succeed())
	s.Expect(os.Symlink(outside, linked)).To(Succeed())
	s.Expect(s.rows("customers")).Error().To(MatchError(HaveSuffix("add sample_data/shop.orders.csv")))
}

func TestAProjectThatIsOnlyAManifestIsSampledToo(t *testing.T) {
	s := shop{NewWithT(t), project.Open(t.TempDir(), dbt.Options{Manifest: "../dbt/testdata/shelf.manifest.json"})}
	s.write("sample_data/library.books.csv", "id,title,copies\n1,Emma,3\n2,Ulysses,1\n")
	s.Expect(s.rows("titles.v2")).To(Equal([]string{"title,covers", "Emma,6"}))
}

func TestAWarehousesSQLGivesItsOwnValuesInASample(t *testing.T) {
	s := newShop(t)
	s.write("seeds/a.csv", "id,status,paid,day,note\n1,paid,no,2026-01-31,\n")
	for _, c := range []struct{ dialect, sql, row string }{
		{"bigquery", "select status = \"paid\" as a, `id`, 'it\\'s' as b, safe_cast(status as int64) as c, safe_divide(1, id - 1) as d", "true,1,it's,,"},
		{"bigquery", "select date_trunc(day, MONTH) as a, date_diff(date(2026, 3, 1), day, DAY) as b, date_add(day, interval 1 month) as c", "2026-01-01,29,2026-02-28"},
		{"bigquery", `select concat("x", note) as a, regexp_replace("a1b2", r"\d", "") as b, cast("1.23456" as numeric) as c`, ",ab,1.234560000"},
		{"bigquery", "select * except (status, paid, day, note), {{ dbt_utils.star(ref('a'), except=['id', 'status', 'day', 'note'], prefix='p_') }}", "1,no"},
		{"snowflake", "select iff(id = 1, nvl(note, 'n'), 'x') as a, dateadd(month, id + 1, day)::date as b, datediff(day, day, '2026-02-02'::date) as c, 2.6::number as d", "n,2026-03-31,2,3"},
		{"postgres", `select 16777217::float::int as a, 0.12345::numeric = 0.12345 as b, concat('x', note) as c, '{"k": 1}'::json->>'k' as "D"`, "16777217,true,x,1"},
		{"duckdb", "select id /* {{ source('shop', 'gone') }} */ -- ;\n", "1"},
		{"mysql", "select id = 2 || id = 1 as a, note <=> null as b", "true,true"},
	} {
		s.write("datapipelines.yml", "dialect: "+c.dialect)
		s.write("models/m.sql", c.sql+" from {{ ref('a') }}; -- the end")
		s.Expect(s.rows("m")).To(HaveExactElements(Not(BeEmpty()), c.row), c.sql)
	}
}

func TestACycleIsNamedInAWarningAndInASamplesFailure(t *testing.T) {
	s := newShop(t)
	s.write("models/a.sql", "select * from {{ ref('b') }}")
	s.write("models/b.sql", "select * from {{ ref('a') }}")
	s.Expect(s.State()).To(HaveField("Warnings", ConsistOf(HaveField("Message", ContainSubstring("cycle")))))
	s.Expect(s.rows("a")).Error().To(MatchError(ContainSubstring("it reads a, which is made from it")))
}
