package sqltext

import "strings"

// The dialects in this file are only ever explained, never run: no Datasource has them.

// nextBigQuery knows the tokens of BigQuery and Spark. A string's r or b is part of its token.
func nextBigQuery(s string) (Kind, int) {
	prefix := span(s[:min(len(s), 2)], func(c byte) bool { return c|' ' == 'r' || c|' ' == 'b' })
	switch rest := s[prefix:]; {
	case strings.HasPrefix(rest, `'''`) || strings.HasPrefix(rest, `"""`):
		return Literal, tripleQuoted(s, prefix)
	case strings.HasPrefix(rest, "'") || strings.HasPrefix(rest, `"`):
		return Literal, quoted(s, prefix, true)
	case strings.HasPrefix(s, "--"):
		return nextPostgres(s)
	default:
		return nextMySQL(s)
	}
}

func tripleQuoted(s string, start int) int {
	quotes := s[start : start+3]
	for i := start + len(quotes); i < len(s); i++ {
		if s[i] == '\\' {
			i++
		} else if strings.HasPrefix(s[i:], quotes) {
			return i + len(quotes)
		}
	}
	return -1
}

// nextSnowflake knows where Snowflake and Redshift differ from PostgreSQL.
func nextSnowflake(s string) (Kind, int) {
	switch {
	case s[0] == '\'':
		return Literal, quoted(s, 0, true)
	case strings.HasPrefix(s, "//"):
		return Space, span(s, func(c byte) bool { return c != '\n' })
	case strings.HasPrefix(s, "/*"):
		return Space, blockComment(s, false)
	default:
		return nextPostgres(s)
	}
}
