package source

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// Grace is how long a server has to act on a cancel, or to answer a commit, once a call's context
// has ended.
const Grace = 3 * time.Second

// Cause says why ctx ended, with a code.
func Cause(ctx context.Context) error { return fault.RunAborted.Default(context.Cause(ctx)) }

// Failure gives err the code unless it has one. Once ctx has ended, err is only an echo of that,
// and the cause takes its place.
func Failure(ctx context.Context, code fault.Code, err error) error {
	switch {
	case err != nil && ctx.Err() != nil:
		return Cause(ctx)
	case errors.Is(err, io.EOF):
		// Not wrapped: the end of a connection must never pass for the end of the rows.
		return code.Errorf("the server closed the connection: %v", err.Error())
	default:
		return code.Default(err)
	}
}

// Linger returns a context that ends Grace after ctx does. A commit runs under it, because to hang
// up on one would turn a known outcome into an unknown one.
func Linger(ctx context.Context) (context.Context, context.CancelFunc) {
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(Grace, cancel) })
	return lingering, func() { stop(); cancel() }
}

// OutcomeUnknown is the failure of a commit that was sent and not answered.
func OutcomeUnknown(err error) error {
	return fault.WriteOutcomeUnknown.Errorf("the commit was sent and no answer came (%w): look at the data before running again", err)
}

// TimedOut is the failure of a statement that the server gave up on at its timeout.
func TimedOut(timeout time.Duration) error {
	return fault.QueryTimeout.Errorf("the database stopped the statement at its timeout of %s", timeout)
}
