package sqlite

import (
	"bytes"
	"encoding/base64"
	"errors"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

var errTooManyDigits = errors.New("it has more digits than a number in SQLite keeps")

func bindValue(statement *sqlite3.Stmt, place int, value datatype.Value) error {
	switch {
	case value.Null:
		return statement.BindNull(place)
	case value.Type == datatype.Boolean:
		return statement.BindBool(place, value.Text == "true")
	case value.Type == datatype.Binary:
		decoded, _ := base64.StdEncoding.DecodeString(value.Text) // A Value is well spelled.
		return bindBlob(statement, place, decoded)
	case value.Type == datatype.Time, value.Type == datatype.Timestamp:
		return statement.BindRawText(place, ownClock([]byte(value.Text)))
	case value.Type.IsNumber():
		if err := bindNumber(statement, place, value.Text, value.Type == datatype.Integer || value.Type == datatype.BigInteger); err != nil {
			return fault.ValueInexact.Errorf("the value %s cannot be bound: %w", fault.Cut(value.Text, 60), err)
		}
		return nil
	default:
		return statement.BindText(place, value.Text)
	}
}

// bindNumber binds a plain decimal as an integer or a float, which are all that SQLite has. One that
// may have a fraction is a float where that is exact, or dividing by it would drop the remainder.
func bindNumber(statement *sqlite3.Stmt, place int, text string, whole bool) error {
	if strings.Contains(text, ".") {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && (whole || !fitsFloat(n)) {
		return statement.BindInt64(place, n)
	}
	if f, _ := strconv.ParseFloat(text, 64); strconv.FormatFloat(f, 'f', -1, 64) == text {
		return statement.BindFloat(place, f)
	}
	return errTooManyDigits
}

func fitsFloat(n int64) bool { return -1<<53 <= n && n <= 1<<53 }

// bindBlob keeps an empty value from being taken for NULL.
func bindBlob(statement *sqlite3.Stmt, place int, value []byte) error {
	if len(value) == 0 {
		return statement.BindZeroBlob(place, 0)
	}
	return statement.BindBlob(place, value)
}

// ownClock respells a time or a timestamp as SQLite's functions do, so that the two compare as text.
func ownClock(text []byte) []byte {
	if at := bytes.IndexByte(text, 'T'); at >= 0 {
		text[at] = ' '
	}
	return bytes.TrimSuffix(bytes.TrimSuffix(text, []byte("Z")), []byte(".000000"))
}

// inserter binds rows that have the layouts of their slots.
type inserter struct {
	*sqlite3.Stmt
	text []byte
}

func (in *inserter) bind(place int, column datatype.Column, v *datatype.Vector, row int) error {
	switch layout := column.Layout; {
	case v.Null[row]:
		return in.BindNull(place)
	case layout == datatype.Int64, layout == datatype.Bool:
		return in.BindInt64(place, v.Ints[row])
	case layout == datatype.Float64:
		return in.BindFloat(place, v.Floats[row])
	case layout == datatype.Blob:
		return bindBlob(in.Stmt, place, v.At(row))
	case layout == datatype.Text:
		return in.BindText(place, string(v.At(row)))
	}
	in.text = column.AppendText(in.text[:0], v, row)
	if !column.Type().IsNumber() {
		return in.BindRawText(place, ownClock(in.text))
	}
	if err := bindNumber(in.Stmt, place, string(in.text), true); err != nil {
		return datatype.Inexact(column.Name, "%s cannot be stored, since %w: round it in the query, or declare the column TEXT", in.text, err)
	}
	return nil
}

// takenForNumber reports a text that a column of numeric affinity would give back as another.
func takenForNumber(text []byte) bool {
	f, err := strconv.ParseFloat(string(bytes.TrimSpace(text)), 64)
	return !errors.Is(err, strconv.ErrSyntax) && bytes.ContainsAny(text, "0123456789") && strconv.FormatFloat(f, 'f', -1, 64) != string(text)
}
