package mysql

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	proto "github.com/go-mysql-org/go-mysql/mysql"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// loadPacket is below any max_allowed_packet in use.
const loadPacket = 64 << 10

// load sends rows through LOAD DATA LOCAL. Whichever file the server asks for, it gets the rows.
func (s *session) load(t *target, rows datatype.Rows) (count int64, err error) {
	// The first warning fails the write, but the server goes on to the last row.
	if err := s.keepWarnings(fewWarnings); err != nil {
		return 0, err
	}
	if err := s.command(proto.COM_QUERY, []byte(loadStatement(t))); err != nil {
		return 0, err
	}
	if _, err := s.receiveAnswer(); !errors.Is(err, errFileRequested) {
		return 0, cmp.Or(err, errMalformed)
	}
	columns := rows.Columns()
	count, err = source.Encode(rows, loadPacket, s.send, func(dst []byte, vectors []datatype.Vector, row int) ([]byte, error) {
		return appendLine(dst, columns, vectors, row), nil
	})
	if err == nil {
		err = s.send(nil)
	}
	if err != nil {
		return 0, err
	}
	return count, s.stored(count)
}

// loadStatement passes through variables what cannot be given as UTF-8 text: bytes and bits.
func loadStatement(t *target) string {
	fields := make([]string, len(t.columns))
	var assignments []string
	for i, column := range t.columns {
		fields[i] = fmt.Sprintf("@v%d", i)
		switch {
		case t.slots[i].Layout == datatype.Blob:
			assignments = append(assignments, fmt.Sprintf("%s = UNHEX(%s)", column, fields[i]))
		case isBit(t.slots[i]):
			assignments = append(assignments, fmt.Sprintf("%s = CAST(CAST(%s AS DECIMAL(20)) AS UNSIGNED)", column, fields[i]))
		default:
			fields[i] = column
		}
	}
	sql := fmt.Sprintf("LOAD DATA LOCAL INFILE 'rows' INTO TABLE %s CHARACTER SET utf8mb4 (%s)", t.name, strings.Join(fields, ", "))
	if len(assignments) > 0 {
		sql += " SET " + strings.Join(assignments, ", ")
	}
	return sql
}

func appendLine(dst []byte, columns []datatype.Column, vectors []datatype.Vector, row int) []byte {
	for i := range columns {
		switch v := &vectors[i]; {
		case v.Null[row]:
			dst = append(dst, `\N`...)
		case columns[i].Layout == datatype.Text:
			dst = source.AppendEscaped(dst, v.At(row))
		case columns[i].Layout == datatype.Blob:
			dst = hex.AppendEncode(dst, v.At(row))
		default:
			dst = appendText(dst, &columns[i], v, row)
		}
		dst = append(dst, '\t')
	}
	dst[len(dst)-1] = '\n'
	return dst
}

// untilNull are rows that end once, before the first batch with a NULL in a required column, and then
// go on. Where a table has a trigger, MySQL's LOAD DATA stores a zero for such a NULL without a warning.
// INSERT refuses it, or lets a trigger fill it in.
type untilNull struct {
	datatype.Rows
	required []int
	held     *datatype.Batch
}

func (u *untilNull) Read(batch *datatype.Batch) error {
	if u.held != nil {
		*batch, u.held, u.required = *u.held, nil, nil
		return nil
	}
	err := u.Rows.Read(batch)
	if err == nil && slices.ContainsFunc(u.required, func(place int) bool { return slices.Contains(batch.Vectors[place].Null, true) }) {
		u.held, *batch = new(*batch), datatype.Batch{}
		return io.EOF
	}
	return err
}
