package source_test

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// since reports whether the fixture's PostgreSQL is that major version or a later one.
func (f *fixture) since(major int) bool {
	f.t.Helper()
	return f.client("SELECT current_setting('server_version_num')::int / 10000 >= " + strconv.Itoa(major))[0] == "t"
}

func TestAnUnsignedPostgresTypeTakesNoValueThatWouldWrapAround(t *testing.T) {
	cases := []conversion{
		{"'-1'", "xid8", ""}, {"18446744073709551616", "xid8", ""}, {"18446744073709551615", "xid8", "18446744073709551615"}, {"'010'", "xid8", "10"},
		{"'{1,-1}'", "oid[]", ""}, {"'[-1:0]={1,2}'", "oid[]", "[-1:0]={1,2}"}, {"'1 -1'", "oidvector", ""}, {"'(-1,1)'", "tid", ""},
	}
	for _, declared := range []string{"oid", "xid", "cid"} {
		for value, stored := range map[string]string{
			"-1": "", "'-1'": "", "4294967296": "", "1.5": "", "'abc'": "", "0": "0", "4294967295": "4294967295", "'010'": "10",
		} {
			cases = append(cases, conversion{value, declared, stored})
		}
	}
	on(t, onlyPostgres, func(f *fixture) {
		for i, c := range cases {
			table := fmt.Sprintf("t%d", i)
			f.Expect(f.exec("CREATE TABLE " + table + " (v " + c.declared + ", only_text point)")).To(BeZero())
			for _, beside := range []string{"", ", NULL AS only_text"} {
				if _, err := f.replace(table, "SELECT "+c.value+" AS v"+beside); c.stored == "" {
					f.Expect(err).To(failure(fault.ValueInexact, `"v"`), "%+v", c)
				} else {
					f.Expect(err).NotTo(HaveOccurred(), "%+v", c)
					f.Expect(f.query("SELECT v FROM "+table)).To(row(c.stored), "%+v", c)
				}
			}
		}
	})
}

func TestAHighByteGoesIntoACharOnlyWhereTheServerReadsItsEscape(t *testing.T) {
	on(t, bothPostgreses, func(f *fixture) {
		f.client(`CREATE TABLE t (c "char")`)
		for _, text := range []string{"ab", "é", `\400`, `\30`, `\3030`, `\101`} {
			f.Expect(errorOf(f.replace("t", "SELECT '"+text+"' AS c"))).To(failure(fault.ValueInexact, `"c"`), text)
		}
		if _, err := f.replace("t", `SELECT '\303' AS c`); f.since(15) {
			f.Expect(err).NotTo(HaveOccurred())
			f.Expect(f.query("TABLE t")).To(row(`\303`))
		} else {
			f.Expect(err).To(failure(fault.ValueInexact, `"c"`))
		}
	})
}

const skipsNegatives = `CREATE FUNCTION skip() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN CASE WHEN NEW.v >= 0 THEN NEW END; END';`

func TestRowsThatATriggerSkipsAreNoStraysFromAWindow(t *testing.T) {
	for name, setup := range map[string]string{
		"table":     "CREATE TABLE t (id int, v int); CREATE TRIGGER skip BEFORE INSERT ON t",
		"partition": "CREATE TABLE t (id int, v int) PARTITION BY LIST (id); CREATE TABLE part PARTITION OF t DEFAULT; CREATE TRIGGER skip BEFORE INSERT ON part",
	} {
		t.Run(name, func(t *testing.T) {
			on(t, onlyPostgres, func(f *fixture) {
				f.client(skipsNegatives + setup + " FOR EACH ROW EXECUTE FUNCTION skip()")
				const three = "SELECT * FROM (VALUES (1, 1), (2, 2), (3, -3)) r (id, v)"
				window := source.Table{Name: "t", Mode: v1alpha1.WriteReplace, Window: source.Statement{SQL: "id < 9"}}
				f.Expect(f.replace("t", three)).To(BeEquivalentTo(2))
				f.Expect(f.write(window, three)).To(BeEquivalentTo(2))
				f.Expect(errorOf(f.write(window, three+" UNION SELECT 9, 9"))).To(failure(fault.RowsInvalid, "1 of the 3"))
				f.Expect(f.write(source.Table{Name: "t"}, three)).To(BeEquivalentTo(2))
				f.Expect(f.client("TABLE t ORDER BY id")).To(lines("1|1", "1|1", "2|2", "2|2"))
			})
		})
	}
}

