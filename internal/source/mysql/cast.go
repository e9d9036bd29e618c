package mysql

import (
	"fmt"
	"slices"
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
	casts := make([]string, len(statement.Args))
	for i, arg := range statement.Args {
		casts[i] = castFor(arg, plain.parameters[i])
	}
	sql := withCasts(statement.SQL, casts)
	if sql == statement.SQL {
		return plain, nil
	}
	cast, err := c.prepare(sql)
	if refusedWith(err, proto.ER_PARSE_ERROR) {
		// Some places take no expression.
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

// withCasts casts each placeholder that has a type. It leaves those of a division, since a decimal
// quotient has only four more places than its dividend, and those that bound a window's frame.
func withCasts(sql string, casts []string) string {
	if strings.Join(casts, "") == "" {
		return sql
	}
	tokens, err := sqltext.Scan(v1alpha1.MySQL, sql)
	if err != nil {
		return sql
	}
	var text strings.Builder
	var before sqltext.Token
	for i, token := range tokens {
		if token.Kind == sqltext.Placeholder && len(casts) > 0 {
			after := firstWord(tokens[i+1:])
			if casts[0] != "" && !before.Is("/") && !slices.ContainsFunc([]string{"/", "preceding", "following"}, after.Is) {
				token.Text = " CAST(? AS " + casts[0] + ")"
			}
			casts = casts[1:]
		}
		if text.WriteString(token.Text); token.Kind != sqltext.Space {
			before = token
		}
	}
	return text.String()
}

func firstWord(tokens []sqltext.Token) (first sqltext.Token) {
	if at := slices.IndexFunc(tokens, func(token sqltext.Token) bool { return token.Kind != sqltext.Space }); at >= 0 {
		first = tokens[at]
	}
	return first
}
