package source_test

import (
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
	"github.com/datapipelines-dev/datapipelines/test/servers"
)

func (f *fixture) pem(setting string) string {
	content, err := os.ReadFile(servers.Setting(f.t, setting))
	f.Expect(err).NotTo(HaveOccurred())
	return string(content)
}

// urlWith is the database's URL under another name of its host, and with parameters.
func (f *fixture) urlWith(host, parameters string) string {
	return strings.Replace(f.URL, "127.0.0.1", host, 1) + "?" + parameters
}

func (f *fixture) encrypted(config source.Config) (bool, error) {
	rows, err := f.with(config).query(f.pick("SELECT '', coalesce(max(cipher), '') FROM pg_stat_ssl WHERE pid = pg_backend_pid()", "SHOW STATUS LIKE 'Ssl_cipher'"))
	return err == nil && rows[0][1] != "", err
}

func TestSSLModeMeansWhatItDoesToLibpq(t *testing.T) {
	on(t, everyServer, func(f *fixture) {
		authority, stranger := f.pem("CA"), f.pem("CLIENT_CERT")
		for mode, want := range map[string]bool{"": true, "sslmode=disable": false, "sslmode=allow": false, "sslmode=prefer": true, "sslmode=require": true} {
			f.Expect(f.encrypted(source.Config{URL: f.urlWith("127.0.0.1", mode)})).To(Equal(want), mode)
		}
		for _, accepted := range []source.Config{
			{URL: f.urlWith("127.0.0.1", "sslmode=verify-ca"), CA: authority},
			{URL: f.urlWith("localhost", "sslmode=verify-full"), CA: authority},
			{URL: f.urlWith("localhost", "sslmode=verify-full&sslrootcert="+servers.Setting(f.t, "CA")), Local: true},
		} {
			f.Expect(f.encrypted(accepted)).To(BeTrue(), accepted.URL)
		}
		for _, refused := range []source.Config{
			{URL: f.urlWith("127.0.0.1", "sslmode=verify-full"), CA: authority},
			{URL: f.urlWith("localhost", "sslmode=verify-full")},
			{URL: f.urlWith("localhost", "sslrootcert=system")},
			{URL: f.urlWith("localhost", "sslmode=verify-ca"), CA: stranger},
			{URL: f.urlWith("localhost", "sslmode=require"), CA: stranger},
			{URL: f.urlWith("localhost", ""), CA: stranger},
		} {
			f.Expect(errorOf(f.encrypted(refused))).To(failure(fault.ConnectionFailed, "certificate"), refused.URL)
		}
	})
}

func TestAClientCertificateIsPresented(t *testing.T) {
	on(t, onlyPostgres, func(f *fixture) {
		certified := f.with(source.Config{URL: f.URL, Cert: f.pem("CLIENT_CERT"), Key: f.pem("CLIENT_KEY")})
		f.Expect(certified.query("SELECT client_dn FROM pg_stat_ssl WHERE pid = pg_backend_pid()")).To(row("/CN=client"))
	})
	on(t, bothMySQLs, func(f *fixture) {
		address := f.Address(f.t)
		user := address.Path[1:]
		f.client("CREATE USER " + user + " REQUIRE SUBJECT '/CN=client'; GRANT SELECT ON * TO " + user)
		f.t.Cleanup(func() { f.client("DROP USER " + user) })
		address.User = url.User(user)
		f.Expect(f.encrypted(source.Config{URL: address.String(), Cert: f.pem("CLIENT_CERT"), Key: f.pem("CLIENT_KEY")})).To(BeTrue())
		f.Expect(errorOf(f.encrypted(source.Config{URL: address.String()}))).To(failure(fault.ConnectionFailed, "denied"))
	})
}

func TestOnlyALocalURLLeansOnTheEnvironment(t *testing.T) {
	on(t, onlyPostgres, func(f *fixture) {
		address := f.Address(f.t)
		password, _ := address.User.Password()
		address.User = url.User(address.User.Username())
		passfile := filepath.Join(f.t.TempDir(), "pgpass")
		f.Expect(os.WriteFile(passfile, []byte("*:*:*:*:"+password), 0o600)).To(Succeed())
		f.t.Setenv("PGPASSFILE", passfile)
		f.t.Setenv("PGPASSWORD", password)
		f.t.Setenv("PGOPTIONS", "-c search_path=from_environment")

		f.Expect(f.with(source.Config{URL: address.String(), Local: true}).query("SHOW search_path")).To(row("from_environment"))
		f.Expect(errorOf(f.with(source.Config{URL: address.String()}).query("SELECT 1"))).To(failure(fault.ConnectionFailed, "password"))
		f.Expect(f.with(source.Config{URL: f.URL}).query("SHOW search_path")).To(row(`"$user", public`))
		f.Expect(f.with(source.Config{URL: f.URL + "?options=-csearch_path%3Dfrom_url"}).query("SHOW search_path")).To(row("from_url"))
	})
}

func TestABadURLIsRefusedWithoutRepeatingItsPassword(t *testing.T) {
	g := NewWithT(t)
	folder := t.TempDir()
	refused := func(config source.Config) {
		g.Expect(errorOf(open(config))).To(And(failure(fault.URLInvalid), Not(MatchError(ContainSubstring("hush")))), config.URL)
	}
	for _, scheme := range []string{"postgres://", "mysql://"} {
		for _, malformed := range []string{
			"u:hush/hush@localhost/db", "u:1/hush@localhost/db", "u:1?hush@localhost/db", "u:1#hush@localhost/db", "u:hush%@localhost/db", "u:hush",
			"u:hush@localhost:99999/db", "u:hush@localhost/db?sslmode=hush", "u:hush@localhost/db?connect_timeout=hush", "u:hush%00@localhost/db",
		} {
			refused(source.Config{URL: scheme + malformed})
			refused(source.Config{URL: scheme + malformed, Local: true})
		}
		for _, local := range []string{"host", "socket", "sslrootcert", "sslcert", "sslkey", "passfile", "servicefile"} {
			refused(source.Config{URL: scheme + "u:hush@localhost/db?" + local + "=" + folder})
		}
		refused(source.Config{URL: scheme + "u:hush@/db"})
		refused(source.Config{URL: scheme + "u:hush@" + url.PathEscape(folder) + "/db"})
		refused(source.Config{URL: scheme + "localhost/db"})
		refused(source.Config{URL: scheme + "u@localhost/db", CA: "hush"})
		refused(source.Config{URL: scheme + "u@localhost/db", Key: "hush"})
	}
	refused(source.Config{URL: "host=localhost password=hush"})
}

func TestAWrongPasswordFailsTheConnectionAndIsNotRepeated(t *testing.T) {
	on(t, pooledToo, func(f *fixture) {
		address := f.Address(f.t)
		address.User = url.UserPassword(address.User.Username(), "hush")
		f.Expect(errorOf(f.with(source.Config{URL: address.String()}).query("SELECT 1"))).To(
			And(failure(fault.ConnectionFailed), Not(MatchError(ContainSubstring("hush")))))
	})
}

func TestPostgresTriesEachHostInTurn(t *testing.T) {
	on(t, onlyPostgres, func(f *fixture) {
		address := f.Address(f.t)
		address.Host = listen(f.t, func(conn net.Conn) { conn.Close() }) + "," + address.Host
		f.Expect(f.with(source.Config{URL: address.String()}).query("SELECT 1")).To(row("1"))
	})
}
