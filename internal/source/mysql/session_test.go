package mysql

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// late are rows that come once a server that waits for a second has given up.
type late struct {
	datatype.Rows
	waited bool
}

func (l *late) Read(batch *datatype.Batch) error {
	if !l.waited {
		time.Sleep(2 * time.Second)
		l.waited = true
	}
	return l.Rows.Read(batch)
}

func TestAServerThatEndsIdleSessionsWaitsForACall(t *testing.T) {
	on(t, both, func(f *fixture) {
		f.t.Parallel()
		f.Run(f.t, "CREATE TABLE t (v double)")
		const impatient = "wait_timeout = 1 /*M! , idle_transaction_timeout = 1, idle_readonly_transaction_timeout = 1, idle_write_transaction_timeout = 1 */"
		for _, timeout := range []time.Duration{0, patient} {
			// The server has sent this row at once, and is asked about its warning later.
			rows, err := f.withDefaults(impatient).db.Query(f.t.Context(), source.Statement{SQL: "SELECT CONCAT(COUNT(*), 'x') + 1 AS v FROM t", Timeout: timeout})
			f.Expect(err).NotTo(HaveOccurred())
			f.Expect(f.withDefaults(impatient).db.Write(f.t.Context(), source.Table{Name: "t", Timeout: timeout}, &late{Rows: rows})).To(BeEquivalentTo(1))
			rows.Close()
		}
	})
}

func TestAnIdleConnectionDoesNotKeepTheTimeoutOfItsLastCall(t *testing.T) {
	on(t, both, func(f *fixture) {
		rows, err := f.db.Query(f.t.Context(), source.Statement{SQL: "SELECT CONNECTION_ID()", Timeout: patient})
		f.Expect(err).NotTo(HaveOccurred())
		defer rows.Close()
		used, err := datatype.Lines(rows)
		f.Expect(err).NotTo(HaveOccurred())
		idle, err := f.db.pool.Get(f.t.Context(), func(context.Context, *conn) error { return nil })
		f.Expect(err).NotTo(HaveOccurred())
		defer idle.Close()
		f.Expect(idle.ask("SELECT CONNECTION_ID(), @@wait_timeout = @@GLOBAL.wait_timeout")).To(row(used[0][0], "1"))
	})
}

func TestAPlanIsReadWhateverFormTheServerPrefers(t *testing.T) {
	on(t, both, func(f *fixture) {
		f.Run(f.t, "CREATE TABLE t (v int)")
		trees := f.withDefaults("/*!80032 explain_format = TREE, */ sql_notes = 0")
		f.Expect(trees.db.Explain(f.t.Context(), source.Statement{SQL: "SELECT v FROM t"})).To(HaveLen(1))
	})
}

func TestMariaDBIsKnownUnderAnotherVersion(t *testing.T) {
	f, _ := startMariaDB(t, unusedAddress(t), "--version=8.0.40")
	f.Expect(errorOf(f.db.Exec(t.Context(), source.Statement{SQL: "DO 1", Timeout: patient}))).To(Succeed())
}
