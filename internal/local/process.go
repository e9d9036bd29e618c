package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	startTimeout = 3 * time.Minute
	stopTimeout  = 10 * time.Second
	logTail      = 2000
)

// process is a child that does not outlive this process, however that ends.
type process struct {
	cmd *exec.Cmd
	log string
	// ended is closed once cmd.ProcessState is set.
	ended chan struct{}
}

// spawn starts cmd with its output in the named log. If this process dies, the child gets the
// signal ifOrphaned.
func (f *folder) spawn(name string, cmd *exec.Cmd, ifOrphaned syscall.Signal) (*process, error) {
	p := &process{cmd: cmd, log: f.path("logs", name+".log"), ended: make(chan struct{})}
	log, err := os.Create(p.log)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	cmd.ExtraFiles = append(cmd.ExtraFiles, f.children)
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	// A terminal's Ctrl-C then reaches only us, and we stop the children in order.
	cmd.SysProcAttr.Setpgid = true
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("starting %s: %w", name, err)
	}
	dismiss, err := watchOver(cmd.Process.Pid, ifOrphaned)
	if err != nil {
		return nil, errors.Join(err, cmd.Process.Kill(), cmd.Wait())
	}
	go func() {
		_ = cmd.Wait() // ProcessState says how it ended.
		dismiss()
		close(p.ended)
	}()
	return p, nil
}

// watchOver starts a shell that signals pid if its standard input closes without a line, which is
// what our death does. Unlike a parent-death signal, that works on every Unix.
func watchOver(pid int, signal syscall.Signal) (dismiss func(), err error) {
	name := strings.TrimPrefix(unix.SignalName(signal), "SIG")
	watchdog := exec.Command("/bin/sh", "-c", `read -r line || kill -s "$0" "$1"`, name, strconv.Itoa(pid))
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := watchdog.StdinPipe()
	if err != nil {
		return nil, err
	}
	return func() {
		_, _ = io.WriteString(lifeline, "\n")
		_ = watchdog.Wait()
	}, watchdog.Start()
}

// stop asks the process to end, kills it after the grace period, and waits for it.
func (p *process) stop(signal syscall.Signal) {
	_ = p.cmd.Process.Signal(signal) // It may have ended already.
	select {
	case <-p.ended:
	case <-time.After(stopTimeout):
		_ = p.cmd.Process.Kill()
		<-p.ended
	}
}

// await returns once ready succeeds, and fails if the process ends first.
func (p *process) await(ctx context.Context, ready func(context.Context) error) error {
	return await(ctx, func(ctx context.Context) error {
		select {
		case <-p.ended:
			return permanent{p.failure()}
		default:
			return ready(ctx)
		}
	})
}

// failure describes a process that has ended, with the last of what it said.
func (p *process) failure() error {
	said, _ := os.ReadFile(p.log)
	return fmt.Errorf("%s ended (%s); %s ends with:\n%s",
		filepath.Base(p.cmd.Path), p.cmd.ProcessState, p.log, said[max(len(said)-logTail, 0):])
}

// permanent marks a failure that waiting does not mend.
type permanent struct{ error }

// await tries until it succeeds, or fails with its last error.
func await(ctx context.Context, try func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		err := try(ctx)
		if _, final := errors.AsType[permanent](err); final || err == nil {
			return err
		}
		select {
		case <-ctx.Done():
			return errors.Join(context.Cause(ctx), err)
		case <-time.After(25 * time.Millisecond):
		}
	}
}
