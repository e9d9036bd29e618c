package mysql

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"os/exec"
	"strconv"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// unusedAddress is on loopback.
func unusedAddress(t *testing.T) *net.TCPAddr {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr)
}

// startMariaDB starts a server that the test has to itself.
func startMariaDB(t *testing.T, address *net.TCPAddr, flags ...string) (f *fixture, stop func()) {
	t.Helper()
	server := exec.CommandContext(t.Context(), "mariadbd", append([]string{
		"--no-defaults", "--user=root", "--datadir=" + t.TempDir(), "--socket=socket", "--skip-grant-tables",
		"--skip-innodb", "--default-storage-engine=Aria", "--bind-address=127.0.0.1", "--port=" + strconv.Itoa(address.Port),
	}, flags...)...)
	url := "mysql://root@" + address.String() + "/information_schema"
	f = opened(t, url)
	f.Expect(server.Start()).To(Succeed())
	stop = func() { _, _ = server.Process.Kill(), server.Wait() }
	t.Cleanup(stop)
	f.Eventually(f.query, patient).WithArguments("SELECT 1").Should(row("1"))
	return opened(t, url), stop
}

// bystander is somebody else's session.
func (f *fixture) bystander() *conn {
	c, err := f.db.pool.Dial(f.t.Context())
	f.Expect(err).NotTo(HaveOccurred())
	f.t.Cleanup(c.Close)
	return c
}

func TestACancelKillsNobodyWhoHasTheSessionsNumberAfterARestart(t *testing.T) {
	t.Parallel()
	address := unusedAddress(t)
	f, stop := startMariaDB(t, address)
	rows, err := f.db.Query(t.Context(), source.Statement{SQL: "SELECT 1"})
	f.Expect(err).NotTo(HaveOccurred())
	// A server tells its age in whole seconds.
	time.Sleep(2 * time.Second)
	stop()
	f, _ = startMariaDB(t, address)
	var others []*conn
	for range 20 {
		others = append(others, f.bystander())
	}
	rows.Close()
	for _, other := range others {
		f.Expect(other.run("DO 1")).To(Succeed())
	}
}

func TestACancelKillsNobodyWhoHasTheNumberThatAProxyGaveOut(t *testing.T) {
	on(t, both, func(f *fixture) {
		other, address := f.bystander(), f.Address(f.t)
		behind := address.Host
		address.RawQuery, address.Host = "sslmode=disable", listen(f.t, func(driver net.Conn) {
			server, err := net.Dial("tcp", behind)
			if err != nil {
				return
			}
			defer server.Close()
			greeting, err := (&conn{reader: bufio.NewReader(server)}).receive()
			if err != nil {
				return
			}
			wire.PutUint32(greeting[bytes.IndexByte(greeting, 0)+1:], uint32(other.id))
			_, _ = driver.Write(packets(string(greeting)))
			go func() { _, _ = io.Copy(driver, server) }()
			_, _ = io.Copy(server, driver)
		})
		rows, err := opened(f.t, address.String()).db.Query(f.t.Context(), source.Statement{SQL: "SELECT 1"})
		f.Expect(err).NotTo(HaveOccurred())
		rows.Close()
		f.Expect(other.run("DO 1")).To(Succeed())
	})
}
