package mysql

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-mysql-org/go-mysql/client"
	proto "github.com/go-mysql-org/go-mysql/mysql"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// server is where to connect, and as whom.
type server struct {
	network, address string
	settings         source.Settings
	attempts         []*tls.Config
	timeout          time.Duration
}

func parseConfig(config source.Config) (*server, error) {
	address, err := config.ParseURL("mysql", "mariadb")
	if err != nil {
		return nil, err
	}
	var parameters []string
	if config.Local {
		parameters = []string{"socket"}
	}
	s := &server{}
	if s.settings, err = config.Settings(address, parameters...); err != nil {
		return nil, err
	}
	if s.timeout, err = s.settings.ConnectTimeout(); err != nil {
		return nil, err
	}
	if socket := s.settings["socket"]; socket != "" {
		s.network, s.address, s.attempts = "unix", socket, []*tls.Config{nil}
		return s, nil
	}
	host, port, err := source.SplitHost(address.Host, "3306")
	if err != nil {
		return nil, err
	}
	s.network, s.address = "tcp", net.JoinHostPort(host, strconv.Itoa(int(port)))
	s.attempts, err = config.TLSAttempts(s.settings, host)
	return s, err
}

func (s *server) dial(ctx context.Context) (*conn, error) {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	var failures []string
	for _, security := range s.attempts {
		socket, err := new(net.Dialer).DialContext(ctx, s.network, s.address)
		if err != nil {
			return nil, fault.ConnectionFailed.Errorf("failed to connect: %w", err)
		}
		stop := context.AfterFunc(ctx, func() { socket.Close() })
		c, err := s.handshake(ctx, socket, security)
		if !stop() {
			return nil, fault.ConnectionFailed.Errorf("%s did not answer as MySQL does within %s", s.address, s.timeout)
		} else if err == nil {
			return c, nil
		}
		socket.Close()
		if refused, found := errors.AsType[*proto.MyError](err); found {
			err = refused
		}
		failures = append(failures, err.Error())
	}
	return nil, fault.ConnectionFailed.Errorf("failed to connect to %s: %s", s.address, strings.Join(slices.Compact(failures), "; "))
}

func (s *server) handshake(ctx context.Context, socket net.Conn, security *tls.Config) (_ *conn, err error) {
	// The library indexes into whatever it is sent.
	defer func() {
		if recover() != nil {
			err = errMalformed
		}
	}()
	plain := &plainLogin{Conn: socket, allowClear: len(s.attempts) == 1}
	connected := func(context.Context, string, string) (net.Conn, error) {
		if security == nil {
			return plain, nil
		}
		return socket, nil
	}
	session, err := client.ConnectWithDialer(ctx, s.network, s.address, s.settings["user"], s.settings["password"], s.settings["dbname"], connected,
		func(c *client.Conn) error {
			c.SetTLSConfig(security)
			c.SetAttributes(map[string]string{"program_name": "datapipelines"})
			// What is left is the one dialect of the protocol that every server speaks.
			c.UnsetCapability(proto.CLIENT_DEPRECATE_EOF | proto.CLIENT_QUERY_ATTRIBUTES | proto.CLIENT_SESSION_TRACK)
			return errors.Join(c.SetCollation("utf8mb4_general_ci"), c.SetCapability(proto.CLIENT_LOCAL_FILES),
				c.SetCapability(proto.CLIENT_MULTI_RESULTS), c.SetCapability(proto.CLIENT_PS_MULTI_RESULTS))
		})
	if plain.refusedClear {
		return nil, errClearPassword
	} else if err != nil {
		return nil, err
	}
	c := &conn{server: s, opened: time.Now(), socket: socket, stream: socket}
	if security != nil {
		c.stream = session.Conn.Conn
	}
	c.reader = bufio.NewReaderSize(c.stream, readBuffer)
	return c, c.identify(session.GetConnectionID())
}

// identify asks what the greeting does not say, or may say wrongly.
func (c *conn) identify(greetedAs uint32) error {
	// MariaDB can be told to give any version.
	facts, err := c.ask("SELECT CONCAT(VERSION() /*M! , 'MariaDB' */), CONCAT(@@hostname, ':', @@port), CONNECTION_ID()")
	if err != nil {
		return err
	}
	c.mariaDB, c.instance = strings.Contains(facts[0][0], "MariaDB"), facts[0][1]
	// A proxy may greet with a number of its own, and there is no telling which of the two a KILL would take.
	if id, _ := strconv.ParseUint(facts[0][2], 10, 64); uint32(id) == greetedAs {
		c.id = id
	}
	return nil
}
