package executor

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"
)

// QuickTime is how long a read may wait for room, and then how long it may run and still be
// answered in the same call.
const QuickTime = time.Second

// maxRead bounds the answer to a read: a result that is held in memory, and an outcome with its children's.
const maxRead = heldBytes + 8<<20

// Read runs a plan that writes nothing, in one call. If the run is quick and its result small, that
// is passed on with the last event, which has all the children, and the executor forgets the run.
// Any other goes on under the ticket that is returned, to be claimed and followed. With wait, a
// full executor waits for room before it fails with ErrNoRoom. Ending ctx stops the run.
func (c *Client) Read(ctx context.Context, assignment *Assignment, wait bool, receive func(Message) error) (ticket string, err error) {
	request, err := json.Marshal(assignment)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	body, err := c.open(ctx, http.MethodPost, "/read?wait="+strconv.FormatBool(wait), bytes.NewReader(request))
	if err != nil {
		return "", err
	}
	defer body.Close()
	answer, err := io.ReadAll(io.LimitReader(body, maxRead))
	if err != nil {
		return "", err
	}
	if ticket, goesOn := bytes.CutPrefix(answer, []byte{byte(frameTicket)}); goesOn && len(ticket) > 0 {
		return string(ticket), nil
	}
	for frames := bytes.NewReader(answer); ; {
		message, err := readMessage(frames)
		if err == nil {
			err = receive(message)
		}
		if err != nil || message.Event != nil && message.Event.Outcome != nil {
			return "", err
		}
	}
}

func (rs *runs) handleRead(w http.ResponseWriter, r *http.Request) {
	assignment := readAssignment(w, r)
	if assignment == nil {
		return
	}
	if len(assignment.Plan.Writes) > 0 {
		http.Error(w, "a plan that writes must be claimed before it starts", http.StatusBadRequest)
		return
	}
	ticket, err := rs.reserve(assignment)
	if err != nil && r.FormValue("wait") == "true" {
		ticket, err = rs.awaitRoom(r.Context(), assignment)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	run := rs.start(ticket, false)
	patience := time.NewTimer(QuickTime)
	defer patience.Stop()
	select {
	case <-run.ended:
	case <-patience.C:
	case <-r.Context().Done():
		rs.release(ticket)
		return
	}
	answer, whole := run.atOnce()
	if whole {
		rs.release(ticket)
	} else {
		answer = append([]byte{byte(frameTicket)}, ticket...) // If it is lost, the run expires.
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Length", strconv.Itoa(len(answer)))
	_, _ = w.Write(answer)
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
	whole = o.spilled == nil && o.send(&answer, &last) == nil && answer.Len() <= maxRead
	return answer.Bytes(), whole
}
