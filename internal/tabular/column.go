package tabular

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// column is what its values have shown, and then how they are read.
type column struct {
	datatype.Column
	declared bool
	// kind is the one that its values are read as, and conventions has those of each file, by name.
	kind        kind
	conventions map[string][kinds]convention

	// usage is that of the file that is being surveyed. The rest is of all so far.
	usage usage
	seen  [kinds]tally
	// doubts have the first reason not to read the values as a kind.
	doubts [kinds]error
	digits digits
	// marked is true if a number has a point or a comma.
	marked bool
	// timed counts the instants with a time of day, and zoned those with an offset.
	timed, zoned int
}

func newColumn(name string, declared []datatype.Column) *column {
	c := &column{conventions: map[string][kinds]convention{}}
	if at := slices.IndexFunc(declared, func(d datatype.Column) bool { return strings.EqualFold(d.Name, name) }); at >= 0 {
		c.Column, c.declared = declared[at], true
	}
	c.Name = name
	return c
}

// tally counts values, and remembers the first.
type tally struct {
	count int
	first sighting
}

// sighting is a value and its place.
type sighting struct {
	file, text string
	line       int
}

func sight(c cell, in *input) sighting {
	return sighting{file: in.name, text: c.text, line: in.line()}
}

func (s sighting) in(column string) string {
	return fmt.Sprintf("%s: line %d: %q in column %q", s.file, s.line, fault.Cut(s.text, 80), column)
}

func (t *tally) add(c cell, in *input) {
	if t.count++; t.count == 1 {
		t.first = sight(c, in)
	}
}

func (c *column) observe(value cell, in *input) {
	s := spelling{kind: value.kind}
	switch {
	case value.kind == kindUntold, value.kind == kindText && c.declared:
		s = guess(value.text)
	case value.kind == kindNumber:
		plain := jsonNumber(value.text)
		s.under = [2]string{plain, plain}
	}
	c.seen[s.kind].add(value, in)
	switch s.kind {
	case kindText, kindCode:
		c.usage.worded = true
	case kindNumber:
		c.usage.numbers.add(s.under, value, in)
		for under, plain := range s.under {
			c.usage.digits[under].widen(digitsOf(plain))
		}
	case kindInstant:
		c.usage.instants.add(s.under, value, in)
		if _, clock, timed := strings.Cut(value.text, ":"); timed {
			if c.timed++; strings.ContainsAny(clock, "+-ZzUu") {
				c.zoned++
			}
		}
	default:
	}
}

// append adds a value in the column's type.
func (c *column) append(v *datatype.Vector, value cell, under convention) error {
	if c.Layout == datatype.Text {
		v.Bytes = append(v.Bytes, value.text...)
		v.EndBytes()
		return nil
	}
	text := strings.TrimSpace(value.text)
	switch c.Layout {
	case datatype.Blob:
		decoded, err := base64.StdEncoding.DecodeString(text)
		v.AppendBytes(decoded)
		return err
	case datatype.Bool:
		truth, err := strconv.ParseBool(strings.ToLower(text))
		if err != nil {
			return errors.New("write true or false")
		}
		v.AppendInt(map[bool]int64{true: 1}[truth])
		return nil
	case datatype.Clock:
		micros, err := datatype.ParseClock(dayClock(text))
		v.AppendInt(micros)
		return err
	case datatype.Days, datatype.LocalMicros, datatype.UTCMicros:
		if !isDashedYear(text) {
			text = cmp.Or(instants(text)[under], text)
		}
		n, err := datatype.ParseInstant(text, c.Type())
		v.AppendInt(n)
		return err
	default:
		return c.appendNumber(v, text, under, value.kind == kindNumber)
	}
}

var specialFloats = map[string]float64{
	"nan": math.NaN(), "inf": math.Inf(1), "infinity": math.Inf(1), "-inf": math.Inf(-1), "-infinity": math.Inf(-1),
}

func (c *column) appendNumber(v *datatype.Vector, text string, under convention, fromJSON bool) error {
	plain := text
	if fromJSON {
		plain = jsonNumber(text)
	} else if whole, fraction := plainDigits(text); whole == 0 || fraction > 0 && under == decimalComma {
		plain = number(text, under)
	}
	if plain == "" {
		if special, is := specialFloats[strings.ToLower(text)]; is && c.Layout.Storage() == datatype.InFloats {
			v.AppendFloat(special)
			return nil
		}
		return fmt.Errorf("it is not a number such as -1234%c5; if it stands for no value, list it in csv.nulls", ".,"[under])
	}
	switch c.Layout.Storage() {
	case datatype.InBytes:
		v.AppendBytes([]byte(plain))
		return nil
	case datatype.InFloats:
		f, err := strconv.ParseFloat(plain, 64)
		v.AppendFloat(f)
		return errors.Unwrap(err)
	default:
		return c.appendUnits(v, plain)
	}
}

func (c *column) appendUnits(v *datatype.Vector, plain string) error {
	units, exact := datatype.ParseDecimal([]byte(plain), c.Scale)
	whole, _ := cutPlain(plain)
	exact = exact && (c.Precision == 0 || len(whole) <= c.Precision-c.Scale)
	if c.Layout.Storage() == datatype.InWides {
		v.AppendWide(units)
	} else {
		n, fits := units.Int64()
		v.AppendInt(n)
		exact = exact && fits && (c.Layout != datatype.Int32 || n == int64(int32(n)))
	}
	if !exact {
		return errors.New("it has more digits than the type")
	}
	return nil
}
