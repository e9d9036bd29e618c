package mysql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	proto "github.com/go-mysql-org/go-mysql/mysql"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// writeSettings keep a 0 in an AUTO_INCREMENT column a 0.
const writeSettings = "SET sql_mode = CONCAT(@@sql_mode, ',NO_AUTO_VALUE_ON_ZERO'), sql_safe_updates = 0"

func (db *database) Write(ctx context.Context, table source.Table, rows datatype.Rows) (int64, error) {
	s, err := db.begin(ctx, table.Timeout, changingMode, writeSettings)
	if err != nil {
		return 0, err
	}
	defer s.release()
	watched := &source.Watched{Rows: rows}
	count, err := s.write(table, watched)
	switch {
	case watched.Failure != nil:
		return 0, watched.Failure
	case refusedWith(err, valueErrors...):
		return 0, s.failure(fault.ValueInexact, err)
	case err != nil:
		return 0, s.failure(fault.WriteFailed, err)
	}
	if err := s.commit(fault.WriteFailed); err != nil {
		return 0, err
	}
	s.reusable = true
	return count, nil
}

// valueErrors are the server's ways to say that a value does not fit. Each names the column.
var valueErrors = []uint16{
	proto.ER_WARN_DATA_OUT_OF_RANGE, proto.WARN_DATA_TRUNCATED, proto.ER_TRUNCATED_WRONG_VALUE,
	proto.ER_TRUNCATED_WRONG_VALUE_FOR_FIELD, proto.ER_DATA_TOO_LONG, invalidJSON,
}

const invalidJSON = 3140

func (s *session) write(table source.Table, rows datatype.Rows) (count int64, err error) {
	t, valid := parseTarget(table)
	if !valid {
		return 0, table.Missing()
	}
	if table.Adapts() {
		rows, err = table.Fit(structure{s, t.name}, rows)
	}
	if err == nil {
		err = s.describe(t, table, rows.Columns())
	}
	if err == nil {
		rows, err = datatype.Convert(rows, t.slots)
	}
	switch {
	case err != nil:
		return 0, err
	case table.Mode == v1alpha1.WriteMerge:
		return s.merge(table, t, rows)
	case table.Mode == v1alpha1.WriteReplace:
		return s.replace(table, t, rows)
	default:
		return s.fill(t, rows)
	}
}

// fill adds the rows in the quickest way that the server allows.
func (s *session) fill(t *target, rows datatype.Rows) (int64, error) {
	bulk, err := s.ask("SELECT 1 FROM DUAL WHERE @@local_infile")
	if err != nil {
		return 0, err
	} else if len(bulk) == 0 {
		return s.insert(t, rows)
	}
	parted := &untilNull{Rows: rows, required: t.required}
	loaded, err := s.load(t, parted)
	if err != nil || parted.held == nil {
		return loaded, err
	}
	inserted, err := s.insert(t, parted)
	return loaded + inserted, err
}

func (s *session) replace(table source.Table, t *target, rows datatype.Rows) (int64, error) {
	old := source.Statement{SQL: " FROM " + t.name, Args: table.Window.Args}
	if table.Window.SQL != "" {
		old.SQL += " WHERE (" + table.Window.SQL + "\n)"
	}
	if err := s.empty(table, t, old); err != nil {
		return 0, err
	}
	count, err := s.fill(t, rows)
	if err != nil || table.Window.SQL == "" {
		return count, err
	}
	if err := s.keepWarnings(mostWarnings); err != nil {
		return 0, err
	}
	if err := s.do(source.Statement{SQL: "SELECT count(*) INTO @inside" + old.SQL, Args: old.Args}); err != nil {
		return 0, err
	}
	counted, err := s.ask("SELECT @inside")
	if err != nil {
		return 0, err
	}
	inside, _ := strconv.ParseInt(counted[0][0], 10, 64)
	return count, table.Strays(count, inside)
}

func (s *session) do(statement source.Statement) error {
	if err := s.startExec(statement); err != nil {
		return err
	}
	done, err := s.finish(func(payload) {})
	if err != nil {
		return err
	}
	return s.requireWhole(statement.SQL, done.warnings)
}

func (s *session) runAll(statements ...string) error {
	for _, sql := range statements {
		if err := s.run(sql); err != nil {
			return err
		}
	}
	return nil
}

// turn makes the replaces and merges of one table take turns; their row locks alone would deadlock.
func (t *target) turn() string {
	return fmt.Sprintf("DO GET_LOCK(CONCAT('datapipelines ', LEFT(SHA2(CONCAT(%s, '.', %s), 256), 40)), 86400)", t.schema, t.table)
}

// empty deletes the old rows, which the statement gives from its FROM on. TRUNCATE would commit.
func (s *session) empty(table source.Table, t *target, old source.Statement) error {
	referrers, err := s.ask(fmt.Sprintf(`SELECT TABLE_NAME, DELETE_RULE, CONSTRAINT_SCHEMA = %[1]s AND TABLE_NAME = %[2]s
		FROM information_schema.REFERENTIAL_CONSTRAINTS WHERE UNIQUE_CONSTRAINT_SCHEMA = %[1]s AND REFERENCED_TABLE_NAME = %[2]s`, t.schema, t.table))
	if err != nil {
		return err
	}
	checks := "0"
	for _, referrer := range referrers {
		name, rule, itself := referrer[0], referrer[1], referrer[2] == "1"
		if err := table.Cascades(name, itself); err != nil && rule != "RESTRICT" && rule != "NO ACTION" {
			return err
		} else if !itself {
			checks = "1"
		}
	}
	// The server hides the foreign keys of tables on which the user has no rights, yet cascades
	// into them. With checks off it does not.
	if err := s.runAll(t.turn(), "SET foreign_key_checks = "+checks); err != nil {
		return err
	}
	if err := s.do(source.Statement{SQL: "DELETE" + old.SQL, Args: old.Args}); err != nil {
		return err
	}
	return s.run("SET foreign_key_checks = 1")
}

// stored reads the answer to a statement that was sent rows, and fails unless it took each of them
// as it was. LOAD DATA LOCAL makes warnings of errors, and goes on.
func (s *session) stored(rows int64) error {
	done, err := s.receiveAnswer()
	if err != nil {
		return err
	}
	if done.warnings > 0 {
		warnings, err := s.ask("SHOW WARNINGS LIMIT 1")
		if err != nil || len(warnings) == 0 {
			return cmp.Or(err, errors.New("the server warned of a row, and did not say why"))
		}
		code, _ := strconv.ParseUint(warnings[0][1], 10, 16)
		return &proto.MyError{Code: uint16(code), Message: warnings[0][2]}
	}
	if done.affected != rows {
		return fmt.Errorf("the server stored %d of %d rows", done.affected, rows)
	}
	return nil
}

// appendText appends a value that is neither NULL nor bytes, as the server reads it.
func appendText(dst []byte, column *datatype.Column, v *datatype.Vector, row int) []byte {
	switch column.Layout {
	case datatype.Float32, datatype.Float64:
		// The server reads a double, and then narrows it.
		return datatype.AppendFloat(dst, v.Floats[row], 64)
	case datatype.LocalMicros:
		days, clock := datatype.SplitTimestamp(v.Ints[row])
		return datatype.AppendClock(append(datatype.AppendDate(dst, days), ' '), clock)
	default:
		return column.AppendText(dst, v, row)
	}
}
