package scratch

import (
	"errors"
	"io"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// numbers gives a batch of one row for each text, and then its end.
type numbers struct {
	texts []string
	end   error
}

func (*numbers) Columns() []datatype.Column {
	return []datatype.Column{{Name: "A number", Layout: datatype.Numeric}}
}

func (n *numbers) Read(batch *datatype.Batch) error {
	if len(n.texts) == 0 {
		return n.end
	}
	batch.Reset(1)
	batch.Vectors[0].AppendBytes([]byte(n.texts[0]))
	batch.Len, n.texts = 1, n.texts[1:]
	return nil
}

func ones(count int, then ...string) (texts []string) {
	for range count {
		texts = append(texts, "1")
	}
	return append(texts, then...)
}

func textOf(t *testing.T, db *DB, sql string) string {
	t.Helper()
	g := NewWithT(t)
	rows, err := db.Query(t.Context(), source.Statement{SQL: sql})
	g.Expect(err).NotTo(HaveOccurred())
	defer rows.Close()
	var batch datatype.Batch
	g.Expect(rows.Read(&batch)).To(Succeed())
	return string(batch.Vectors[0].At(0))
}

func TestATableIsMadeWholeOrNotAtAllWhateverItsNumberOfFlushes(t *testing.T) {
	g, broken := NewWithT(t), errors.New("the source broke off")
	db, err := Open(t.TempDir(), Limits{MemoryMb: 64, SpillMb: 1})
	g.Expect(err).NotTo(HaveOccurred())
	defer db.Close()
	for summary, texts := range map[string][]string{
		"0":         nil,
		"1 0.25":    {"0.25"},
		"3 2.125":   ones(2, "0.125"),
		"64 64":     ones(flushBatches),
		"130 129.5": ones(2*flushBatches+1, "0.5"),
	} {
		g.Expect(db.Write(t.Context(), source.Table{Name: "t"}, &numbers{texts, broken})).Error().To(MatchError(broken))
		g.Expect(textOf(t, db, "SELECT count(*)::text FROM duckdb_tables()")).To(Equal("0"), summary)

		g.Expect(db.Write(t.Context(), source.Table{Name: "t"}, &numbers{texts, io.EOF})).To(BeEquivalentTo(len(texts)))
		g.Expect(textOf(t, db, `SELECT concat_ws(' ', count(*), sum("A number")) FROM t`)).To(Equal(summary))
		g.Expect(db.Exec(t.Context(), source.Statement{SQL: "DROP TABLE t"})).Error().NotTo(HaveOccurred())
	}
}
