package embedded

import (
	"bufio"
	"io"
	"os"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// Spool reads rows to their end, and gives them back from a temporary file. A file has one writer, who
// keeps readers out, so a write takes its turn only when it has every row. They may come from that file.
func Spool(rows datatype.Rows) (source.Rows, error) {
	file, err := os.CreateTemp("", "dp-spool-")
	if err != nil {
		return nil, fault.WriteFailed.Errorf("making room for the rows: %w", err)
	}
	_ = os.Remove(file.Name()) // It lasts while it is open, and no crash leaves it behind.
	s := &spooled{file: file, columns: rows.Columns()}
	if _, err = datatype.Encode(file, rows); err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err == nil {
		s.Decoder, err = datatype.NewDecoder(bufio.NewReader(file))
	}
	if err != nil {
		s.Close()
		return nil, fault.WriteFailed.Default(err)
	}
	return s, nil
}

type spooled struct {
	*datatype.Decoder
	file *os.File
	// columns still have their native types, which a stream does not carry.
	columns []datatype.Column
}

func (s *spooled) Columns() []datatype.Column { return s.columns }

func (s *spooled) Close() { s.file.Close() }
