package tabular

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// column is what its values have shown, and then how they are read.
type column struct {
	datatype.Column
	declared bool
	// convention is that of its numbers or dates.
	convention convention

	seen [kinds]tally
	// numbers and instants are the evidence on those kinds' conventions.
	numbers, instants evidence
	// whole and fraction are the most digits around the mark, and least and most bound the whole
	// numbers, under each convention.
	whole, fraction [2]int
	least, most     [2]int64
	// timed counts the instants with a time of day, and zoned those with an offset.
	timed, zoned int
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
	delimiter  byte
}

func sight(c cell, in *input) sighting {
	return sighting{file: in.name, text: c.text, line: in.line(), delimiter: in.delimiter}
}

func (s sighting) in(column string) string {
	return fmt.Sprintf("%s: line %d: %q in column %q", s.file, s.line, fault.Cut(s.text, 80), column)
}

func (t *tally) add(c cell, in *input) {
	if t.count++; t.count == 1 {
		t.first = sight(c, in)
	}
}

// evidence has the values that can be read only under one convention, and those that differ between the two.
type evidence struct {
	only   [2]tally
	either tally
}

func (e *evidence) add(under [2]string, c cell, in *input) {
	switch {
	case under[1] == "":
		e.only[0].add(c, in)
	case under[0] == "":
		e.only[1].add(c, in)
	case under[0] != under[1]:
		e.either.add(c, in)
	}
}

func (c *column) declare(declared datatype.Column) {
	declared.Name = c.Name
	c.Column, c.declared = declared, true
}

func (c *column) observe(value cell, in *input) {
	s := spelling{kind: value.kind}
	switch value.kind {
	case kindUntold:
		s = guess(value.text)
	case kindNumber:
		s.under[decimalPoint] = plainNumber(value.text)
	default:
	}
	c.seen[s.kind].add(value, in)
	switch s.kind {
	case kindNumber:
		c.numbers.add(s.under, value, in)
		for under, text := range s.under {
			whole, fraction, _ := strings.Cut(text, ".")
			// Out of range, it gives the nearest that there is.
			n, _ := strconv.ParseInt(whole, 10, 64)
			c.whole[under], c.fraction[under] = max(c.whole[under], len(strings.TrimLeft(whole, "-0"))), max(c.fraction[under], len(fraction))
			c.least[under], c.most[under] = min(c.least[under], n), max(c.most[under], n)
		}
	case kindInstant:
		c.instants.add(s.under, value, in)
		if _, clock, timed := strings.Cut(value.text, ":"); timed {
			if c.timed++; strings.ContainsAny(clock, "+-ZzUu") {
				c.zoned++
			}
		}
	default:
	}
}

// append adds a value in the column's type.
func (c *column) append(v *datatype.Vector, value cell) error {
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
		micros, err := datatype.ParseClock(reformat(text, "15:04:05.999999999", "3:04:05 PM", "3:04 PM"))
		v.AppendInt(micros)
		return err
	case datatype.Days, datatype.LocalMicros, datatype.UTCMicros:
		if spelled := instants(text)[c.convention]; spelled != "" {
			text = spelled
		}
		n, err := datatype.ParseInstant(text, c.Type())
		v.AppendInt(n)
		return err
	default:
		return c.appendNumber(v, text, value.kind == kindNumber)
	}
}

var specialFloats = map[string]float64{
	"nan": math.NaN(), "inf": math.Inf(1), "infinity": math.Inf(1), "-inf": math.Inf(-1), "-infinity": math.Inf(-1),
}

func (c *column) appendNumber(v *datatype.Vector, text string, fromJSON bool) error {
	plain := number(text, c.convention)
	if fromJSON {
		plain = plainNumber(text)
	}
	if special, is := specialFloats[strings.ToLower(text)]; is && c.Layout.Storage() == datatype.InFloats {
		v.AppendFloat(special)
		return nil
	}
	if plain == "" {
		return fmt.Errorf("it is not a number such as -1234%c5; if it stands for no value, list it in csv.nulls", ".,"[c.convention])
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
	whole, _, _ := strings.Cut(strings.TrimLeft(plain, "-0"), ".")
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
