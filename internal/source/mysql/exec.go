package mysql

import (
	"context"
	"errors"
	"regexp"

	proto "github.com/go-mysql-org/go-mysql/mysql"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// plainDML matches statements that surely wait for our commit, and leave nothing that a reset does
// not clear, as USE and SET ROLE would.
var plainDML = regexp.MustCompile(`(?i)^(?:\s|--\s.*\n|#.*\n)*(?:INSERT|UPDATE|DELETE|REPLACE|WITH)\b`)

func (db *database) Exec(ctx context.Context, statement source.Statement) (int64, error) {
	s, err := db.begin(ctx, statement.Timeout, changingMode)
	if err != nil {
		return 0, err
	}
	defer s.release()
	if ignoring.MatchString(statement.SQL) && !easilyCut.MatchString(statement.SQL) {
		if err := s.keepWarnings(fewWarnings); err != nil {
			return 0, s.failure(fault.QueryFailed, err)
		}
	}
	plain := plainDML.MatchString(statement.SQL)
	if err := s.startExec(statement); err != nil {
		return 0, s.failure(fault.QueryFailed, err)
	}
	done, err := s.finish(func(payload) {})
	if err != nil && !plain && refusal(err) == nil && !errors.Is(err, errFileRequested) && ctx.Err() == nil {
		// DDL commits by itself.
		return 0, source.OutcomeUnknown(err)
	}
	if err == nil {
		err = s.requireWhole(statement.SQL, done.warnings)
	}
	if err == nil && plain {
		err = s.interrupted()
	}
	if err == nil {
		err = s.commit(fault.QueryFailed)
		s.reusable = plain && err == nil
		return done.affected, err
	}
	return 0, s.failure(fault.QueryFailed, err)
}

func (s *session) startExec(statement source.Statement) error {
	// Some statements, such as CREATE TRIGGER, cannot be prepared.
	if len(statement.Args) == 0 {
		return s.command(proto.COM_QUERY, []byte(statement.SQL))
	}
	prepared, err := s.prepareFor(statement)
	if err != nil {
		return err
	}
	return s.executeWith(prepared, statement.Args)
}
