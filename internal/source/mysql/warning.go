package mysql

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	proto "github.com/go-mysql-org/go-mysql/mysql"
)

const (
	// MariaDB keeps few warnings of one statement by default, and can keep most. MySQL keeps 1,024, and
	// wants a privilege to change that.
	fewWarnings, mostWarnings = 64, 65535

	// resultIncomplete is MariaDB's warning that it stopped early, as it does after 1,000 turns of a recursion.
	resultIncomplete = 1931
)

// incomplete are the warnings that say that rows are missing, or that a value was cut or became NULL.
var incomplete = []int{resultIncomplete, proto.ER_CUT_VALUE_GROUP_CONCAT, proto.ER_WARN_ALLOWED_PACKET_OVERFLOWED}

// easilyCut finds what MariaDB cuts at a size that ordinary data reaches. Other statements may warn
// without end, as INSERT IGNORE does of each duplicate.
var easilyCut = regexp.MustCompile(`(?i)\b(?:WITH\s+RECURSIVE|ROWS\s+EXAMINED|GROUP_CONCAT|JSON_ARRAYAGG|JSON_OBJECTAGG)\b`)

// ignoring finds the statements that warn of each duplicate.
var ignoring = regexp.MustCompile(`(?i)\b(?:INSERT|UPDATE)\s+(?:\w+_PRIORITY\s+)?IGNORE\b`)

// keepWarnings is for statements that may warn of every row. The server goes through all the warnings
// that it has kept each time that it runs a trigger or a stored function.
func (c *conn) keepWarnings(count int) error {
	if !c.mariaDB {
		return nil
	}
	return c.run(fmt.Sprintf("SET max_error_count = %d", count))
}

// requireWhole fails on those warnings. Strict mode makes no errors of them in a query, nor in MariaDB's DELETE.
func (c *conn) requireWhole(sql string, count int) error {
	if count == 0 {
		return nil
	}
	warnings, err := c.ask("SHOW WARNINGS")
	for _, warning := range warnings {
		if code, _ := strconv.Atoi(warning[1]); slices.Contains(incomplete, code) {
			return fmt.Errorf("the server's answer is incomplete: %s (warning %d); raise that limit on the server, or ask for less", warning[2], code)
		}
	}
	if c.mariaDB && len(warnings) >= mostWarnings && easilyCut.MatchString(sql) {
		return fmt.Errorf("the server's answer may be incomplete: %d warnings left it no room to say if it cut the %s; remove the cause of them, such as: %s",
			len(warnings), easilyCut.FindString(sql), warnings[0][2])
	}
	return err
}
