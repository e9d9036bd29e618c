package mysql

import (
	"bytes"
	"errors"
	"io"
	"net"

	proto "github.com/go-mysql-org/go-mysql/mysql"
)

const seedSize = 20

var errClearPassword = errors.New("the server asked for the password in the clear on a connection without TLS: give it TLS, or allow that with sslmode=disable")

// plainLogin is a socket without TLS as the library sees it. It steps in where the server changes
// the method of authentication.
type plainLogin struct {
	net.Conn
	// allowClear is not set where TLS is merely preferred: there any failure, a wrong password
	// included, leads to an attempt without it.
	allowClear, refusedClear bool
	unread                   bytes.Buffer
}

func (l *plainLogin) Read(dst []byte) (int, error) {
	if l.unread.Len() == 0 {
		if err := l.receive(); err != nil {
			return 0, err
		}
	}
	return l.unread.Read(dst)
}

func (l *plainLogin) receive() error {
	if _, err := io.CopyN(&l.unread, l.Conn, headerSize); err != nil {
		return err
	}
	header := wire.Uint32(l.unread.Bytes())
	if _, err := io.CopyN(&l.unread, l.Conn, int64(header&uint32(proto.MaxPayloadLen))); err != nil {
		return err
	}
	change, found := bytes.CutPrefix(l.unread.Bytes()[headerSize:], []byte{proto.EOF_HEADER})
	if !found {
		return nil
	}
	switch method, seed, _ := bytes.Cut(change, []byte{0}); string(method) {
	case proto.AUTH_CLEAR_PASSWORD:
		if l.refusedClear = !l.allowClear; l.refusedClear {
			l.unread.Reset()
			return errClearPassword
		}
	case proto.AUTH_SHA256_PASSWORD, proto.AUTH_CACHING_SHA2_PASSWORD:
		// The library takes the NUL after the seed for a part of it, which garbles a password of 20 bytes or more.
		if len(seed) == seedSize+1 {
			wire.PutUint32(l.unread.Bytes(), header-1)
			l.unread.Truncate(l.unread.Len() - 1)
		}
	}
	return nil
}
