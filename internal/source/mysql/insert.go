package mysql

import (
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"

	proto "github.com/go-mysql-org/go-mysql/mysql"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
)

// An INSERT takes as many rows as stay within these.
const (
	insertRows  = 512
	insertBytes = 1 << 20
)

// inserter writes rows where local_infile is off, as it is by default in MySQL.
type inserter struct {
	session *session
	target  *target
	columns []datatype.Column
	// maxPacket is the most that the server takes at once. It hangs up on more.
	maxPacket int
	// statements are by their number of rows, which is a power of two so that there are few.
	statements map[int]prepared
	parameters parameters
	text       []byte
}

func (s *session) insert(t *target, rows datatype.Rows) (count int64, err error) {
	limit, err := s.ask("SELECT @@max_allowed_packet")
	if err != nil {
		return 0, err
	}
	in := &inserter{session: s, target: t, columns: rows.Columns(), statements: map[int]prepared{}}
	if in.maxPacket, err = strconv.Atoi(limit[0][0]); err != nil {
		return 0, err
	}
	err = datatype.Each(rows, func(batch *datatype.Batch) error {
		count += int64(batch.Len)
		most := min(insertRows, math.MaxUint16/len(in.columns), max(1, batch.Len*insertBytes/2/batch.Size()))
		for start := 0; start < batch.Len; {
			taken, err := in.send(batch, start, min(most, batch.Len-start))
			if err != nil {
				return err
			}
			start += taken
		}
		return nil
	})
	return count, err
}

// send inserts up to most rows from start, and returns how many.
func (in *inserter) send(batch *datatype.Batch, start, most int) (rows int, err error) {
	rows = 1 << (bits.Len(uint(most)) - 1)
	size := in.bind(batch, start, rows)
	for ; rows > 1 && size > min(insertBytes, in.maxPacket); size = in.bind(batch, start, rows) {
		rows /= 2
	}
	if size > in.maxPacket {
		return 0, fmt.Errorf("a row of %d bytes is larger than the server's max_allowed_packet, %d: raise that", size, in.maxPacket)
	}
	statement, found := in.statements[rows]
	if !found {
		if statement, err = in.session.prepare(insertStatement(in.target, rows)); err != nil {
			return 0, err
		}
		in.statements[rows] = statement
	}
	if err := in.session.execute(statement, &in.parameters); err != nil {
		return 0, err
	}
	return rows, in.session.stored(int64(rows))
}

func insertStatement(t *target, rows int) string {
	places := make([]string, len(t.slots))
	for i, slot := range t.slots {
		// Given a bare parameter that the column's character set cannot hold, MySQL names no column.
		if places[i] = "?"; slot.Layout == datatype.Text {
			places[i] = "CONVERT(? USING utf8mb4)"
		}
	}
	row := "(" + strings.Join(places, ",") + ")"
	return fmt.Sprintf("INSERT INTO %s (%s) VALUES %s", t.name, strings.Join(t.columns, ", "), row+strings.Repeat(","+row, rows-1))
}

// bind makes parameters of rows, and returns the size of their packet.
func (in *inserter) bind(batch *datatype.Batch, start, rows int) int {
	p := &in.parameters
	p.reset()
	for row := start; row < start+rows; row++ {
		for i := range in.columns {
			switch v, layout := &batch.Vectors[i], in.columns[i].Layout; {
			case v.Null[row]:
				p.addNull(proto.MYSQL_TYPE_NULL)
			case layout == datatype.Int64:
				p.addInt(uint64(v.Ints[row]), 0)
			case layout == datatype.Int128:
				p.addInt(v.Wides[row].Lo, proto.PARAM_UNSIGNED)
			case layout.Storage() == datatype.InFloats:
				p.addFloat(v.Floats[row])
			case layout == datatype.Blob:
				p.addBytes(proto.MYSQL_TYPE_BLOB, v.At(row))
			default:
				in.text = appendText(in.text[:0], &in.columns[i], v, row)
				p.addBytes(proto.MYSQL_TYPE_VAR_STRING, in.text)
			}
		}
	}
	const header = 16
	return header + len(p.nulls) + len(p.kinds) + len(p.values)
}
