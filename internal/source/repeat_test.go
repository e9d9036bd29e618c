package source_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
	"github.com/datapipelines-dev/datapipelines/test/servers"
)

var bothPostgreses = []servers.Server{servers.Postgres, servers.PgBouncer}

// oftenEnough runs have a session prepare a query, and the server try a generic plan.
const oftenEnough = 12

func TestARepeatedQueryFollowsItsTableAsThatChanges(t *testing.T) {
	on(t, bothPostgreses, func(f *fixture) {
		f.client("CREATE TABLE t (id int, v int); INSERT INTO t VALUES (1, 825373492)")
		for _, step := range []struct {
			change string
			row    []string
		}{
			{"SELECT", []string{"1", "825373492"}},
			{"ALTER TABLE t ALTER v TYPE text", []string{"1", "825373492"}},
			{"ALTER TABLE t ALTER v TYPE numeric(12,2) USING v::numeric", []string{"1", "825373492.00"}},
			{"ALTER TABLE t ALTER v TYPE numeric(13,3)", []string{"1", "825373492.000"}},
			{"ALTER TABLE t ADD more bool DEFAULT true", []string{"1", "825373492.000", "true"}},
		} {
			f.client(step.change)
			for range oftenEnough {
				f.Expect(f.query("SELECT * FROM t WHERE $1 IS NULL OR id = $1", value(datatype.String, "1"))).To(row(step.row...), step.change)
			}
		}
	})
}

func TestARepeatedQueryIsAsConfinedAsTheFirst(t *testing.T) {
	on(t, bothPostgreses, func(f *fixture) {
		f.client(`CREATE TABLE t (v int); CREATE SEQUENCE s;
			DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET bytea_output = escape', current_database()); END $$`)
		const sql = `SELECT 'a'::bytea::text, set_config('bytea_output', 'escape', false), pg_advisory_lock(7)::text,
			CASE $1 WHEN 1 THEN nextval('s') WHEN 2 THEN length(pg_sleep(600)::text) END`
		run := func(what string, timeout time.Duration) ([][]string, error) {
			a, err := f.read(f.t.Context(), source.Statement{SQL: sql, Args: []datatype.Value{value(datatype.Integer, what)}, Timeout: timeout})
			return a.rows, err
		}
		works := func() {
			for range oftenEnough {
				f.Expect(run("0", 0)).To(row(`\x61`, "escape", "", null))
			}
			f.Expect(f.client("SELECT pg_try_advisory_xact_lock(7)::int")).To(lines("1"))
		}
		works()
		f.Expect(f.exec("INSERT INTO t VALUES (1)")).To(BeEquivalentTo(1))
		works()
		f.Expect(errorOf(run("1", 0))).To(failure(fault.QueryFailed, "read-only"))
		works()
		f.Expect(errorOf(run("2", 100*time.Millisecond))).To(failure(fault.QueryTimeout))
		works()
		f.Expect(f.client("SHOW bytea_output")).To(lines("escape"), "another client has not got our setting")
	})
}

func TestOnlyASessionOfOurOwnKeepsAHotQueryPreparedAndNotForLong(t *testing.T) {
	const kept = "SELECT count(*) FROM pg_prepared_statements WHERE statement LIKE 'SELECT count%'"
	on(t, []servers.Server{servers.Postgres}, func(f *fixture) {
		f.Eventually(f.query).WithArguments(kept).WithTimeout(time.Minute).WithPolling(time.Millisecond).Should(row("1"))
		f.Eventually(f.query).WithArguments(kept).WithTimeout(time.Minute).WithPolling(time.Millisecond).Should(row("0"))
	})
	on(t, []servers.Server{servers.PgBouncer}, func(f *fixture) {
		for range oftenEnough {
			f.Expect(f.query(kept)).To(row("0"))
		}
	})
}

func TestAHotQueryOutlastsTheLossOfItsPreparedStatement(t *testing.T) {
	on(t, []servers.Server{servers.Postgres}, func(f *fixture) {
		f.client("CREATE FUNCTION forget(now bool) RETURNS bool LANGUAGE plpgsql AS $$ BEGIN IF now THEN DEALLOCATE ALL; END IF; RETURN now; END $$")
		for _, now := range []string{"true", "false"} {
			for range oftenEnough {
				f.Expect(f.query("SELECT forget($1)", value(datatype.Boolean, "false"))).To(row("false"))
			}
			f.Expect(f.query("SELECT forget($1)", value(datatype.Boolean, now))).To(row(now))
		}
	})
}