func TestRowsThatATriggerSendsToAnHeirCanOnlyBeAppended(t *testing.T) {
	on(t, onlyPostgres, func(f *fixture) {
		f.client(`CREATE TABLE t (id int); CREATE TABLE heir () INHERITS (t);
			CREATE FUNCTION route() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO heir VALUES (NEW.id); RETURN NULL; END';
			CREATE TRIGGER route BEFORE INSERT ON t FOR EACH ROW WHEN (NEW.id > 1) EXECUTE FUNCTION route()`)
		const two = "SELECT 1 AS id UNION SELECT 2"
		for _, table := range []source.Table{
			{Name: "t", Mode: v1alpha1.WriteReplace},
			{Name: "t", Mode: v1alpha1.WriteReplace, Window: source.Statement{SQL: "id < 9"}},
			{Name: "t", Mode: v1alpha1.WriteMerge, Keys: []string{"id"}},
		} {
			f.Expect(f.write(table, "SELECT 1 AS id")).To(BeEquivalentTo(1), "%+v", table)
			f.Expect(errorOf(f.write(table, two))).To(failure(fault.RowsInvalid, "inherit"), "%+v", table)
			f.Expect(f.client("TABLE t")).To(lines("1"), "%+v", table)
		}
		blind := f.granted("INSERT, DELETE ON t, heir")
		replace := source.Table{Name: "t", Mode: v1alpha1.WriteReplace}
		f.Expect(blind.write(replace, "SELECT 1 AS id")).To(BeEquivalentTo(1))
		f.Expect(errorOf(blind.write(replace, two))).To(failure(fault.RowsInvalid, "inherit"))
		f.Expect(f.write(source.Table{Name: "t"}, two)).To(BeEquivalentTo(2))
		f.Expect(f.client("TABLE heir")).To(lines("2"))
	})
}

// granted opens the database as a new user with only these privileges.
func (f *fixture) granted(privileges string) *fixture {
	address := f.Address(f.t)
	user := address.Path[1:]
	f.client("CREATE USER " + user + " PASSWORD 'sample'; GRANT " + privileges + " TO " + user)
	f.t.Cleanup(func() { f.client("DROP OWNED BY " + user + "; DROP USER " + user) })
	address.User = url.UserPassword(user, "sample")
	return f.with(source.Config{URL: address.String()})
}

func TestAMergeIsRefusedWhereAPolicyCouldDropItsUpdates(t *testing.T) {
	on(t, onlyPostgres, func(f *fixture) {
		f.client(`CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 1); ALTER TABLE t ENABLE ROW LEVEL SECURITY;
			CREATE POLICY reads ON t FOR SELECT USING (true)`)
		merge := source.Table{Name: "t", Mode: v1alpha1.WriteMerge, Keys: []string{"id"}}
		const changed = "SELECT 1 AS id, 2 AS v"
		f.Expect(errorOf(f.granted("ALL ON t").write(merge, changed))).To(failure(fault.WriteFailed, "row-level security"))
		f.Expect(f.write(merge, changed)).To(BeEquivalentTo(1), "no policy binds the owner")
		f.Expect(f.client("TABLE t")).To(lines("1|2"))
	})
}

func TestARefusedCommitLeavesNoLockInItsSession(t *testing.T) {
	on(t, onlyPostgres, func(f *fixture) {
		f.client("CREATE TABLE t (v int UNIQUE DEFERRABLE INITIALLY DEFERRED)")
		f.Expect(errorOf(f.exec("INSERT INTO t SELECT 1 FROM pg_advisory_lock(1), generate_series(1, 2)"))).To(failure(fault.QueryFailed, "duplicate"))
		f.Expect(f.client("SELECT pg_try_advisory_xact_lock(1)")).To(lines("t"))
	})
}

