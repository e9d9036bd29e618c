package mysql

import (
	"encoding/base64"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	proto "github.com/go-mysql-org/go-mysql/mysql"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// The digits that a DECIMAL can have. A server would round or clamp a longer one.
const (
	maxPrecision = 65
	maxScale     = 30
)

// parameters are the values of one execution, in the three parts in which they are sent.
type parameters struct {
	count                int
	nulls, kinds, values []byte
}

func (p *parameters) reset() {
	*p = parameters{nulls: p.nulls[:0], kinds: p.kinds[:0], values: p.values[:0]}
}

func (p *parameters) add(kind, flags byte) {
	if p.count%8 == 0 {
		p.nulls = append(p.nulls, 0)
	}
	p.count++
	p.kinds = append(p.kinds, kind, flags)
}

func (p *parameters) addNull(kind byte) {
	at := p.count
	p.add(kind, 0)
	p.nulls[at/8] |= 1 << (at % 8)
}

func (p *parameters) addInt(n uint64, flags byte) {
	p.add(proto.MYSQL_TYPE_LONGLONG, flags)
	p.values = wire.AppendUint64(p.values, n)
}

func (p *parameters) addFloat(f float64) {
	p.add(proto.MYSQL_TYPE_DOUBLE, 0)
	p.values = wire.AppendUint64(p.values, math.Float64bits(f))
}

func (p *parameters) addBytes(kind byte, value []byte) {
	p.add(kind, 0)
	p.values = append(proto.AppendLengthEncodedInteger(p.values, uint64(len(value))), value...)
}

var bindKinds = map[datatype.Type]byte{
	datatype.Null: proto.MYSQL_TYPE_NULL, datatype.String: proto.MYSQL_TYPE_VAR_STRING, datatype.Binary: proto.MYSQL_TYPE_BLOB,
	datatype.Boolean: proto.MYSQL_TYPE_LONGLONG, datatype.Integer: proto.MYSQL_TYPE_LONGLONG, datatype.BigInteger: proto.MYSQL_TYPE_LONGLONG,
	datatype.Decimal: proto.MYSQL_TYPE_NEWDECIMAL, datatype.BigDecimal: proto.MYSQL_TYPE_NEWDECIMAL,
	datatype.Date: proto.MYSQL_TYPE_DATE, datatype.Time: proto.MYSQL_TYPE_TIME, datatype.Timestamp: proto.MYSQL_TYPE_DATETIME,
}

// addValue reports whether MySQL has the value.
func (p *parameters) addValue(value datatype.Value) bool {
	switch kind := bindKinds[value.Type]; {
	case value.Null:
		p.addNull(kind)
	case value.Float:
		f, err := strconv.ParseFloat(value.Text, 64)
		p.addFloat(f)
		return err == nil
	case value.Type == datatype.Boolean:
		return p.addInteger(strings.NewReplacer("true", "1", "false", "0").Replace(value.Text))
	case kind == proto.MYSQL_TYPE_LONGLONG:
		return p.addInteger(value.Text)
	case kind == proto.MYSQL_TYPE_NEWDECIMAL:
		return p.addDecimal(value.Text)
	case value.Type == datatype.String:
		p.addBytes(kind, []byte(value.Text))
	case value.Type == datatype.Binary:
		content, err := base64.StdEncoding.DecodeString(value.Text)
		p.addBytes(kind, content)
		return err == nil
	case value.Type == datatype.Time:
		var hour, minute, second, micros uint32
		_, err := fmt.Sscanf(value.Text, "%d:%d:%d.%d", &hour, &minute, &second, &micros)
		p.addBytes(kind, wire.AppendUint32([]byte{0, byte(hour / 24), 0, 0, 0, byte(hour % 24), byte(minute), byte(second)}, micros))
		return err == nil
	default:
		return p.addInstant(kind, value.Text)
	}
	return true
}

func (p *parameters) addInteger(text string) bool {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		p.addInt(uint64(n), 0)
	} else if n, err := strconv.ParseUint(text, 10, 64); err == nil {
		p.addInt(n, proto.PARAM_UNSIGNED)
	} else {
		return p.addDecimal(text)
	}
	return true
}

func (p *parameters) addDecimal(text string) bool {
	p.addBytes(proto.MYSQL_TYPE_NEWDECIMAL, []byte(text))
	whole, fraction, _ := strings.Cut(strings.TrimLeft(text, "-0"), ".")
	fraction = strings.TrimRight(fraction, "0")
	return len(fraction) <= maxScale && len(whole)+len(fraction) <= maxPrecision
}

func (p *parameters) addInstant(kind byte, text string) bool {
	form := time.RFC3339
	if kind == proto.MYSQL_TYPE_DATE {
		form = time.DateOnly
	}
	t, err := time.Parse(form, text)
	packed := append(wire.AppendUint16(nil, uint16(t.Year())), byte(t.Month()), byte(t.Day()))
	if kind == proto.MYSQL_TYPE_DATETIME {
		packed = wire.AppendUint32(append(packed, byte(t.Hour()), byte(t.Minute()), byte(t.Second())), uint32(t.Nanosecond()/1000))
	}
	p.addBytes(kind, packed)
	return err == nil
}

func (c *conn) executeWith(statement prepared, args []datatype.Value) error {
	var p parameters
	for i, arg := range args {
		if !p.addValue(arg) {
			return fault.ValueInexact.Errorf("bind %d is a %s that MySQL has no value for: it has no infinity, and its decimals have %d digits, %d after the point",
				i+1, arg.Type, maxPrecision, maxScale)
		}
	}
	return c.execute(statement, &p)
}

func (c *conn) execute(statement prepared, p *parameters) error {
	if p.count != len(statement.parameters) {
		return fmt.Errorf("the statement has %d placeholders for %d values: write each parameter as :name", len(statement.parameters), p.count)
	}
	const noCursor, once, typesFollow = 0, 1, 1
	body := wire.AppendUint32(append(wire.AppendUint32(nil, statement.id), noCursor), once)
	if p.count > 0 {
		body = slices.Concat(body, p.nulls, []byte{typesFollow}, p.kinds, p.values)
	}
	return c.command(proto.COM_STMT_EXECUTE, body)
}
