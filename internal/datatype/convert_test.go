package datatype_test

import (
	"io"
	"math"
	"math/big"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// oneValue is rows of a NULL and then a value.
type oneValue struct {
	layout datatype.Layout
	value  any
}

func (o *oneValue) Columns() []datatype.Column {
	return []datatype.Column{{Name: "amount", Layout: o.layout}}
}

func (o *oneValue) Read(batch *datatype.Batch) error {
	batch.Reset(1)
	v := &batch.Vectors[0]
	v.AppendNull(o.layout)
	switch value := o.value.(type) {
	case int64:
		v.AppendInt(value)
	case float64:
		v.AppendFloat(value)
	case string:
		v.AppendBytes([]byte(value))
	default:
		return io.EOF
	}
	batch.Len, o.value = 2, nil
	return nil
}

// fitted is the value's spelling in a slot of that layout, or "" if it is refused.
func fitted(g Gomega, from datatype.Layout, value any, to datatype.Layout) (text string) {
	rows, err := datatype.Convert(&oneValue{from, value}, []datatype.Slot{{Layout: to}})
	if err == nil {
		err = datatype.Each(rows, func(batch *datatype.Batch) error {
			g.Expect(batch.Vectors[0].Null).To(Equal([]bool{true, false}))
			text = string(rows.Columns()[0].AppendText(nil, &batch.Vectors[0], 1))
			return nil
		})
	}
	if err != nil {
		g.Expect(fault.CodeOf(err)).To(Equal(fault.ValueInexact))
		g.Expect(err).To(MatchError(ContainSubstring(`"amount"`)))
	}
	return text
}

func TestAValueIsConvertedOnlyIfNothingIsLost(t *testing.T) {
	g := NewWithT(t)
	for _, c := range []struct {
		from  datatype.Layout
		value any
		to    datatype.Layout
		want  string
	}{
		{datatype.Float64, float64(1 << 60), datatype.Int64, "1152921504606846976"},
		{datatype.Float64, float64(1 << 63), datatype.Int64, ""},
		{datatype.Float64, float64(1 << 63), datatype.Int128, "9223372036854775808"},
		{datatype.Float64, math.NaN(), datatype.Int64, ""},
		{datatype.Float64, 0.1, datatype.Float32, "0.1"},
		{datatype.Float64, math.Inf(-1), datatype.Float32, "-Infinity"},
		{datatype.Float64, 1e39, datatype.Float32, ""},
		{datatype.Float64, 1e-50, datatype.Float32, ""},
		{datatype.Float32, float64(float32(0.1)), datatype.Numeric, "0.1"},
		{datatype.Int64, int64(1 << 60), datatype.Float64, "1152921504606847000"},
		{datatype.Int64, int64(1<<53 + 1), datatype.Float64, ""},
		{datatype.Int64, int64(1), datatype.Days, ""},
		{datatype.Numeric, "0.33333333333333333333", datatype.Float64, ""},
		{datatype.Numeric, "-7.000", datatype.Int64, "-7"},
		{datatype.Bool, int64(1), datatype.Numeric, "1"},
		{datatype.Bool, int64(1), datatype.Text, "true"},
		{datatype.Text, "t", datatype.Bool, "true"},
		{datatype.Text, "false", datatype.Bool, "false"},
		{datatype.Text, "maybe", datatype.Bool, ""},
		{datatype.Text, "", datatype.Int64, ""},
		{datatype.Text, "1.2.3", datatype.Numeric, ""},
		{datatype.Text, "2026-01-31 08:05:00.5+01", datatype.LocalMicros, "2026-01-31T07:05:00.500000Z"},
		{datatype.Text, "2026-01-31T08:05:00.0000000001Z", datatype.LocalMicros, ""},
		{datatype.Text, "2026-02-30", datatype.Days, ""},
		{datatype.Text, "08:05:00", datatype.Clock, "08:05:00.000000"},
		{datatype.Text, "08:05:00+02:00", datatype.Clock, ""},
		{datatype.Days, int64(-1), datatype.LocalMicros, "1969-12-31T00:00:00.000000Z"},
		{datatype.Days, int64(-datatype.InfiniteDays), datatype.LocalMicros, "-infinity"},
		{datatype.Days, int64(2_000_000_000), datatype.LocalMicros, ""},
		{datatype.UTCMicros, int64(datatype.InfiniteMicros), datatype.Days, "infinity"},
		{datatype.UTCMicros, int64(-1), datatype.Days, ""},
		{datatype.Blob, "é", datatype.Text, "é"},
		{datatype.Blob, "1", datatype.Int64, ""},
	} {
		g.Expect(fitted(g, c.from, c.value, c.to)).To(Equal(c.want), "%+v", c)
	}
}

func TestEveryDecimalOfFifteenDigitsFitsADoubleAndComesBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := NewWithT(t)
		text := rapid.StringMatching(`-?[0-9]{1,9}\.[0-9]{1,6}`).Draw(t, "decimal")
		want, _ := new(big.Rat).SetString(text)
		got, valid := new(big.Rat).SetString(fitted(g, datatype.Numeric, text, datatype.Float64))
		g.Expect(valid && got.Cmp(want) == 0).To(BeTrue(), "%v", got)
	})
}