func TestACancelThatLosesTheAnswerToANewColumnsCommitWritesNoRow(t *testing.T) {
	on(t, onlyPostgres, func(f *fixture) {
		// The change's commit waits for a lock, and takes no notice of a cancel request.
		f.client(`CREATE TABLE t (id int); INSERT INTO t VALUES (1); CREATE TABLE changes ();
			CREATE FUNCTION note() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO changes DEFAULT VALUES; END';
			CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN LOOP
				BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; EXCEPTION WHEN query_canceled THEN END; END LOOP; END';
			CREATE CONSTRAINT TRIGGER stall AFTER INSERT ON changes INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION stall();
			CREATE EVENT TRIGGER note ON ddl_command_end EXECUTE FUNCTION note()`)
		letGo := f.hold("DO 'BEGIN PERFORM pg_advisory_lock(1); END'")
		rows, err := f.db.Query(f.t.Context(), source.Statement{SQL: "SELECT 2 AS id, 2 AS more"})
		f.Expect(err).NotTo(HaveOccurred())
		defer rows.Close()
		ctx, cancel := context.WithCancelCause(f.t.Context())
		done := background(func() error {
			return errorOf(f.db.Write(ctx, source.Table{Name: "t", Mode: v1alpha1.WriteReplace, OnNewColumn: v1alpha1.NewColumnAdd}, rows))
		})
		f.awaitBlocked(1)
		cause := fault.NodeTimeout.Errorf("too slow")
		cancel(cause)
		f.Eventually(done, patient).Should(Receive(Equal(cause)))
		letGo()
		f.Expect(f.client("SELECT id FROM t")).To(lines("1"))
	})
}

func TestOnlyAnEnforcedCascadeRefusesAReplace(t *testing.T) {
	on(t, onlyPostgres, func(f *fixture) {
		f.client(`CREATE TABLE t (id int PRIMARY KEY) PARTITION BY LIST (id); CREATE TABLE part PARTITION OF t DEFAULT; INSERT INTO t VALUES (1);
			CREATE TABLE child (p int CONSTRAINT up REFERENCES t ON DELETE CASCADE); INSERT INTO child VALUES (1)`)
		for _, table := range []string{"t", "part"} {
			f.Expect(errorOf(f.replace(table, "SELECT 2 AS id"))).To(failure(fault.WriteFailed, "child"), table)
		}
		if f.since(18) {
			f.client("ALTER TABLE child ALTER CONSTRAINT up NOT ENFORCED")
			f.Expect(f.replace("t", "SELECT 2 AS id")).To(BeEquivalentTo(1))
		}
		f.Expect(f.client("TABLE child")).To(lines("1"))
	})
}

// retyped are rows as another server would have described them.
type retyped struct {
	datatype.Rows
	natives []string
}

func (r retyped) Columns() []datatype.Column {
	columns := slices.Clone(r.Rows.Columns())
	for i, native := range r.natives {
		columns[i].Native = native
	}
	return columns
}

func TestANewTableHoldsTheTypesOfANewerPostgres(t *testing.T) {
	on(t, bothPostgreses, func(f *fixture) {
		rows, err := f.db.Query(f.t.Context(), source.Statement{SQL: "SELECT 45000.0 AS a, 0.00045 AS b, '{45000}' AS c, '{[1,3)}' AS d, 1.5::numeric(2,1) AS e"})
		f.Expect(err).NotTo(HaveOccurred())
		defer rows.Close()
		natives := []string{"postgres:{1700,133121}", "postgres:{1700,131081}", "postgres:{1231,133121}", "postgres:{4451,-1}"}
		f.Expect(f.db.Write(f.t.Context(), source.Table{Name: "t", Create: true}, retyped{rows, natives})).To(BeEquivalentTo(1))

		want := []string{"numeric(2,-3)", "numeric(2,5)", "numeric(2,-3)[]", "int4multirange", "numeric(2,1)"}
		if !f.since(15) {
			copy(want, []string{"numeric", "numeric", "numeric[]"})
		}
		if !f.since(14) {
			want[3] = "text"
		}
		f.Expect(f.client("SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 't'::regclass AND attnum > 0 ORDER BY attnum")).To(Equal(want))
		f.Expect(f.client("SELECT a::int, b, c, d, e FROM t")).To(lines("45000|0.00045|{45000}|{[1,3)}|1.5"))
	})
}

func TestAMergeTakesATableOfAnyName(t *testing.T) {
	on(t, onlyPostgres, func(f *fixture) {
		f.client("CREATE TABLE updated (id int, v int)")
		f.Expect(f.write(source.Table{Name: "updated", Mode: v1alpha1.WriteMerge, Keys: []string{"id"}}, "SELECT 1 AS id, 2 AS v")).To(BeEquivalentTo(1))
	})
}
