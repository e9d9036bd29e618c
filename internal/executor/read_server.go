package executor

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"time"
)

// handleReads turns a connection into a line, and serves its reads until it is closed.
func (rs *runs) handleReads(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Connection", "Upgrade")
	w.Header().Set("Upgrade", readProtocol)
	w.WriteHeader(http.StatusSwitchingProtocols)
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer conn.Close()
	// Reading on while a run is under way is what notices a client that has hung up.
	ctx, hungUp := context.WithCancel(context.Background())
	asked := make(chan frame)
	go func() {
		defer close(asked)
		defer hungUp()
		for kind, payload, err := readFrame(buffered); err == nil; kind, payload, err = readFrame(buffered) {
			asked <- frame{kind, payload}
		}
	}()
	for request := range asked {
		// What writes must be claimed before it starts.
		if assignment, err := decodeAssignment(bytes.NewReader(request.payload)); err != nil || len(assignment.Plan.Writes) > 0 {
			conn.Close()
		} else {
			rs.read(ctx, conn, assignment, request.kind == frameReadOrWait)
		}
	}
}

type frame struct {
	kind    frameKind
	payload []byte
}

// read answers one. A client that does not get its answer has hung up.
func (rs *runs) read(ctx context.Context, w io.Writer, assignment *Assignment, wait bool) {
	ticket, err := rs.reserve(assignment)
	if err != nil && wait {
		ticket, err = rs.awaitRoom(ctx, assignment)
	}
	if err != nil {
		_ = writeFrame(w, frameNoRoom, nil)
		return
	}
	run, patience := rs.start(ticket, false), time.NewTimer(QuickTime)
	defer patience.Stop()
	select {
	case <-run.ended:
	case <-patience.C:
	case <-ctx.Done():
	}
	if answer, whole := run.atOnce(); whole {
		_, _ = w.Write(answer)
	} else if ctx.Err() == nil && writeFrame(w, frameTicket, []byte(ticket)) == nil {
		return
	}
	rs.release(ticket)
}

// awaitRoom reserves a run once others have made room for it.
func (rs *runs) awaitRoom(ctx context.Context, assignment *Assignment) (ticket string, err error) {
	ctx, cancel := context.WithTimeout(ctx, QuickTime)
	defer cancel()
	for {
		rs.mu.Lock()
		if rs.freed == nil {
			rs.freed = make(chan struct{})
		}
		freed, draining := rs.freed, rs.draining
		rs.mu.Unlock()
		if ticket, err = rs.reserve(assignment); draining || !errors.Is(err, ErrNoRoom) {
			return ticket, err
		}
		select {
		case <-freed:
		case <-ctx.Done():
			return "", ErrNoRoom
		}
	}
}

// atOnce gives the frames of the result and the last event, if the run has ended and they are few.
func (o *output) atOnce() (frames []byte, whole bool) {
	select {
	case <-o.ended:
	default:
		return nil, false
	}
	// Nothing changes any more.
	last := o.events[len(o.events)-1]
	last.Children = nil
	for _, event := range o.events {
		last.Children = append(last.Children, event.Children...)
	}
	var answer bytes.Buffer
	whole = o.spilled == nil && o.send(&answer, &last) == nil
	return answer.Bytes(), whole
}
