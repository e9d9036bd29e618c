package executor

import (
	"bytes"
	"context"
	"net/http"
	"sync"
	"time"
)

// handleLine turns a connection into a line, and serves its reads until it is closed.
func (rs *runs) handleLine(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Connection", "Upgrade")
	w.Header().Set("Upgrade", lineProtocol)
	w.WriteHeader(http.StatusSwitchingProtocols)
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	l := newLine(conn, buffered)
	defer l.close()
	ctx, hungUp := context.WithCancel(context.Background())
	defer hungUp()
	hands := make(crew)
	defer close(hands)
	var underWay sync.Map // of context.CancelFunc, by number
	for kind, number, content, err := l.receive(maxAssignment); err == nil; kind, number, content, err = l.receive(maxAssignment) {
		if kind == frameAbandon {
			if abandon, found := underWay.Load(number); found {
				abandon.(context.CancelFunc)()
			}
			continue
		}
		// What writes must be claimed before it starts.
		assignment, err := decodeAssignment(content)
		if err != nil || len(assignment.Plan.Writes) > 0 {
			l.send(frameRefused, number, nil)
			continue
		}
		ctx, abandon := context.WithCancel(ctx)
		underWay.Store(number, abandon)
		hands.take(func() {
			rs.read(ctx, assignment, kind == frameReadOrWait, func(answer frame) {
				l.send(answer.kind, number, answer.content)
				underWay.Delete(number)
				abandon()
			})
		})
	}
}

// crew gives a job to a goroutine that is idle, if there is one: growing a new stack is a tenth of a small read.
// They end when it is closed.
type crew chan func()

func (c crew) take(job func()) {
	select {
	case c <- job:
	default:
		go func() {
			for more := true; more; job, more = <-c {
				job()
			}
		}()
	}
}

// read carries one out, and answers once: when it ends, or when QuickTime is over. Up to then, ending ctx stops it.
func (rs *runs) read(ctx context.Context, assignment *Assignment, wait bool, answer func(frame)) {
	var patience time.Duration
	if wait {
		patience = QuickTime
	}
	ticket, err := rs.reserveWithin(ctx, patience, assignment)
	if err != nil {
		answer(frame{kind: frameNoRoom})
		return
	}
	run, execute := rs.start(ticket, false)
	wanted := context.AfterFunc(ctx, func() { rs.release(ticket) })
	conclude := func() {
		if !wanted() {
			answer(frame{kind: frameRefused})
		} else if frames, whole := run.atOnce(); whole {
			answer(frame{frameWhole, frames})
			rs.release(ticket)
		} else {
			answer(frame{frameTicket, []byte(ticket)})
		}
	}
	slow := time.AfterFunc(QuickTime, conclude)
	run.atEnd = func() {
		if slow.Stop() {
			conclude()
		}
	}
	execute()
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
	whole = o.spilled == nil && o.send(&answer, &last) == nil && answer.Len() <= maxRead
	return answer.Bytes(), whole
}
