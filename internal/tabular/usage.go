package tabular

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// usage is how one file writes a column's numbers and dates. No file speaks for another: they may come
// from different countries, and a value must not depend on which others a query happens to read.
type usage struct {
	numbers, instants evidence
	// digits are those of its numbers under each convention.
	digits [2]digits
	// worded is true if some of its values are texts.
	worded bool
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

// digits are the most that numbers have on each side of the mark, and the bounds of their whole parts.
type digits struct {
	whole, fraction int
	least, most     int64
}

func digitsOf(plain string) digits {
	if plain == "" {
		return digits{}
	}
	whole, fraction := cutPlain(plain)
	// Out of range, it gives the nearest that there is.
	n, _ := strconv.ParseInt(strings.TrimSuffix(plain[:len(plain)-len(fraction)], "."), 10, 64)
	return digits{len(whole), len(fraction), n, n}
}

// cutPlain gives the digits of a plain number on each side of its point, without a sign or zeros in front.
func cutPlain(plain string) (whole, fraction string) {
	for plain != "" && (plain[0] == '-' || plain[0] == '0') {
		plain = plain[1:]
	}
	point := leadingDigits(plain)
	return plain[:point], plain[min(point+1, len(plain)):]
}

func (d *digits) widen(to digits) {
	*d = digits{max(d.whole, to.whole), max(d.fraction, to.fraction), min(d.least, to.least), max(d.most, to.most)}
}

// conclude settles the conventions of a file that has been read through. A doubt is only noted, since
// the column may yet turn out to be text.
func (t *Table) conclude(in *input) {
	for _, c := range t.columns {
		mark, markDoubt := t.decimalMark(c, in)
		order, orderDoubt := t.dateOrder(c)
		c.doubts[kindNumber], c.doubts[kindInstant] = cmp.Or(c.doubts[kindNumber], markDoubt), cmp.Or(c.doubts[kindInstant], orderDoubt)
		c.conventions[in.name] = [kinds]convention{kindNumber: mark, kindInstant: order}
		c.digits.widen(c.usage.digits[mark])
		c.marked = c.marked || c.usage.numbers != evidence{}
	}
	for _, c := range t.columns {
		c.usage = usage{}
	}
}

// decimalMark goes by the option, the column's own values, those of the other columns, and last by the delimiter.
func (t *Table) decimalMark(c *column, in *input) (convention, error) {
	if t.options.Decimal != "" {
		return convention(strings.Index(".,", t.options.Decimal) & 1), nil
	}
	const advice = "set csv.decimal to . or , or declare the column as STRING"
	// Where commas separate fields, "1,2" may as well be a list. Anywhere, 10.200.100.100 may be an address.
	if comma := c.usage.numbers.only[decimalComma]; comma.count > 0 && (in.delimiter == ',' || c.usage.digits[decimalComma].fraction == 0) {
		return 0, fault.FileAmbiguous.Errorf("%s could be a number or a text: %s", comma.first.in(c.Name), advice)
	}
	doubt := c.usage.numbers.either.first
	under, sure, err := t.convention(c, advice, func(u *usage) evidence { return u.numbers })
	// Those who write 1.234 for a thousand separate fields by anything but commas. A dbt seed with tabs is no spreadsheet's.
	pointed := in.delimiter == ',' && !in.assumed || t.options.JSONLines || t.options.Verbatim && in.delimiter != ';'
	if err != nil || sure || pointed && !strings.Contains(doubt.text, ",") {
		return under, err
	}
	return 0, fault.FileAmbiguous.Errorf("%s could have a fraction or thousands: %s", doubt.in(c.Name), advice)
}

func (t *Table) dateOrder(c *column) (convention, error) {
	switch t.options.DateOrder {
	case v1alpha1.DayFirst:
		return dayFirst, nil
	case v1alpha1.MonthFirst:
		return monthFirst, nil
	}
	const advice = "set csv.dateOrder to dmy or mdy"
	doubt := c.usage.instants.either.first
	under, sure, err := t.convention(c, advice, func(u *usage) evidence {
		// 31.01.2026 says nothing of 01/02/2026.
		if witness := cmp.Or(u.instants.only[0].first, u.instants.only[1].first); doubt.text != "" && separator(witness.text) != separator(doubt.text) {
			return evidence{either: u.instants.either}
		}
		return u.instants
	})
	if err != nil || sure {
		return under, err
	}
	return 0, fault.FileAmbiguous.Errorf("%s could have its day or its month first: %s", doubt.in(c.Name), advice)
}

func separator(date string) string {
	rest := strings.TrimLeft(date, " 0123456789")
	return rest[:min(len(rest), 1)]
}

// convention is the one that a column's values call for, or else the one that all other columns keep to.
func (t *Table) convention(c *column, advice string, of func(*usage) evidence) (under convention, sure bool, err error) {
	own := of(&c.usage)
	proof := [2]bool{own.only[0].count > 0, own.only[1].count > 0}
	if proof[0] && proof[1] {
		other := own.only[0].first
		return 0, false, fault.FileAmbiguous.Errorf("%s is not written as %q is, at line %d: write them alike, or %s",
			own.only[1].first.in(c.Name), other.text, other.line, advice)
	}
	if !proof[0] && !proof[1] {
		if own.either.count == 0 {
			return 0, true, nil
		}
		for _, other := range t.columns {
			if theirs := of(&other.usage); !other.usage.worded && (!other.declared || other.Layout != datatype.Text) {
				proof[0], proof[1] = proof[0] || theirs.only[0].count > 0, proof[1] || theirs.only[1].count > 0
			}
		}
	}
	if proof[1] && !proof[0] {
		return 1, true, nil
	}
	return 0, proof[0] != proof[1], nil
}
