package source

import (
	"errors"
	"io"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
)

// ticking gives a row each second: the numbers from 1 to 4, and then its end.
type ticking struct {
	last int32
	end  error
}

func (*ticking) Columns() []datatype.Column {
	return []datatype.Column{{Name: "n", Layout: datatype.Int32}}
}

func (r *ticking) Read(batch *datatype.Batch) error {
	time.Sleep(time.Second)
	if batch.Reset(1); r.last == 4 {
		return r.end
	}
	r.last++
	batch.Len, batch.Vectors[0] = 1, datatype.Vector{Null: []bool{false}, Ints: []int64{int64(r.last)}}
	return nil
}

func TestRowsKeepTheirOrderAndTheirEndHoweverLongAStatementWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, broken := NewWithT(t), errors.New("the query broke")
		for seconds := range int32(7) {
			for _, end := range []error{io.EOF, broken} {
				query := &ticking{end: end}
				rows, err := spoolDuring(func() error { time.Sleep(time.Duration(seconds) * time.Second); return nil }, query, roomForColumn)
				g.Expect(err).NotTo(HaveOccurred())
				g.Expect(query.last).To(Equal(min(seconds, 4)), "the rows that were spooled")

				var numbers []int64
				err = datatype.Each(rows, func(batch *datatype.Batch) error {
					numbers = append(numbers, batch.Vectors[0].Ints...)
					return nil
				})
				if errors.Is(end, broken) {
					g.Expect(err).To(MatchError(broken))
				} else {
					g.Expect(numbers, err).To(HaveExactElements(int64(1), int64(2), int64(3), int64(4)))
				}
			}
		}
	})
}

func TestRowsThatFindNoRoomFailTheWriteAndStillLetTheQueryEnd(t *testing.T) {
	folder := t.TempDir()
	for cause, temporary := range map[string]string{"run it again": folder, "making room for the rows": filepath.Join(folder, "missing")} {
		t.Setenv("TMPDIR", temporary)
		synctest.Test(t, func(t *testing.T) {
			g, query := NewWithT(t), &ticking{end: io.EOF}
			rows, err := spoolDuring(func() error { time.Sleep(time.Minute); return nil }, query, room{10, roomForColumn.full})
			g.Expect(query.last, err).To(BeEquivalentTo(4))
			g.Expect(rows.Read(new(datatype.Batch))).To(MatchError(ContainSubstring(cause)))
		})
	}
}

func TestRowsForAFileAreReadNoFurtherThanThereIsRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, query := NewWithT(t), &ticking{end: io.EOF}
		g.Expect(spool(query, room{10, roomForFile.full})).Error().To(MatchError(ContainSubstring("write them in parts")))
		g.Expect(query.last).To(BeEquivalentTo(2))
	})
}
