package mysql

import (
	"bufio"
	"net"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAPasswordOfAnyLengthLogsInByEachMethod(t *testing.T) {
	on(t, both, func(f *fixture) {
		methods := []string{""}
		if f.Server == onlyMySQL[0] {
			methods = []string{"WITH caching_sha2_password", "WITH sha256_password"}
		}
		for _, method := range methods {
			for _, password := range []string{"", "short", strings.Repeat("é-long-", 9)} {
				address := f.account(method, password)
				// The first login is the one that the server has not cached.
				for _, mode := range []string{"disable", "require"} {
					address.RawQuery = "sslmode=" + mode
					f.Expect(opened(f.t, address.String()).query("SELECT 1")).To(row("1"), "%s %q %s", method, password, mode)
				}
			}
		}
	})
}

func TestAPasswordGoesInTheClearOnlyWhereTLSIsTurnedOff(t *testing.T) {
	const greeting = "\x0a8.4.0\x00\x01\x00\x00\x0012345678\x00\x00\x82\xff\x02\x00\x08\x00\x15" +
		"\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00123456789012\x00mysql_native_password\x00"
	for mode, sent := range map[string]string{"prefer": "", "allow": "", "disable": "sample-only\x00"} {
		heard := make(chan string, 2)
		f := opened(t, "mysql://reader:sample-only@"+listen(t, func(socket net.Conn) {
			c := &conn{socket: socket, stream: socket, reader: bufio.NewReader(socket)}
			_ = c.send([]byte(greeting))
			if _, err := c.receive(); err == nil {
				_ = c.send([]byte("\xfemysql_clear_password\x00"))
				answer, _ := c.receive()
				heard <- string(answer)
			}
		})+"/db?sslmode="+mode)
		_, err := f.query("SELECT 1")
		var answer string
		f.Eventually(heard, patient).Should(Receive(&answer))
		f.Expect(answer).To(Equal(sent), mode)
		if sent == "" {
			f.Expect(err).To(saying("in the clear"))
		}
	}
}

func TestARefusalInPlaceOfAGreetingIsReported(t *testing.T) {
	f := opened(t, "mysql://reader@"+listen(t, func(socket net.Conn) {
		_, _ = socket.Write(packets("\xff\x10\x04Too many connections"))
	})+"/db")
	f.Expect(errorOf(f.query("SELECT 1"))).To(saying("Too many connections"))
}
