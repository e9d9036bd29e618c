package postgres

import (
	"math/big"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
)

func numericField(digits, places uint8) pgconn.FieldDescription {
	precision := 1 + int32(digits)%datatype.MaxDecimal128Digits
	return pgconn.FieldDescription{DataTypeOID: pgtype.NumericOID, TypeModifier: precision<<16 | int32(places)%(precision+1) + 4}
}

// numericOfPgx is nil for what is no finite number.
func numericOfPgx(format int16, value []byte) *big.Rat {
	var n pgtype.Numeric
	if pgtype.NewMap().Scan(pgtype.NumericOID, format, value, &n) != nil || n.Int == nil {
		return nil
	}
	power := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(n.Exp, -n.Exp))), nil))
	if n.Exp < 0 {
		power.Inv(power)
	}
	return power.Mul(power, new(big.Rat).SetInt(n.Int))
}

func FuzzANumericThatIsReadIsWhatPgxReadsAndFitsItsColumn(f *testing.F) {
	for _, value := range []string{
		"\x00\x02\x00\x00\x40\x00\x00\x02\x00\x0c\x13\x88", // -12.50
		"\x00\x00\x00\x00\x00\x00\x00\x02",                 // 0.00
		"\x00\x00\x00\x00\xc0\x00\x00\x00",                 // NaN
		"\x00\x01\xff\xff\x00\x00\x00\x04\x04\xd2",         // 0.1234, past the scale
		"\x00\x01\x00\x04\x00\x00\x00\x00\x27\x0f",         // 9999e16, past the precision
		"\x00\x02\x00\x00\x00\x00\x00\x00\x00\x01",         // a group is missing
		"-12.50", "Infinity", "1e5", "1234567890123456789012345678901234567.8",
	} {
		f.Add([]byte(value), uint8(17), uint8(2))
		f.Add([]byte(value), uint8(29), uint8(1))
	}
	f.Fuzz(func(t *testing.T, value []byte, digits, places uint8) {
		column, decode, format := reader(numericField(digits, places))
		var v datatype.Vector
		if decode(&v, value) != nil {
			return
		}
		// A server cuts a number at the scale that it sends, and pgx does too. Here that is past every digit.
		if format == pgtype.BinaryFormatCode {
			value = append(wire.AppendUint16(value[:6:6], 40), value[8:]...)
		}
		got := column.Value(&v, 0)
		if want := numericOfPgx(format, value); want == nil || want.Cmp(got.Rat()) != 0 {
			t.Fatalf("it is %s, and to pgx %v", got.Text, want)
		}
		if _, err := got.WithScale(column.Precision, column.Scale); err != nil {
			t.Fatal(err)
		}
	})
}

var plainDecimal = regexp.MustCompile(`^-?\d+(\.\d+)?$`)

func FuzzANumericThatIsWrittenIsReadByPgx(f *testing.F) {
	f.Add("-0.00001", int64(-1<<63), uint8(0))
	f.Add("000123456789.1234500", int64(999_999_999_999_999_999), uint8(18))
	f.Add("1"+strings.Repeat("0", 80), int64(0), uint8(5))
	f.Fuzz(func(t *testing.T, text string, units int64, places uint8) {
		check := func(text string, written []byte) {
			want, _ := new(big.Rat).SetString(text)
			if got := numericOfPgx(pgtype.BinaryFormatCode, written); got == nil || got.Cmp(want) != 0 {
				t.Fatalf("%s is written as %x, which pgx reads as %v", text, written, got)
			}
		}
		scale := int(places) % (datatype.MaxDecimal64Digits + 1)
		check(string(datatype.AppendDecimal(nil, datatype.WideOf(units), scale)), appendDecimal64(nil, units, scale))
		if plainDecimal.MatchString(text) {
			if written, err := appendNumeric(nil, []byte(text)); err == nil {
				check(text, written)
			}
		}
	})
}

func FuzzAValueOfFixedSizeIsWrittenBackAsItWasRead(f *testing.F) {
	for _, value := range []string{
		"", "\x01", "\x80\x00", "\x7f\xff\xff\xff", "\x80\x00\x00\x00", "\xff\xda\x97\xa7", "\x00\x00\x00\x14\x1d\xd7\x60\x00",
		"\x7f\xff\xff\xff\xff\xff\xff\xff", "\x80\x00\x00\x00\x00\x00\x00\x00", "\x7f\xff\xff\x5b\xb3\xb2\x9f\xff",
		"\xb7000", "\xb70000000", // before the first day
	} {
		f.Add([]byte(value))
	}
	f.Fuzz(func(t *testing.T, value []byte) {
		for oid := range binaryTypes {
			field := pgconn.FieldDescription{DataTypeOID: oid}
			column, decode, format := reader(field)
			var v datatype.Vector
			if decode(&v, value) != nil {
				continue
			}
			text := column.Value(&v, 0).Text
			known, _ := pgtype.NewMap().TypeForOID(oid)
			if _, err := known.Codec.DecodeValue(pgtype.NewMap(), oid, format, value); err != nil {
				t.Fatalf("as a %s it is %s, and pgx refuses it: %v", known.Name, text, err)
			}
			_, encode := writer(field, 15)
			if written, err := encode(nil, &column, &v, 0); text != "NaN" && string(written) != string(value) {
				t.Fatalf("as a %s it is %s, which is written as %x: %v", known.Name, text, written, err)
			}
		}
	})
}
