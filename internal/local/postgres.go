package local

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"
)

const postgresUser = "datapipelines"

// postgres is the server that holds the record.
type postgres struct {
	folder  *folder
	bin     string
	address string
	// account is whom the server runs as when we are root, which it refuses to be.
	account *syscall.Credential
	*process
}

func newPostgres(f *folder) (p *postgres, err error) {
	p = &postgres{folder: f}
	if p.bin, err = findPostgres(); err != nil {
		return nil, err
	}
	if p.address, err = f.address("postgres"); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(f.path("postgres"), 0o700); err != nil || os.Geteuid() != 0 {
		return p, err
	}
	if p.account, err = unprivileged(); err != nil {
		return nil, err
	}
	// A folder that root copied or unpacked has lost its owner.
	return p, filepath.WalkDir(f.path("postgres"), func(path string, _ os.DirEntry, err error) error {
		return cmp.Or(err, os.Lchown(path, int(p.account.Uid), int(p.account.Gid)))
	})
}

// findPostgres returns the folder of the server's programs. Debian keeps that off PATH.
func findPostgres() (string, error) {
	if program, err := exec.LookPath("postgres"); err == nil {
		program, err = filepath.EvalSymlinks(program)
		return filepath.Dir(program), err
	}
	programs, _ := filepath.Glob("/usr/lib/postgresql/*/bin/postgres")
	if len(programs) == 0 {
		return "", errors.New("postgres is not on PATH: install the PostgreSQL server")
	}
	newest := slices.MaxFunc(programs, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	return filepath.Dir(newest), nil
}

func unprivileged() (*syscall.Credential, error) {
	account, err := user.Lookup("nobody")
	if err != nil {
		return nil, err
	}
	uid, uidErr := strconv.ParseInt(account.Uid, 10, 64)
	gid, gidErr := strconv.ParseInt(account.Gid, 10, 64)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, errors.Join(uidErr, gidErr)
}

func (p *postgres) url() string {
	return (&url.URL{
		Scheme: "postgres", User: url.UserPassword(postgresUser, p.folder.PostgresPassword),
		Host: p.address, Path: "/postgres", RawQuery: "sslmode=disable",
	}).String()
}

func (p *postgres) start(ctx context.Context) (err error) {
	if _, err := os.Stat(p.folder.path("postgres", "data")); err != nil {
		if err := p.initialize(); err != nil {
			return err
		}
	}
	_, port, _ := net.SplitHostPort(p.address)
	p.process, err = p.run("postgres", "data", "-h", loopback, "-p", port, "-k", "")
	if err != nil {
		return err
	}
	return p.await(ctx, func(ctx context.Context) error {
		connection, err := pgconn.Connect(ctx, p.url())
		if err != nil {
			return err
		}
		return connection.Close(ctx)
	})
}

// initialize makes the data folder under another name, so that one cut short is never taken for whole.
func (p *postgres) initialize() error {
	draft, password := p.folder.path("postgres", "new"), p.folder.path("postgres", "password")
	defer os.Remove(password)
	// The folder around it is private to the server's account.
	if err := errors.Join(os.RemoveAll(draft), os.WriteFile(password, []byte(p.folder.PostgresPassword), 0o600), os.Chmod(password, 0o644)); err != nil {
		return err
	}
	initdb, err := p.run("initdb", "new", "-U", postgresUser, "--pwfile", filepath.Join(p.home(), "password"),
		"-A", "scram-sha-256", "-E", "UTF8", "--locale", "C", "--no-sync")
	if err != nil {
		return err
	}
	if <-initdb.ended; !initdb.cmd.ProcessState.Success() {
		return initdb.failure()
	}
	return os.Rename(draft, p.folder.path("postgres", "data"))
}

// home is the server's folder as its programs reach it. An unprivileged account may be unable to
// pass through the folders above, so it goes in by a descriptor that it inherits.
func (p *postgres) home() string {
	if p.account != nil && runtime.GOOS == "linux" {
		return "/proc/self/fd/3"
	}
	return p.folder.path("postgres")
}

func (p *postgres) run(program, data string, args ...string) (*process, error) {
	home, err := os.Open(p.folder.path("postgres"))
	if err != nil {
		return nil, err
	}
	defer home.Close()
	cmd := exec.Command(filepath.Join(p.bin, program), append([]string{"-D", filepath.Join(p.home(), data)}, args...)...)
	cmd.Dir, cmd.Env = "/", []string{"LC_ALL=C", "PATH=" + os.Getenv("PATH")}
	cmd.ExtraFiles = []*os.File{home}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: p.account}
	// SIGQUIT ends the server's own children too, which SIGKILL would leave.
	return p.folder.spawn(program, cmd, syscall.SIGQUIT)
}

func (p *postgres) shutDown() {
	if p.process != nil {
		p.stop(syscall.SIGINT)
	}
}
