package source_test

import (
	"bytes"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// relay stands between a driver and its server, and can cut their connections.
type relay struct {
	accepted atomic.Int32
	// lastWords are what a driver says, after which it hears no more.
	lastWords []byte

	mutex sync.Mutex
	open  []net.Conn
}

// listen serves each connection to a loopback port until the test ends, and returns its address.
func listen(t *testing.T, serve func(net.Conn)) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go serve(conn)
		}
	}()
	return listener.Addr().String()
}

func (f *fixture) through(r *relay) *fixture {
	address := f.Address(f.t)
	server := address.Host
	address.Host, address.RawQuery = listen(f.t, func(driver net.Conn) { r.serve(driver, server) }), "sslmode=disable"
	return f.with(source.Config{URL: address.String()})
}

func (r *relay) serve(driver net.Conn, address string) {
	defer driver.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	r.accepted.Add(1)
	r.mutex.Lock()
	r.open = append(r.open, driver, server)
	r.mutex.Unlock()
	go func() {
		_, _ = io.Copy(driver, server)
		driver.Close()
		server.Close()
	}()
	defer func() { _ = server.(*net.TCPConn).CloseWrite() }()
	for data := make([]byte, 64<<10); ; {
		size, err := driver.Read(data)
		if err != nil {
			return
		}
		if r.lastWords != nil && bytes.Contains(data[:size], r.lastWords) {
			driver.Close()
		}
		_, _ = server.Write(data[:size])
	}
}

func (r *relay) cut() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, conn := range r.open {
		conn.Close()
	}
}

func TestAConnectionIsReusedAndReplacedIfItDiedWhileIdle(t *testing.T) {
	on(t, everyServer, func(f *fixture) {
		f.client("CREATE TABLE t (v int)")
		r := &relay{}
		relayed := f.through(r)
		for range 3 {
			f.Expect(relayed.exec("INSERT INTO t VALUES (1)")).To(BeEquivalentTo(1))
			f.Expect(relayed.query("SELECT min(v) FROM t")).To(row("1"))
		}
		f.Expect(r.accepted.Load()).To(BeEquivalentTo(1))
		r.cut()
		f.Expect(relayed.exec("INSERT INTO t VALUES (1)")).To(BeEquivalentTo(1))
		f.Expect(f.client("SELECT count(*) FROM t")).To(lines("4"))
	})
}

func TestASourceCutHalfwayLeavesTheTargetItsOldRows(t *testing.T) {
	on(t, everyServer, func(f *fixture) {
		f.client("CREATE TABLE t (n int, pad text); INSERT INTO t VALUES (-1, '')")
		r := &relay{}
		rows, err := f.through(r).db.Query(f.t.Context(), source.Statement{SQL: "SELECT n, repeat('x', 1000) AS pad FROM (" + f.series(100_000) + ") s"})
		f.Expect(err).NotTo(HaveOccurred())
		defer rows.Close()
		cutting := &interrupted{Rows: rows, between: func() error { r.cut(); return nil }}
		f.Expect(errorOf(f.db.Write(f.t.Context(), source.Table{Name: "t", Mode: v1alpha1.WriteReplace}, cutting))).To(failure(fault.QueryFailed))
		f.Expect(f.client("SELECT n FROM t")).To(lines("-1"))
	})
}

func TestATargetCutHalfwayKeepsItsOldRows(t *testing.T) {
	on(t, everyServer, func(f *fixture) {
		f.client("CREATE TABLE t (n int); INSERT INTO t VALUES (-1)")
		rows, err := f.db.Query(f.t.Context(), source.Statement{SQL: f.series(10_000)})
		f.Expect(err).NotTo(HaveOccurred())
		defer rows.Close()
		r := &relay{}
		cutting := &interrupted{Rows: rows, between: func() error { r.cut(); return nil }}
		f.Expect(errorOf(f.through(r).db.Write(f.t.Context(), source.Table{Name: "t", Mode: v1alpha1.WriteReplace}, cutting))).To(failure(fault.WriteFailed))
		f.Expect(f.client("SELECT n FROM t")).To(lines("-1"))
	})
}

func TestACommitWhoseAnswerIsLostHasAnUnknownOutcome(t *testing.T) {
	on(t, everyServer, func(f *fixture) {
		f.client("CREATE TABLE t (v int)")
		relayed := f.through(&relay{lastWords: []byte(f.pick("COMMIT\x00", "\x03COMMIT"))})
		f.Expect(errorOf(relayed.write(source.Table{Name: "t"}, "SELECT 1 AS v"))).To(failure(fault.WriteOutcomeUnknown))
		f.Expect(errorOf(relayed.exec("INSERT INTO t VALUES (2)"))).To(failure(fault.WriteOutcomeUnknown))
	})
}

func TestAServerThatSpeaksAnotherProtocolOrNoneFailsTheConnection(t *testing.T) {
	g := NewWithT(t)
	for _, scheme := range []string{"postgres", "mysql"} {
		for _, greeting := range []string{"", "\x01\x00\x00\x00\x0a"} {
			address := listen(t, func(conn net.Conn) {
				defer conn.Close()
				_, _ = io.WriteString(conn, greeting)
				_, _ = io.Copy(io.Discard, conn)
			})
			db, err := open(source.Config{URL: scheme + "://reader@" + address + "/db?connect_timeout=1&sslmode=disable"})
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(errorOf(db.Query(t.Context(), source.Statement{SQL: "SELECT 1"}))).To(failure(fault.ConnectionFailed))
		}
	}
}
