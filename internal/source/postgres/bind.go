package postgres

import (
	"encoding/base64"
	"encoding/hex"
	"regexp"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// untyped leaves a parameter's type to the server, as a quoted literal does. That lets a STRING be
// compared with a uuid or an enum.
const untyped = 0

var bindTypes = map[datatype.Type]uint32{
	datatype.Boolean: pgtype.BoolOID, datatype.Integer: pgtype.Int4OID, datatype.BigInteger: pgtype.Int8OID,
	datatype.Decimal: pgtype.NumericOID, datatype.BigDecimal: pgtype.NumericOID, datatype.Binary: pgtype.ByteaOID,
	datatype.Date: pgtype.DateOID, datatype.Time: pgtype.TimeOID, datatype.Timestamp: pgtype.TimestamptzOID,
}

// bound is a statement with its parameters, in their text form.
type bound struct {
	sql    string
	types  []uint32
	values [][]byte
	// origins has, for each parameter that settling has added, the place of the one that it repeats.
	origins []int
}

func bind(statement source.Statement) (*bound, error) {
	b := &bound{sql: statement.SQL}
	for _, arg := range statement.Args {
		oid, value := bindTypes[arg.Type], []byte(arg.Text)
		switch {
		case arg.Null:
			value = nil
		case arg.Float:
			oid = pgtype.Float8OID
		case arg.Type == datatype.Binary:
			content, err := base64.StdEncoding.DecodeString(arg.Text)
			if err != nil {
				return nil, err
			}
			value = hex.AppendEncode([]byte(`\x`), content)
		case arg.Type == datatype.Date, arg.Type == datatype.Timestamp:
			value = withEra(value, 0)
		case arg.Type == datatype.BigInteger:
			if _, err := strconv.ParseInt(arg.Text, 10, 64); err != nil {
				oid = pgtype.NumericOID
			}
		}
		b.types, b.values = append(b.types, oid), append(b.values, value)
	}
	return b, nil
}

// prepare makes the unnamed statement. Where the server finds no type for an untyped parameter, as
// in `$1 IS NULL`, that one becomes text and the transaction starts again.
func (tx *transaction) prepare(statement source.Statement) (*bound, []pgconn.FieldDescription, error) {
	b, err := bind(statement)
	if err != nil {
		return nil, nil, err
	}
	var unexplained error
	for {
		description, err := tx.conn.Prepare(tx.ctx, "", b.sql, b.types)
		switch {
		case err == nil:
			return b, description.Fields, nil
		case unexplained != nil:
			return nil, nil, unexplained
		case !refusedWith(err, syntaxOrAccess) || !slices.Contains(b.types, untyped):
			return nil, nil, err
		case !b.settle(refusal(err)):
			// Such as a polymorphic function, whose error names no parameter.
			unexplained = err
			b.settleAll()
		}
		if err := tx.run("ROLLBACK; " + tx.opening); err != nil {
			return nil, nil, err
		}
	}
}

var placeholder = regexp.MustCompile(`\$(\d+)`)

// settle makes text of the parameter that the server complains of, if it names one. A use that is
// at odds with the others gets a parameter of its own, for `$1 IS NULL OR id = $1`.
func (b *bound) settle(refused *pgconn.PgError) bool {
	named := placeholder.FindStringSubmatch(refused.Message)
	if named == nil {
		return false
	}
	number, _ := strconv.Atoi(named[1])
	if number < 1 || number > len(b.types) || b.types[number-1] != untyped {
		return false
	}
	sql, start := []rune(b.sql), int(refused.Position)-1
	switch end := start + len(named[0]); {
	case refused.Code == indeterminateParameter:
		b.types[number-1] = pgtype.TextOID
	case refused.Code == ambiguousParameter && start >= 0 && end <= len(sql) && string(sql[start:end]) == named[0]:
		b.types, b.values = append(b.types, pgtype.TextOID), append(b.values, b.values[number-1])
		b.origins = append(b.origins, number-1)
		b.sql = string(sql[:start]) + "$" + strconv.Itoa(len(b.types)) + string(sql[end:])
	default:
		return false
	}
	return true
}

func (b *bound) settleAll() {
	for i, oid := range b.types {
		if oid == untyped {
			b.types[i] = pgtype.TextOID
		}
	}
}
