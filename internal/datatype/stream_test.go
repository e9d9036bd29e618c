package datatype_test

import (
	"bytes"
	"encoding/hex"
	"io"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
)

// oneBatch is a stream of the batch that it holds.
type oneBatch struct {
	columns []datatype.Column
	batch   *datatype.Batch
}

func (o *oneBatch) Columns() []datatype.Column { return o.columns }

func (o *oneBatch) Read(batch *datatype.Batch) error {
	if o.batch == nil {
		return io.EOF
	}
	*batch, o.batch = *o.batch, nil
	return nil
}

func drawBatch(t *rapid.T) ([]datatype.Column, *datatype.Batch) {
	layouts := rapid.SliceOfN(rapid.Uint8Range(0, uint8(datatype.UTCMicros)), 1, 6).Draw(t, "layouts")
	columns, batch := make([]datatype.Column, len(layouts)), new(datatype.Batch)
	batch.Reset(len(layouts))
	batch.Len = rapid.IntRange(1, 20).Draw(t, "rows")
	for i := range columns {
		columns[i].Layout = datatype.Layout(layouts[i])
		for v, storage := &batch.Vectors[i], columns[i].Layout.Storage(); len(v.Null) < batch.Len; {
			switch {
			case storage == datatype.Nowhere || rapid.Bool().Draw(t, "null"):
				v.AppendNull(columns[i].Layout)
			case storage == datatype.InInts:
				v.AppendInt(rapid.Int64().Draw(t, "int"))
			case storage == datatype.InWides:
				v.AppendWide(rapid.Make[datatype.Wide]().Draw(t, "wide"))
			case storage == datatype.InFloats:
				v.AppendFloat(rapid.Float64().Draw(t, "float"))
			default:
				v.AppendBytes(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"))
			}
		}
	}
	return columns, batch
}

func TestAStreamGivesBackItsRowsAndNeverEndsWellWhenCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := NewWithT(t)
		columns, batch := drawBatch(t)
		var stream bytes.Buffer
		g.Expect(datatype.Encode(&stream, &oneBatch{columns, batch})).To(BeEquivalentTo(batch.Len))

		read := func(data []byte) error {
			decoder, err := datatype.NewDecoder(bytes.NewReader(data))
			if err != nil {
				return err
			}
			g.Expect(decoder.Columns()).To(Equal(columns))
			return datatype.Each(decoder, func(got *datatype.Batch) error {
				g.Expect(got).To(Equal(batch))
				return nil
			})
		}
		g.Expect(read(stream.Bytes())).To(Succeed())
		g.Expect(read(stream.Bytes()[:rapid.IntRange(0, stream.Len()-1).Draw(t, "cut")])).To(MatchError(io.ErrUnexpectedEOF))
	})
}

func TestDamagedBytesDecodeToAnErrorOrToAWholeBatch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		columns, batch := drawBatch(t)
		data := datatype.AppendBatch(nil, columns, batch)
		data[rapid.IntRange(0, len(data)-1).Draw(t, "at")] = rapid.Byte().Draw(t, "byte")
		if datatype.DecodeBatch(data, columns, batch) == nil {
			NewWithT(t).Expect(batch.Vectors).To(HaveEach(HaveField("Null", HaveLen(batch.Len))))
		}
	})
}

// The record holds results in this form, so it and the layouts' numbers never change.
func TestTheStoredFormOfRowsIsFixed(t *testing.T) {
	g := NewWithT(t)
	g.Expect([]datatype.Layout{
		datatype.Nothing, datatype.Bool, datatype.Int32, datatype.Int64, datatype.Int128, datatype.Float32, datatype.Float64,
		datatype.Decimal64, datatype.Decimal128, datatype.Numeric, datatype.BigNum, datatype.Text, datatype.Blob,
		datatype.Days, datatype.Clock, datatype.LocalMicros, datatype.UTCMicros,
	}).To(Equal([]datatype.Layout{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}))

	columns := []datatype.Column{datatype.DecimalColumn("a", 5, 2), datatype.DecimalColumn("b", 20, 0), {Layout: datatype.Float64}, {Layout: datatype.Text}}
	stored, _ := hex.DecodeString("02" + "02ab02" + "020101" + "01000000000000f83f" + "0004686900")
	var batch datatype.Batch
	g.Expect(datatype.DecodeBatch(stored, columns, &batch)).To(Succeed())
	spelled := func(column, row int) string {
		return string(columns[column].AppendText(nil, &batch.Vectors[column], row))
	}
	g.Expect([]string{spelled(0, 0), spelled(1, 0), spelled(2, 1), spelled(3, 0), spelled(3, 1)}).To(Equal([]string{"-1.50", "-1", "1.5", "hi", ""}))
	g.Expect(datatype.AppendBatch(nil, columns, &batch)).To(Equal(stored))
}

func TestTextThatIsValidOnlyWhenJoinedIsRefused(t *testing.T) {
	batch := datatype.Batch{Len: 2, Vectors: make([]datatype.Vector, 1)}
	batch.Vectors[0].AppendBytes([]byte("é")[:1])
	batch.Vectors[0].AppendBytes([]byte("é")[1:])
	NewWithT(t).Expect(datatype.CheckText([]datatype.Column{{Name: "note", Layout: datatype.Text}}, &batch)).To(MatchError(ContainSubstring(`"note"`)))
}
