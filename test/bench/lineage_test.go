package bench_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/datapipelines-dev/datapipelines/internal/dbt"
	"github.com/datapipelines-dev/datapipelines/internal/explain"
)

// The generated project has this many models in each of its three layers.
const stagingModels, middleModels, martModels = 300, 400, 300

const stagingModel = `with source as (
    select * from {{ source('raw', 'table_%[1]d') }}
),
renamed as (
    select
        id,
        customer_id,
        cast(created_at as date) as day,
        lower(trim(status)) as status,
        amount_cents / 100.0 as amount,
        coalesce(discount_cents, 0) / 100.0 as discount,
        case when country in ('DE', 'FR', 'NL') then 'emea' when country = 'US' then 'amer' else 'other' end as region,
        quantity
    from source
    where not is_deleted and created_at >= date '2020-01-01'
)
select * from renamed
`

const middleModel = `with orders as (
    select * from {{ ref('%[1]s') }}
),
refunds as (
    select customer_id, day, sum(amount) as refunded, count(*) as refunds
    from {{ ref('%[2]s') }}
    where status = 'refunded'
    group by 1, 2
),
joined as (
    select
        orders.id, orders.customer_id, orders.day, orders.status, orders.region, orders.quantity,
        orders.amount - coalesce(refunds.refunded, 0) as amount,
        case when refunds.refunds > 2 then 0 else orders.discount end as discount,
        row_number() over (partition by orders.id order by orders.day desc) as recency
    from orders
    left join refunds on orders.customer_id = refunds.customer_id and orders.day = refunds.day
)
select id, customer_id, day, status, amount, discount, region, quantity from joined where recency = 1
`

const martModel = `with sales as (
    select * from {{ ref('%[1]s') }}
    union all
    select * from {{ ref('%[2]s') }}
),
monthly as (
    select
        region,
        date_trunc('month', day) as month,
        count(distinct customer_id) as customers,
        sum(amount - discount) as revenue,
        sum(case when status = 'returned' then quantity else 0 end) as returned
    from sales
    where customer_id in (select customer_id from {{ ref('%[3]s') }} where amount > 0)
    group by 1, 2
)
select
    monthly.*,
    round(revenue / nullif(customers, 0), 2) as revenue_per_customer,
    revenue - lag(revenue) over (partition by region order by month) as growth
from monthly
`

// parseWithSqlglot prints how long parsing alone takes, once the files are read and the library is loaded.
const parseWithSqlglot = `
import pathlib, sys, time, sqlglot
texts = [file.read_text() for file in pathlib.Path(sys.argv[1]).iterdir()]
sqlglot.parse_one("select 1", dialect="duckdb")
started = time.perf_counter()
for text in texts:
    sqlglot.parse_one(text, dialect="duckdb")
print(f"{time.perf_counter() - started}s", end="")`

// generateProject writes a dbt project with documented columns, and beside it the same models as plain SQL.
func generateProject(b *testing.B) (project, plain string) {
	project, plain = b.TempDir(), b.TempDir()
	write := func(dir, name, text string) { must(b, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)) }
	must(b, os.Mkdir(filepath.Join(project, "models"), 0o700))
	write(project, "dbt_project.yml", "name: generated\n")
	reference := regexp.MustCompile(`\{\{ \w+\((?:'raw', )?'(\w+)'\) \}\}`)
	var names []string
	add := func(layer, sql string) {
		name := fmt.Sprint(layer, "_", len(names))
		names = append(names, name)
		write(project, "models/"+name+".sql", sql)
		write(project, "models/"+name+".yml", "models:\n  - name: "+name+"\n    description: Sales.\n    columns:\n      - {name: region, description: Where it was sold.}\n")
		write(plain, name+".sql", reference.ReplaceAllString(sql, "$1"))
	}
	sources := []byte("sources:\n  - name: raw\n    tables:\n")
	for i := range stagingModels {
		sources = fmt.Appendf(sources, "      - name: table_%d\n", i)
		add("stg", fmt.Sprintf(stagingModel, i))
	}
	write(project, "models/sources.yml", string(sources))
	random := rand.New(rand.NewPCG(1, 1))
	earlier := func() string { return names[random.IntN(min(len(names), stagingModels+middleModels))] }
	for range middleModels {
		add("int", fmt.Sprintf(middleModel, earlier(), earlier()))
	}
	for range martModels {
		add("mart", fmt.Sprintf(martModel, earlier(), earlier(), earlier()))
	}
	return project, plain
}

func BenchmarkLineage(b *testing.B) {
	project, plain := generateProject(b)
	sqlglot := contender{"sqlglot, parsing only", func() time.Duration {
		printed, err := exec.Command(cmp.Or(os.Getenv("SQLGLOT_PYTHON"), "python3"), "-c", parseWithSqlglot, plain).Output()
		must(b, err)
		took, err := time.ParseDuration(string(printed))
		must(b, err)
		return took
	}}
	inProcess := contender{"loaded with lineage", func() time.Duration {
		started := time.Now()
		loaded, err := dbt.Load(project, dbt.Options{})
		must(b, err)
		graph := explain.NewGraph(loaded.Project)
		took := time.Since(started)
		lineage, err := graph.Lineage("mart_999", "growth")
		must(b, err)
		if len(graph.Warnings)+len(lineage.Unknown) > 0 || !strings.Contains(fmt.Sprint(lineage.Sources), "amount_cents") {
			b.Fatal(graph.Warnings, lineage)
		}
		return took
	}}
	whole := contender{"a whole dp lineage", func() time.Duration {
		return timed(b, exec.Command(dp, "lineage", "mart_999", "growth", "--project", project))
	}}
	compare("1,000 dbt models", 1, sqlglot, inProcess, whole)
}
