package cases_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/test/servers"
)

// load runs nodes, given as YAML, with these settings for scratch and PostgreSQL as pg.
func load(t *testing.T, config, nodes string) ([]byte, error) {
	t.Helper()
	manifest := fmt.Appendf(nil, `{apiVersion: datapipelines.dev/v1alpha1, kind: Pipeline, metadata: {name: cases.load},
		spec: {settings: {tempdb: {config: %s}}, nodes: [%s]}}`, config, nodes)
	return dp(t, manifest, []string{"run", "cases/load", "-f", "-", "-o", "csv", "--quiet", "--datasource", "pg=" + servers.Setting(t, "POSTGRES")})
}

// staging puts 40 MB into a table of that name, with a decimal that grows after the first rows are stored.
func staging(table string) string {
	return fmt.Sprintf(`{id: %s, type: DQL, source: pg, output: {target: tempdb, table: %[1]s}, sql: "SELECT n, nullif(n %% 3, 0) AS third,
		repeat(md5(n::text), 25) AS long, CASE n WHEN 40000 THEN 0.001 ELSE 1 END AS amount FROM generate_series(1, 50000) n"},`, table)
}

func TestLoadsThatRunAtOnceAndSpillKeepEveryValueInOrder(t *testing.T) {
	g := NewWithT(t)
	printed, err := load(t, "{maxMemoryMb: 96, threads: 2}", staging("a")+staging("b")+staging("c")+`
		{id: compare, type: DQL, source: tempdb, dependsOn: [a, b, c], sql: "SELECT count(*) AS right, sum(amount) AS total
			FROM (SELECT rowid AS place, * FROM a UNION ALL SELECT rowid, * FROM b UNION ALL SELECT rowid, * FROM c)
			WHERE n = place + 1 AND third IS NOT DISTINCT FROM nullif(n % 3, 0) AND long = repeat(md5(n::text), 25)"}`)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(string(printed)).To(ContainSubstring("150000,149997.003"))
}

func TestALoadThatOutgrowsScratchFails(t *testing.T) {
	_, err := load(t, "{maxMemoryMb: 32, maxSpillMb: 1}", staging("a"))
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("memory_limit_exceeded")))
}

func TestAPipelineCannotCallTheFunctionThatFeedsScratch(t *testing.T) {
	for _, argument := range []string{"1", "NULL"} {
		_, err := load(t, "{}", `{id: a, type: DQL, source: tempdb, sql: "FROM dp_feed(`+argument+`)"}`)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring("not for use")))
	}
}
