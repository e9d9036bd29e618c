package executor

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"runtime"
	"sync"
)

const (
	lineProtocol = "datapipelines-line"
	// numberBytes begin the payload of each frame on a line, and say which read it is about.
	numberBytes = 8
	// A line's buffers are of lineBuffer bytes, and grow only for a moment.
	lineBuffer = 64 << 10
)

// line is one end of a connection that carries many reads at once. Frames that are sent at about the same
// time share a write, and so wake the other end once: an exchange for each read would cost as much as a small query.
type line struct {
	conn     io.WriteCloser
	incoming *bufio.Reader

	mu       sync.Mutex
	outgoing []byte
	// wake tells the writer of outgoing frames.
	wake chan struct{}

	close  func()
	closed chan struct{}
}

func newLine(conn io.WriteCloser, incoming io.Reader) *line {
	l := &line{conn: conn, incoming: bufio.NewReaderSize(incoming, lineBuffer), wake: make(chan struct{}, 1), closed: make(chan struct{})}
	l.close = sync.OnceFunc(func() {
		close(l.closed)
		conn.Close()
	})
	go l.write()
	return l
}

// send does not wait. If the frame cannot be written, the line closes.
func (l *line) send(kind frameKind, number uint64, content []byte) {
	l.mu.Lock()
	l.outgoing = appendHeader(l.outgoing, kind, numberBytes+len(content))
	l.outgoing = append(binary.LittleEndian.AppendUint64(l.outgoing, number), content...)
	l.mu.Unlock()
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

func (l *line) write() {
	defer l.close()
	for frames := []byte(nil); ; frames = frames[:0] {
		select {
		case <-l.wake:
		case <-l.closed:
			return
		}
		// Senders that wait only for a core get to join this write. With none, it goes on at once.
		runtime.Gosched()
		l.mu.Lock()
		frames, l.outgoing = l.outgoing, frames
		l.mu.Unlock()
		if _, err := l.conn.Write(frames); err != nil {
			return
		}
		if cap(frames) > lineBuffer {
			frames = nil
		}
	}
}

// receive is for one goroutine. It takes a frame with up to limit bytes of content.
func (l *line) receive(limit int) (kind frameKind, number uint64, content []byte, err error) {
	kind, payload, err := readFrame(l.incoming, numberBytes+limit)
	if err != nil {
		return 0, 0, nil, err
	} else if len(payload) < numberBytes {
		return 0, 0, nil, errors.New("a frame names no read")
	}
	return kind, binary.LittleEndian.Uint64(payload), payload[numberBytes:], nil
}
