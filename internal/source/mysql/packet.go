package mysql

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"slices"
	"time"

	proto "github.com/go-mysql-org/go-mysql/mysql"
)

const (
	readBuffer = 256 << 10
	headerSize = 4
)

var (
	wire         = binary.LittleEndian
	errMalformed = errors.New("the server's answer does not follow the MySQL protocol")
)

// conn is a connection past its handshake.
type conn struct {
	server *server
	// id is the session's number on instance, or 0 if that is in doubt.
	id       uint64
	instance string
	opened   time.Time
	mariaDB  bool

	// stream is socket, or TLS over it.
	socket, stream net.Conn
	reader         *bufio.Reader
	sequence       byte
	// long holds a payload that does not fit the reader's buffer, and out one being sent.
	long, out []byte
}

// Close says goodbye, since a server logs the connections that do not.
func (c *conn) Close() {
	_ = c.socket.SetDeadline(time.Now().Add(100 * time.Millisecond))
	_ = c.command(proto.COM_QUIT, nil)
	c.socket.Close()
}

// receive returns the next payload, which is not empty and is valid until the next call. An error
// packet comes back as a *proto.MyError.
func (c *conn) receive() (payload, error) {
	size, err := c.receiveHeader()
	if err != nil {
		return nil, err
	}
	var data []byte
	if size > readBuffer {
		data, err = c.receiveLong(size)
	} else if data, err = c.reader.Peek(size); err == nil {
		_, err = c.reader.Discard(size)
	}
	switch {
	case err != nil:
		return nil, err
	case len(data) == 0:
		return nil, errMalformed
	case data[0] == proto.ERR_HEADER:
		return nil, errorIn(data[1:])
	}
	return data, nil
}

func errorIn(p payload) error {
	refused := &proto.MyError{Code: uint16(p.fixed(2))}
	// The state is optional.
	if len(p) > 0 && p[0] == '#' {
		p = p[1:]
		refused.State = string(p.bytes(5))
	}
	if p == nil {
		return errMalformed
	}
	refused.Message = string(p)
	return refused
}

func (c *conn) receiveHeader() (size int, err error) {
	header, err := c.reader.Peek(headerSize)
	if err != nil {
		return 0, err
	}
	size, c.sequence = int(wire.Uint32(header))&proto.MaxPayloadLen, header[3]+1
	_, err = c.reader.Discard(headerSize)
	return size, err
}

// receiveLong joins packets: one of the largest size is continued by the next.
func (c *conn) receiveLong(size int) (_ []byte, err error) {
	for c.long = c.long[:0]; err == nil; size, err = c.receiveHeader() {
		start := len(c.long)
		c.long = slices.Grow(c.long, size)[:start+size]
		if _, err := io.ReadFull(c.reader, c.long[start:]); err != nil || size < proto.MaxPayloadLen {
			return c.long, err
		}
	}
	return nil, err
}

// command starts an exchange.
func (c *conn) command(code byte, body []byte) error {
	c.sequence = 0
	return c.send(append([]byte{code}, body...))
}

func (c *conn) send(data []byte) error {
	for {
		size := min(len(data), proto.MaxPayloadLen)
		c.out = append(wire.AppendUint32(c.out[:0], uint32(size)|uint32(c.sequence)<<24), data[:size]...)
		c.sequence++
		if _, err := c.stream.Write(c.out); err != nil {
			return c.lastWords(err)
		} else if size < proto.MaxPayloadLen {
			return nil
		}
		data = data[size:]
	}
}

// lastWords explains a failure to send. A server says why before it hangs up, as on a packet that is too large.
func (c *conn) lastWords(failure error) error {
	_ = c.socket.SetReadDeadline(time.Now().Add(100 * time.Millisecond))
	if _, err := c.receive(); refusal(err) != nil {
		return err
	}
	return failure
}

// payload is what is left to read of a packet. Reading past its end gives zeros, and makes it nil.
type payload []byte

func (p *payload) bytes(size uint64) []byte {
	if size > uint64(len(*p)) {
		*p = nil
		return nil
	}
	taken := (*p)[:size]
	*p = (*p)[size:]
	return taken
}

func (p *payload) fixed(size uint64) (n uint64) {
	for i, b := range p.bytes(size) {
		n |= uint64(b) << (8 * i)
	}
	return n
}

// length reads a length-encoded integer.
func (p *payload) length() uint64 {
	switch first := p.fixed(1); first {
	case 0xfc:
		return p.fixed(2)
	case 0xfd:
		return p.fixed(3)
	case 0xfe:
		return p.fixed(8)
	default:
		return first
	}
}

// text reads a length-encoded string.
func (p *payload) text() []byte {
	if rest := *p; len(rest) > 0 && rest[0] < 0xfb && int(rest[0]) < len(rest) {
		end := 1 + int(rest[0])
		*p = rest[end:]
		return rest[1:end]
	}
	return p.bytes(p.length())
}

// isEOF tells the packet that ends a list from a row that begins with the same byte.
func (p payload) isEOF() bool { return p[0] == proto.EOF_HEADER && len(p) < 9 }
