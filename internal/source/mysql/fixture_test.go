package mysql

import (
	"context"
	"crypto/rand"
	"net"
	"net/url"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/source"
	"github.com/datapipelines-dev/datapipelines/test/servers"
)

const patient = time.Minute

var (
	both        = []servers.Server{servers.MariaDB, servers.MySQL}
	onlyMariaDB = both[:1]
	onlyMySQL   = both[1:]
)

// fixture is a driver, and the database on which it is open.
type fixture struct {
	*WithT
	servers.Database
	t  *testing.T
	db *database
}

func on(t *testing.T, each []servers.Server, test func(f *fixture)) {
	t.Helper()
	for _, server := range each {
		t.Run(string(server), func(t *testing.T) {
			fresh := server.New(t)
			f := opened(t, fresh.URL)
			f.Database = fresh
			test(f)
		})
	}
}

func opened(t *testing.T, address string) *fixture {
	t.Helper()
	f := &fixture{WithT: NewWithT(t), t: t}
	db, err := Open(source.Config{URL: address, Local: true})
	f.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(db.Close)
	f.db = db.(*database)
	return f
}

// account makes a user who can only read, and returns the database's address as that user.
func (f *fixture) account(identified, password string) *url.URL {
	name, address := rand.Text(), f.Address(f.t)
	f.Run(f.t, "CREATE USER "+name+" IDENTIFIED "+identified+" BY '"+password+"'; GRANT SELECT ON "+address.Path[1:]+".* TO "+name)
	f.t.Cleanup(func() { f.Run(f.t, "DROP USER "+name) })
	address.User = url.UserPassword(name, password)
	return address
}

// withDefaults opens a driver whose first session starts with these settings. The server's own are shared with other tests.
func (f *fixture) withDefaults(settings string) *fixture {
	other := opened(f.t, f.URL)
	dial := other.db.pool.Dial
	other.db.pool.Dial = func(ctx context.Context) (*conn, error) {
		c, err := dial(ctx)
		if err != nil {
			return nil, err
		}
		return c, c.run("SET " + settings)
	}
	return other
}

func (f *fixture) query(sql string, args ...datatype.Value) ([][]string, error) {
	rows, err := f.db.Query(f.t.Context(), source.Statement{SQL: sql, Args: args})
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	return datatype.Lines(rows)
}

func (f *fixture) exec(sql string, args ...datatype.Value) (int64, error) {
	return f.db.Exec(f.t.Context(), source.Statement{SQL: sql, Args: args})
}

// numbers makes a table of that name, whose n goes from 1 to 100,000.
func (f *fixture) numbers() {
	f.Run(f.t, `CREATE TABLE numbers (n int PRIMARY KEY) WITH RECURSIVE r(d) AS (SELECT 0 UNION ALL SELECT d + 1 FROM r WHERE d < 999)
		SELECT 1 + a.d + 1000 * b.d AS n FROM r a, r b WHERE b.d < 100`)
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
		for socket, err := listener.Accept(); err == nil; socket, err = listener.Accept() {
			go func() {
				defer socket.Close()
				serve(socket)
			}()
		}
	}()
	return listener.Addr().String()
}

func row(values ...string) OmegaMatcher { return Equal([][]string{values}) }

func saying(words string) OmegaMatcher { return MatchError(ContainSubstring(words)) }

func errorOf[T any](_ T, err error) error { return err }

func text(value string) datatype.Value { return datatype.Value{Type: datatype.String, Text: value} }

func whole(value string) datatype.Value { return datatype.Value{Type: datatype.Integer, Text: value} }
