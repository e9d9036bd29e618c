package tabular

import (
	"math"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

var kindNames = [kinds]string{kindBoolean: "true or false", kindNumber: "numbers", kindInstant: "dates", kindClock: "times"}

// settle gives each column its type and its convention.
func (t *Table) settle() error {
	for _, c := range t.columns {
		if err := t.settleColumn(c); err != nil && (c.declared || !t.options.Verbatim) {
			return err
		} else if err != nil {
			c.Layout = datatype.Text
		}
	}
	return nil
}

func (t *Table) settleColumn(c *column) error {
	k, err := c.kind(t.options.JSONLines)
	switch {
	case err != nil:
	case k == kindNumber:
		c.convention, err = t.decimalMark(c)
	case k == kindInstant:
		c.convention, err = t.dateOrder(c)
	}
	if err != nil || c.declared {
		return err
	}
	switch k {
	case kindBoolean:
		c.Layout = datatype.Bool
	case kindClock:
		c.Layout = datatype.Clock
	case kindNumber:
		c.Column = c.numberColumn()
	case kindInstant:
		c.Layout, err = c.instantLayout()
	default:
		c.Layout = datatype.Text
	}
	return err
}

// kind is the one that all the values have. A few texts among numbers or dates are more likely a
// total, a row of units or a #N/A than a column of text, so they are not let pass.
func (c *column) kind(typed bool) (kind, error) {
	switch {
	case c.declared && c.Type().IsNumber():
		return kindNumber, nil
	case c.declared && (c.Type() == datatype.Date || c.Type() == datatype.Timestamp):
		return kindInstant, nil
	case c.declared, c.seen[kindCode].count > 0 && c.numbers == evidence{}:
		return kindText, nil
	}
	most, odd, all := kindText, kindUntold, 0
	for k := range kinds {
		if all += c.seen[k].count; c.seen[k].count > c.seen[most].count {
			most = k
		}
	}
	for k := range kinds {
		if k != most && c.seen[k].count > 0 {
			odd = k
		}
	}
	switch others := all - c.seen[most].count; {
	case most == kindCode:
		return kindText, nil
	case others == 0:
		return most, nil
	case most == kindText, others > max(all/10, 1) && !typed:
		return kindText, nil
	}
	return kindText, fault.FileAmbiguous.Errorf("%s is among %s: remove its row if that is a total or a note, list it in csv.nulls if it stands for no value, "+
		"or declare the column as STRING", c.seen[odd].first.in(c.Name), kindNames[most])
}

// decimalMark goes by the option, the column's own values, those of the other columns, and last by the delimiter.
func (t *Table) decimalMark(c *column) (convention, error) {
	if t.options.Decimal != "" {
		return convention(strings.Index(".,", t.options.Decimal) & 1), nil
	}
	const advice = "set csv.decimal to . or , or declare the column as STRING"
	// Where commas separate fields, "1,2" may as well be a list. Anywhere, 10.200.100.100 may be an address.
	if comma := c.numbers.only[decimalComma]; comma.count > 0 && (comma.first.delimiter == ',' || c.fraction[decimalComma] == 0) {
		return 0, fault.FileAmbiguous.Errorf("%s could be a number or a text: %s", comma.first.in(c.Name), advice)
	}
	doubt := c.numbers.either.first
	under, sure, err := t.convention(c, func(c *column) *evidence { return &c.numbers }, advice)
	// Those who write 1.234 for a thousand separate fields by anything but commas. A dbt seed with tabs is no spreadsheet's.
	pointed := doubt.delimiter == ',' || t.options.Verbatim && doubt.delimiter != ';'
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
	under, sure, err := t.convention(c, func(c *column) *evidence { return &c.instants }, advice)
	if err != nil || sure {
		return under, err
	}
	return 0, fault.FileAmbiguous.Errorf("%s could have its day or its month first: %s", c.instants.either.first.in(c.Name), advice)
}

// convention is the one that a column's values call for, or else the one that all other columns keep to.
func (t *Table) convention(c *column, of func(*column) *evidence, advice string) (under convention, sure bool, err error) {
	own := of(c)
	proof := [2]bool{own.only[0].count > 0, own.only[1].count > 0}
	if proof[0] && proof[1] {
		other := own.only[0].first
		return 0, false, fault.FileAmbiguous.Errorf("%s is not written as %q is, at line %d of %s: write them alike, or %s",
			own.only[1].first.in(c.Name), other.text, other.line, other.file, advice)
	}
	if !proof[0] && !proof[1] {
		if own.either.count == 0 {
			return 0, true, nil
		}
		for _, other := range t.columns {
			if other.seen[kindText].count+other.seen[kindCode].count == 0 && (!other.declared || other.Layout != datatype.Text) {
				proof[0], proof[1] = proof[0] || of(other).only[0].count > 0, proof[1] || of(other).only[1].count > 0
			}
		}
	}
	if proof[1] && !proof[0] {
		return 1, true, nil
	}
	return 0, proof[0] != proof[1], nil
}

// numberColumn is the narrowest of a few types that holds every value. Longer digits than any holds are an id.
func (c *column) numberColumn() datatype.Column {
	whole, scale := c.whole[c.convention], c.fraction[c.convention]
	least, most := c.least[c.convention], c.most[c.convention]
	switch {
	case scale == 0 && least >= math.MinInt32 && most <= math.MaxInt32:
		return datatype.Column{Name: c.Name, Layout: datatype.Int32}
	case scale == 0 && least > math.MinInt64 && most < math.MaxInt64:
		return datatype.Column{Name: c.Name, Layout: datatype.Int64}
	}
	for _, precision := range [...]int{datatype.MaxNumberDigits, datatype.MaxDecimal64Digits, datatype.MaxDecimal128Digits} {
		if whole+scale <= precision {
			return datatype.DecimalColumn(c.Name, precision, scale)
		}
	}
	return datatype.Column{Name: c.Name, Layout: datatype.Text}
}

func (c *column) instantLayout() (datatype.Layout, error) {
	switch {
	case c.timed == 0:
		return datatype.Days, nil
	case c.zoned == 0:
		return datatype.LocalMicros, nil
	case c.zoned == c.seen[kindInstant].count:
		return datatype.UTCMicros, nil
	default:
		return datatype.Text, fault.FileAmbiguous.Errorf("%s is among times of which only some have an offset: declare the column as TIMESTAMP to read the others as UTC",
			c.seen[kindInstant].first.in(c.Name))
	}
}
