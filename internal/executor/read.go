package executor

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// QuickTime is how long a read may wait for room, and then how long it may run and still be
// answered at once.
const QuickTime = time.Second

// maxRead bounds the answer to a read: a result that is held in memory, and an outcome with its children's.
const maxRead = heldBytes + 32<<20

var errLineClosed = errors.New("the connection to the executor has ended")

// Read runs a plan that writes nothing, in one exchange. If the run is quick and its result small,
// that is passed on with the last event, which has all the children, and the executor forgets the run.
// Any other goes on under the ticket that is returned, to be claimed and followed. With wait, a
// full executor waits for room before it fails with ErrNoRoom. Ending ctx stops the run.
func (c *Client) Read(ctx context.Context, assignment *Assignment, wait bool, receive func(Message) error) (ticket string, err error) {
	question := frame{kind: frameRead}
	if wait {
		question.kind = frameReadOrWait
	}
	if question.content, err = json.Marshal(assignment); err != nil {
		return "", err
	}
	a, err := c.asking(ctx)
	if err != nil {
		return "", err
	}
	answer, err := a.ask(ctx, question)
	switch {
	case err != nil:
		return "", err
	case answer.kind == frameWhole:
		return "", passOn(bytes.NewReader(answer.content), receive)
	case answer.kind == frameTicket && len(answer.content) > 0:
		return fault.Cut(string(answer.content), maxAnswer), nil
	case answer.kind == frameNoRoom:
		return "", ErrNoRoom
	default:
		return "", errors.New("the executor has refused the read")
	}
}

// passOn reads frames up to the last event.
func passOn(frames *bytes.Reader, receive func(Message) error) error {
	for {
		message, err := readMessage(frames, frames.Len())
		if err == nil {
			err = receive(message)
		}
		if err != nil || message.Event != nil && message.Event.Outcome != nil {
			return err
		}
	}
}

// asking gives the client's line, which one caller at a time may dial.
func (c *Client) asking(ctx context.Context) (*asker, error) {
	if a := c.asker.Load(); a.isOpen() {
		return a, nil
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if err := c.dialing.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer c.dialing.Release(1)
	if a := c.asker.Load(); a.isOpen() {
		return a, nil
	}
	conn, err := c.upgrade(ctx)
	if err != nil {
		return nil, err
	}
	a := &asker{line: newLine(conn, conn), waiting: map[uint64]chan frame{}}
	go a.listen()
	c.asker.Store(a)
	return a, nil
}

func (c *Client) upgrade(ctx context.Context) (io.ReadWriteCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url+"/line", nil)
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Connection": {"Upgrade"}, "Upgrade": {lineProtocol}}
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	conn, switched := response.Body.(io.ReadWriteCloser)
	if !switched {
		response.Body.Close()
		return nil, fmt.Errorf("the executor answered %s", response.Status)
	}
	return conn, nil
}

type frame struct {
	kind    frameKind
	content []byte
}

// asker is the client's end of a line.
type asker struct {
	*line

	mu      sync.Mutex
	asked   uint64
	waiting map[uint64]chan frame
}

func (a *asker) isOpen() bool {
	if a == nil {
		return false
	}
	select {
	case <-a.closed:
		return false
	default:
		return true
	}
}

func (a *asker) ask(ctx context.Context, question frame) (frame, error) {
	answered, patience := make(chan frame, 1), time.NewTimer(callTimeout)
	defer patience.Stop()
	a.mu.Lock()
	a.asked++
	number := a.asked
	a.waiting[number] = answered
	a.mu.Unlock()

	a.send(question.kind, number, question.content)
	select {
	case answer := <-answered:
		return answer, nil
	case <-ctx.Done():
		// The read is answered all the same, which takes it out of waiting.
		a.send(frameAbandon, number, nil)
		return frame{}, ctx.Err()
	case <-patience.C:
		a.close()
		return frame{}, context.DeadlineExceeded
	case <-a.closed:
		return frame{}, errLineClosed
	}
}

// listen hands each answer to its read.
func (a *asker) listen() {
	defer a.close()
	for {
		kind, number, content, err := a.receive(maxRead)
		a.mu.Lock()
		answered := a.waiting[number]
		delete(a.waiting, number)
		a.mu.Unlock()
		if err != nil || answered == nil {
			return
		}
		answered <- frame{kind, content}
	}
}
