package local

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	mathrand "math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"syscall"

	"github.com/datapipelines-dev/datapipelines/internal/pki"
)

const (
	loopback  = "127.0.0.1"
	envFile   = "env"
	stateFile = "state.json"
)

// folder is where a control plane keeps its data. One process has it at a time.
type folder struct {
	dir string
	// owner is locked by this process. children is locked by it and by all that it starts, so the
	// next owner can wait for those of one that was killed.
	owner, children *os.File
	state
	authority *pki.Authority
}

// state is what stays the same from one start to the next. Later releases must read it.
type state struct {
	Authority        []byte         `json:"authority"`
	AuthorityKey     []byte         `json:"authorityKey"`
	PostgresPassword string         `json:"postgresPassword"`
	Ports            map[string]int `json:"ports"`
}

func openFolder(ctx context.Context, dir string) (_ *folder, err error) {
	f := &folder{}
	if f.dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			f.close()
		}
	}()
	if err := f.checkOurs(); err != nil {
		return nil, err
	}
	for _, part := range []string{"logs", "pki"} {
		if err := os.MkdirAll(f.path(part), 0o700); err != nil {
			return nil, err
		}
	}
	if f.owner, err = lock(f.path("lock")); errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, fmt.Errorf("another dp dev is using %s: stop it, or choose another folder with --dir", f.dir)
	} else if err != nil {
		return nil, err
	}
	// One that was killed has left its own.
	_ = os.Remove(f.path(envFile))
	err = await(ctx, func(context.Context) (err error) {
		f.children, err = lock(f.path("children.lock"))
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("the servers of an earlier dp dev are still using %s: %w", f.dir, err)
	}
	return f, f.load()
}

// checkOurs refuses a folder that is not a plane's, if a plane would overwrite or delete part of it.
func (f *folder) checkOurs() error {
	if _, err := os.Lstat(f.path(stateFile)); err == nil {
		return nil
	}
	for _, part := range []string{envFile, "kubeconfig", "etcd", "postgres", "pods", "logs/pods", "pki/ca.key", "pki/server.key"} {
		if _, err := os.Lstat(f.path(part)); err == nil {
			return fmt.Errorf("%s is not from dp dev, which would replace it: choose another folder with --dir", f.path(part))
		}
	}
	return nil
}

func lock(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDONLY, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func (f *folder) close() {
	f.children.Close()
	f.owner.Close()
}

func (f *folder) path(parts ...string) string {
	return filepath.Join(append([]string{f.dir}, parts...)...)
}

func (f *folder) load() error {
	kept, err := os.ReadFile(f.path(stateFile))
	if errors.Is(err, fs.ErrNotExist) {
		if f.authority, err = pki.NewAuthority("dp dev"); err != nil {
			return err
		}
		f.state = state{Authority: f.authority.Cert, AuthorityKey: f.authority.Key, PostgresPassword: rand.Text(), Ports: map[string]int{}}
		return f.save()
	}
	if err == nil {
		err = json.Unmarshal(kept, &f.state)
	}
	if err != nil {
		return fmt.Errorf("reading %s: %w", f.path(stateFile), err)
	}
	f.authority, err = pki.LoadAuthority(pki.Pair{Cert: f.Authority, Key: f.AuthorityKey})
	return err
}

func (f *folder) save() error {
	text, err := json.MarshalIndent(f.state, "", "  ")
	if err != nil {
		return err
	}
	return f.write(stateFile, text)
}

// write replaces a private file in one step, so that no reader sees half of it.
func (f *folder) write(name string, content []byte) error {
	draft := f.path(name + ".new")
	if err := os.WriteFile(draft, content, 0o600); err != nil {
		return err
	}
	return os.Rename(draft, f.path(name))
}

// address is where the named server listens: where it did last time, if that is still free.
func (f *folder) address(server string) (string, error) {
	port, err := freePort(f.Ports[server])
	if err != nil {
		return "", err
	}
	f.Ports[server] = port
	return onLoopback(port), f.save()
}

// lastPort counts on from a random start, so that two servers that do not listen yet never get one port.
var lastPort atomic.Uint32

func init() { lastPort.Store(mathrand.Uint32N(10000)) }

// freePort looks below the range from which the kernel picks ports for outgoing connections, so
// that none of those takes the port before its server does.
func freePort(preferred int) (port int, err error) {
	port = preferred
	for range 100 {
		if port != 0 {
			var listener net.Listener
			if listener, err = net.Listen("tcp", onLoopback(port)); err == nil {
				return port, listener.Close()
			}
		}
		port = 10000 + int(lastPort.Add(1)%10000)
	}
	return 0, fmt.Errorf("finding a free port: %w", err)
}

func onLoopback(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }
