package datatype_test

import (
	"math/big"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
)

func TestEveryExactFormOfAValueIsAccepted(t *testing.T) {
	for _, c := range []struct {
		t          datatype.Type
		json, want string
	}{
		{datatype.Boolean, `true`, "true"},
		{datatype.Boolean, `" FALSE"`, "false"},
		{datatype.Integer, `-2147483648`, "-2147483648"},
		{datatype.Integer, `"+007"`, "7"},
		{datatype.Integer, `1e3`, "1000"},
		{datatype.Integer, `"12.00"`, "12"},
		{datatype.BigInteger, `9007199254740991`, "9007199254740991"},
		{datatype.BigInteger, `"170141183460469231731687303715884105727"`, "170141183460469231731687303715884105727"},
		{datatype.Decimal, `0.123456789012345`, "0.123456789012345"},
		{datatype.Decimal, `"-0.00"`, "0.00"},
		{datatype.BigDecimal, `"4.2E-7"`, "0.00000042"},
		{datatype.BigDecimal, `".5"`, "0.5"},
		{datatype.BigDecimal, `"12345678901234567890.123456789"`, "12345678901234567890.123456789"},
		{datatype.String, `" kept "`, " kept "},
		{datatype.Binary, `"AP8"`, "AP8="},
		{datatype.Date, `"2026/1/5"`, "2026-01-05"},
		{datatype.Date, `"2024-02-29T00:00:00Z"`, "2024-02-29"},
		{datatype.Date, `"0001-01-01"`, "0001-01-01"},
		{datatype.Date, `"-Infinity"`, "-infinity"},
		{datatype.Time, `"8:05"`, "08:05:00.000000"},
		{datatype.Time, `"24:00:00"`, "24:00:00.000000"},
		{datatype.Timestamp, `"2026-01-31"`, "2026-01-31T00:00:00.000000Z"},
		{datatype.Timestamp, `"2026-01-31 08:05:00.25"`, "2026-01-31T08:05:00.250000Z"},
		{datatype.Timestamp, `"1969-12-31T23:59:59.999999000+05:30"`, "1969-12-31T18:29:59.999999Z"},
	} {
		NewWithT(t).Expect(datatype.FromJSON(c.t, []byte(c.json))).To(Equal(datatype.Value{Type: c.t, Text: c.want}), c.json)
	}
}

func TestAValueThatIsInexactOrAmbiguousIsRefusedWithTheReason(t *testing.T) {
	for _, c := range []struct {
		t            datatype.Type
		json, reason string
	}{
		{datatype.Boolean, `1`, "not a BOOLEAN"},
		{datatype.Integer, `2147483648`, "32 bits"},
		{datatype.Integer, `1.5`, "not a whole number"},
		{datatype.BigInteger, `9007199254740993`, "put it in quotes"},
		{datatype.BigInteger, `"1e39"`, "128 bits"},
		{datatype.Decimal, `0.30000000000000004`, "put it in quotes"},
		{datatype.BigDecimal, `1e10000`, "more than 1000 digits"},
		{datatype.BigDecimal, `"1e-99999999999999999999"`, "more than 1000 digits"},
		{datatype.BigDecimal, `"1,234.50"`, "no separators"},
		{datatype.BigDecimal, `"NaN"`, "write digits"},
		{datatype.String, `7`, "put it in quotes"},
		{datatype.String, `["a"]`, "not a single STRING"},
		{datatype.Binary, `"not base64"`, "base64"},
		{datatype.Date, `"01/02/2026"`, "year first"},
		{datatype.Date, `"2026-02-29"`, "no such day"},
		{datatype.Date, `"2026-01-31T08:00:00Z"`, "would lose"},
		{datatype.Time, `"24:00:01"`, "no such time"},
		{datatype.Timestamp, `"2026-01-31T08:05:00.0000001Z"`, "microsecond"},
		{datatype.Timestamp, `"0000-01-01"`, "year"},
	} {
		_, err := datatype.FromJSON(c.t, []byte(c.json))
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(c.reason)), c.json)
	}
}

func TestADeclaredScalePadsAndNeverRounds(t *testing.T) {
	g := NewWithT(t)
	value := func(text string) datatype.Value { return datatype.Value{Type: datatype.BigDecimal, Text: text} }
	g.Expect(value("1.5").WithScale(4, 2)).To(Equal(value("1.50")))
	g.Expect(value("-0.5000").WithScale(1, 1)).To(Equal(value("-0.5")))
	g.Expect(value("1.005").WithScale(4, 2)).Error().To(MatchError(ContainSubstring("does not fit BIGDECIMAL(4,2)")))
	g.Expect(value("100").WithScale(4, 2)).Error().To(HaveOccurred())
}

func TestDecimalsAreSpelledAndReadAsMathBigDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		digits := rapid.StringMatching(`-?[1-9][0-9]{0,37}`).Draw(t, "digits")
		scale := rapid.IntRange(0, 38).Draw(t, "scale")
		rat, _ := new(big.Rat).SetString(digits + "/1" + strings.Repeat("0", scale))
		want := rat.FloatString(scale)

		units, exact := datatype.ParseDecimal([]byte(want), scale)
		if got := string(datatype.AppendDecimal(nil, units, scale)); !exact || got != want {
			t.Fatalf("%s came back as %s (exact: %v)", want, got, exact)
		}
		if got := string(datatype.AppendDecimal(nil, units, 0)); got != digits {
			t.Fatalf("%s has the units %s, not %s", want, got, digits)
		}
	})
}
