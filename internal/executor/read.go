package executor

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// QuickTime is how long a read may wait for room, and then how long it may run and still be
// answered at once.
const QuickTime = time.Second

const (
	readProtocol = "datapipelines-reads"
	// maxRead bounds the answer to a read: a result that is held in memory, and an outcome with its children's.
	maxRead = heldBytes + 32<<20
)

// line is a connection that carries one read after another, as frames. An HTTP request for each
// would cost as much as a small query.
type line struct {
	conn    io.ReadWriteCloser
	answers *bufio.Reader
	// columns were the last to come, as columnsText. Most answers repeat them.
	columns     Message
	columnsText []byte
}

func (l *line) Close() { l.conn.Close() }

func (c *Client) dialLine(ctx context.Context) (*line, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url+"/reads", nil)
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Connection": {"Upgrade"}, "Upgrade": {readProtocol}}
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	conn, switched := response.Body.(io.ReadWriteCloser)
	if !switched {
		response.Body.Close()
		return nil, fmt.Errorf("the executor answered %s", response.Status)
	}
	return &line{conn: conn, answers: bufio.NewReader(conn)}, nil
}

// Read runs a plan that writes nothing, in one exchange. If the run is quick and its result small,
// that is passed on with the last event, which has all the children, and the executor forgets the run.
// Any other goes on under the ticket that is returned, to be claimed and followed. With wait, a
// full executor waits for room before it fails with ErrNoRoom. Ending ctx stops the run.
func (c *Client) Read(ctx context.Context, assignment *Assignment, wait bool, receive func(Message) error) (ticket string, err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	l, awake := c.lines.Awake()
	if !awake {
		if l, err = c.lines.Get(ctx, func(context.Context, *line) error { return nil }); err != nil {
			return "", err
		}
	}
	keep := context.AfterFunc(ctx, l.Close)
	ticket, err = l.exchange(assignment, wait, receive)
	switch {
	case !keep():
		return ticket, ctx.Err()
	case err == nil, errors.Is(err, ErrNoRoom):
		c.lines.Put(l)
	default:
		l.Close()
	}
	return ticket, err
}

func (l *line) exchange(assignment *Assignment, wait bool, receive func(Message) error) (ticket string, err error) {
	payload, err := json.Marshal(assignment)
	if err != nil {
		return "", err
	}
	kind := frameRead
	if wait {
		kind = frameReadOrWait
	}
	// One write is one packet.
	request := bytes.NewBuffer(make([]byte, 0, frameHeader+len(payload)))
	_ = writeFrame(request, kind, payload) // Memory can always be written.
	if _, err := request.WriteTo(l.conn); err != nil {
		return "", err
	}
	for answer := io.LimitReader(l.answers, maxRead); ; {
		kind, payload, err := readFrame(answer)
		switch {
		case err != nil:
			return "", err
		case kind == frameNoRoom:
			return "", ErrNoRoom
		case kind == frameTicket && len(payload) > 0:
			return fault.Cut(string(payload), maxAnswer), nil
		}
		message, err := l.messageOf(kind, payload)
		if err == nil {
			err = receive(message)
		}
		if err != nil || message.Event != nil && message.Event.Outcome != nil {
			return "", err
		}
	}
}

func (l *line) messageOf(kind frameKind, payload []byte) (Message, error) {
	if kind == frameColumns && bytes.Equal(payload, l.columnsText) {
		return l.columns, nil
	}
	message, err := messageOf(kind, payload)
	if kind == frameColumns && err == nil {
		l.columns, l.columnsText = message, payload
	}
	return message, err
}
