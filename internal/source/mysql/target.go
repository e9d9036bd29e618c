package mysql

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	proto "github.com/go-mysql-org/go-mysql/mysql"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// target is a table, with those of its columns that are written, in the order of the rows' own.
type target struct {
	// name is the quoted identifier. schema and table are its parts as SQL expressions.
	name, schema, table string
	// qualifier is the quoted schema and its dot, if the name has them.
	qualifier string
	// columns are quoted.
	columns []string
	slots   []datatype.Slot
	// required has the places of those that neither hold a NULL nor number a row in its place.
	required []int
}

// parseTarget spells a table's name anew.
func parseTarget(given source.Table) (t *target, valid bool) {
	schema, table, valid := given.Parts()
	t = &target{name: quote(table), schema: "DATABASE()", table: literal(table)}
	if schema != "" {
		t.qualifier, t.schema = quote(schema)+".", literal(schema)
		t.name = t.qualifier + t.name
	}
	return t, valid
}

func quote(name string) string   { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }
func literal(name string) string { return "'" + proto.Escape(name) + "'" }

// describe gives the target its columns.
func (s *session) describe(t *target, table source.Table, columns []datatype.Column) error {
	described, err := s.ask("SHOW FULL COLUMNS FROM " + t.name)
	if refusedWith(err, proto.ER_NO_SUCH_TABLE, proto.ER_BAD_DB_ERROR, proto.ER_WRONG_TABLE_NAME) {
		return table.Missing()
	} else if err != nil {
		return err
	}
	names := make([]string, len(described))
	for i, row := range described {
		names[i] = row[0]
	}
	places, err := table.Match(columns, names)
	if err != nil {
		return err
	}
	for i, place := range places {
		declared, collation, nullable, extra := described[place][1], described[place][2], described[place][3] == "YES", described[place][6]
		if strings.Contains(extra, " GENERATED") {
			// MariaDB's LOAD DATA would drop the values without a warning.
			return fmt.Errorf("column %q of %s is generated: leave it out of the query", names[place], t.name)
		}
		if !nullable && !strings.Contains(extra, "auto_increment") {
			t.required = append(t.required, i)
		}
		slot := slotOf(declared, collation, nullable)
		if isBit(slot) && columns[i].Layout == datatype.Blob {
			slot = datatype.Slot{Type: declared, Layout: datatype.Blob}
		}
		t.columns, t.slots = append(t.columns, quote(names[place])), append(t.slots, slot)
	}
	return s.requireTransactions(t)
}

func (s *session) requireTransactions(t *target) error {
	engines, err := s.ask(fmt.Sprintf(`SELECT t.ENGINE, e.TRANSACTIONS FROM information_schema.TABLES t
		LEFT JOIN information_schema.ENGINES e ON e.ENGINE = t.ENGINE WHERE t.TABLE_SCHEMA = %s AND t.TABLE_NAME = %s`, t.schema, t.table))
	switch {
	case err != nil:
		return err
	case len(engines) == 0 || engines[0][0] == "":
		return errors.New(t.name + " is a view: name the table behind it")
	case engines[0][1] != "YES":
		return fmt.Errorf("%s is a %s table, which cannot undo a write that fails: ALTER TABLE it to ENGINE = InnoDB", t.name, engines[0][0])
	}
	return nil
}

// The days of 0000-01-01 and 9999-12-31. A server may read the text of a date outside them as another.
const firstDay, lastDay = -719528, 2932896

var (
	declaration = regexp.MustCompile(`^(\w*)(?:\((\d+))?`)
	wholeNumber = regexp.MustCompile(`^\s*[-+]?\d+\s*$`)
	integerBits = map[string]int{"tinyint": 8, "smallint": 16, "mediumint": 24, "int": 32, "bigint": 64}
	textBytes   = map[string]int{"tinytext": 1<<8 - 1, "text": 1<<16 - 1, "mediumtext": 1<<24 - 1}
	plainSlots  = map[string]datatype.Slot{
		"float": {Layout: datatype.Float32, Finite: true}, "double": {Layout: datatype.Float64, Finite: true},
		"decimal": {Layout: datatype.Numeric}, "time": {Layout: datatype.Clock},
		"json": {Layout: datatype.Text, Misreads: roundedNumber},
		// The server would read 26 as 2026.
		"year":      {Layout: datatype.Int64, Min: 1901, Max: 2155},
		"date":      {Layout: datatype.Days, Min: firstDay, Max: lastDay},
		"datetime":  {Layout: datatype.LocalMicros, Min: firstDay * datatype.MicrosPerDay, Max: (lastDay+1)*datatype.MicrosPerDay - 1},
		"timestamp": {Layout: datatype.LocalMicros, Min: 1, Max: (lastDay+1)*datatype.MicrosPerDay - 1},
	}
	binaryTypes = regexp.MustCompile(`binary|blob|geom|point|linestring|polygon|vector`)
)

// slotOf says what a column can hold. The server checks much of it too, but it cuts trailing spaces
// without a warning.
func slotOf(declared, collation string, nullable bool) datatype.Slot {
	parts := declaration.FindStringSubmatch(declared)
	name, bits := parts[1], integerBits[parts[1]]
	length, _ := strconv.Atoi(parts[2])
	slot, plain := plainSlots[name]
	switch {
	case plain:
		// MariaDB would store the current time in its place.
		slot.NotNull = name == "timestamp" && !nullable
	case name == "bit":
		slot = unsignedSlot(length)
	case bits > 0 && strings.Contains(declared, "unsigned"):
		slot = unsignedSlot(bits)
	case bits > 0:
		slot = datatype.IntegerSlot(declared, bits)
	case binaryTypes.MatchString(name):
		slot.Layout = datatype.Blob
	case name == "enum", name == "set":
		// A number that is no member would be taken for the place of one.
		slot = datatype.Slot{Layout: datatype.Text, Misreads: func(text []byte) ([]byte, bool) {
			return text, wholeNumber.Match(text) && !strings.Contains(declared, "'"+string(text)+"'")
		}}
	case name == "char", name == "varchar":
		slot = datatype.Slot{Layout: datatype.Text, MaxChars: length, Padded: name == "char"}
	case strings.HasPrefix(collation, "utf8"):
		slot = datatype.Slot{Layout: datatype.Text, MaxBytes: textBytes[name]}
	default:
		slot = datatype.Slot{Layout: datatype.Text, MaxChars: textBytes[name]}
	}
	slot.Type = declared
	return slot
}

// isBit reports a BIT column, which takes either a number or bytes.
func isBit(slot datatype.Slot) bool { return strings.HasPrefix(slot.Type, "bit") }

func unsignedSlot(bits int) datatype.Slot {
	if bits == 64 {
		return datatype.Slot{Layout: datatype.Int128}
	}
	return datatype.Slot{Layout: datatype.Int64, Max: math.MaxInt64 >> (63 - bits)}
}
