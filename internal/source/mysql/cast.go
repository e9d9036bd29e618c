package mysql

import (
	"fmt"
	"strconv"
	"strings"

	proto "github.com/go-mysql-org/go-mysql/mysql"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/source"
	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
)

// prepareFor prepares a statement so that its values keep their types. MySQL types a parameter by its
// place alone: it adds ? + ? as doubles, and gives the bytes of SELECT ? back as text.
func (c *conn) prepareFor(statement source.Statement) (prepared, error) {
	plain, err := c.prepare(statement.SQL)
	if err != nil || c.mariaDB || len(plain.parameters) != len(statement.Args) {
		return plain, err
	}
	casts := map[int]string{}
	for i, arg := range statement.Args {
		if kind := castFor(arg, plain.parameters[i]); kind != "" {
			casts[i] = kind
		}
	}
	if len(casts) == 0 {
		return plain, nil
	}
	cast, err := c.prepare(withCasts(statement.SQL, casts))
	if refusedWith(err, proto.ER_PARSE_ERROR) {
		// Some places, such as the bound of a window's frame, take no expression.
		return plain, nil
	}
	// A column with no alias is named by its SQL.
	cast.columns = plain.columns
	return cast, err
}

// castFor is the type that a value must be cast to if the derived one would change it.
func castFor(value datatype.Value, derived field) string {
	switch {
	case value.Null || value.Float:
		return ""
	case value.Type == datatype.Binary && derived.charset != binaryCharset:
		return "BINARY"
	case derived.kind != proto.MYSQL_TYPE_DOUBLE:
		return ""
	case bindKinds[value.Type] == proto.MYSQL_TYPE_LONGLONG:
		if _, err := strconv.ParseInt(value.Text, 10, 64); err == nil || value.Type == datatype.Boolean {
			return "SIGNED"
		}
	case !value.Type.IsNumber():
		return ""
	}
	whole, fraction, _ := strings.Cut(strings.TrimLeft(value.Text, "-0"), ".")
	scale := min(len(fraction), maxScale, max(maxPrecision-len(whole), 0))
	return fmt.Sprintf("DECIMAL(%d,%d)", min(max(len(whole)+scale, 1), maxPrecision), scale)
}

// withCasts casts the placeholders at those places.
func withCasts(sql string, casts map[int]string) string {
	tokens, err := sqltext.Scan(v1alpha1.MySQL, sql)
	if err != nil {
		return sql
	}
	var text strings.Builder
	place := 0
	for _, token := range tokens {
		if token.Kind == sqltext.Placeholder {
			if kind, found := casts[place]; found {
				token.Text = " CAST(? AS " + kind + ")"
			}
			place++
		}
		text.WriteString(token.Text)
	}
	return text.String()
}
