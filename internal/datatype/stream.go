package datatype

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// A stream is a series of frames, each a 32-bit length and that many bytes: the columns as JSON,
// one frame for each batch, and an empty frame, without which the stream was cut short.
const frameHeader = 4

// Encode writes rows to w as a stream, and returns how many there were.
func Encode(w io.Writer, rows Rows) (count int64, err error) {
	columns := rows.Columns()
	described, err := json.Marshal(columns)
	if err != nil {
		return 0, err
	}
	frame := append(make([]byte, frameHeader), described...)
	send := func() error {
		binary.LittleEndian.PutUint32(frame, uint32(len(frame)-frameHeader))
		_, err := w.Write(frame)
		frame = frame[:frameHeader]
		return err
	}
	if err := send(); err != nil {
		return 0, err
	}
	err = Each(rows, func(batch *Batch) error {
		count += int64(batch.Len)
		frame = AppendBatch(frame, columns, batch)
		return send()
	})
	if err != nil {
		return count, err
	}
	return count, send()
}

// Decoder reads the rows of a stream that Encode wrote.
type Decoder struct {
	r       io.Reader
	columns []Column
	frame   bytes.Buffer
	ended   bool
}

// NewDecoder reads a stream as far as its columns.
func NewDecoder(r io.Reader) (*Decoder, error) {
	d := &Decoder{r: r}
	if err := d.nextFrame(); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(d.frame.Bytes(), &d.columns); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrCorrupt, err)
	}
	return d, nil
}

// Columns implements Rows.
func (d *Decoder) Columns() []Column { return d.columns }

// Read implements Rows.
func (d *Decoder) Read(batch *Batch) error {
	if !d.ended {
		if err := d.nextFrame(); err != nil {
			return err
		}
		d.ended = d.frame.Len() == 0
	}
	if d.ended {
		return io.EOF
	}
	return DecodeBatch(d.frame.Bytes(), d.columns, batch)
}

// nextFrame grows its buffer as bytes arrive, so a false length costs no memory.
func (d *Decoder) nextFrame() error {
	var header [frameHeader]byte
	_, err := io.ReadFull(d.r, header[:])
	if err == nil {
		d.frame.Reset()
		_, err = io.CopyN(&d.frame, d.r, int64(binary.LittleEndian.Uint32(header[:])))
	}
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
