package mysql

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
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
	connected := func(context.Context, string, string) (net.Conn, error) { return socket, nil }
	session, err := client.ConnectWithDialer(ctx, s.network, s.address, s.settings["user"], s.settings["password"], s.settings["dbname"], connected,
		func(c *client.Conn) error {
			c.SetTLSConfig(security)
			c.SetAttributes(map[string]string{"program_name": "datapipelines"})
			// What is left is the one dialect of the protocol that every server speaks.
			c.UnsetCapability(proto.CLIENT_DEPRECATE_EOF | proto.CLIENT_QUERY_ATTRIBUTES | proto.CLIENT_SESSION_TRACK)
			return errors.Join(c.SetCollation("utf8mb4_general_ci"), c.SetCapability(proto.CLIENT_LOCAL_FILES),
				c.SetCapability(proto.CLIENT_MULTI_RESULTS), c.SetCapability(proto.CLIENT_PS_MULTI_RESULTS))
		})
	if err != nil {
		return nil, err
	}
	c := &conn{server: s, id: session.GetConnectionID(), socket: socket, stream: session.Conn.Conn}
	c.reader = bufio.NewReaderSize(c.stream, readBuffer)
	facts, err := c.ask("SELECT VERSION(), CONCAT(@@hostname, ':', @@port)")
	if err != nil {
		return nil, err
	}
	c.mariaDB, c.instance = strings.Contains(facts[0][0], "MariaDB"), facts[0][1]
	return c, nil
}

// watch ends the connection, here and on the server, when ctx ends. The function that it returns
// calls that off or waits for it, and reports whether the connection lives.
func (c *conn) watch(ctx context.Context) (unwatch func() bool) {
	killed := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(killed)
		c.socket.Close()
		c.kill()
	})
	return sync.OnceValue(func() bool {
		if stop() {
			return true
		}
		<-killed
		return false
	})
}

// kill stops the statement by ending its session. KILL QUERY would miss one that is just starting.
func (c *conn) kill() {
	ctx, cancel := context.WithTimeout(context.Background(), source.Grace)
	defer cancel()
	killer, err := c.server.dial(ctx)
	if err != nil {
		return
	}
	defer killer.Close()
	// Behind a load balancer, the same number on another server is somebody else's session.
	if killer.instance == c.instance {
		_ = killer.socket.SetDeadline(time.Now().Add(source.Grace))
		_ = killer.run(fmt.Sprintf("KILL CONNECTION %d", c.id))
	}
}
