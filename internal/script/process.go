package script

import (
	"bufio"
	"bytes"
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"sync"
	"syscall"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// Process is a script under way, and the rows that it gives. They end with io.EOF only once the
// script has ended well and its invariants have held.
type Process struct {
	ctx      context.Context
	stop     context.CancelCauseFunc
	command  *exec.Cmd
	messages *gob.Decoder
	stderr   head
	feeding  sync.WaitGroup

	columns []datatype.Column
	rejects chan []byte
	value   datatype.Value
	// ended is why there are no more rows. It is set before rejects is closed.
	ended error
}

// Start starts a job, which ending ctx kills. The caller closes the process. If the contract has
// rejects, another goroutine must read them while the rows are being read.
func Start(ctx context.Context, job Job) (*Process, error) {
	p := &Process{columns: columnsOf(fieldsOf(job.Template.Contract.Output.Columns)), rejects: make(chan []byte)}
	p.ctx, p.stop = context.WithCancelCause(ctx)
	stdin, stdout, err := p.start()
	if err != nil {
		p.stop(nil)
		return nil, fmt.Errorf("starting the script's process: %w", err)
	}
	p.messages = gob.NewDecoder(stdout)
	p.feeding.Go(func() {
		defer stdin.Close()
		// A process that has stopped reading says why itself.
		if err := feed(stdin, job); err != nil && !errors.Is(err, syscall.EPIPE) && !errors.Is(err, os.ErrClosed) {
			p.stop(err)
		}
	})
	return p, nil
}

func (p *Process) start() (stdin io.WriteCloser, stdout io.Reader, err error) {
	// On Linux this is the running binary even after an upgrade has replaced its file.
	self := "/proc/self/exe"
	if runtime.GOOS != "linux" {
		if self, err = os.Executable(); err != nil {
			return nil, nil, err
		}
	}
	p.command = exec.CommandContext(p.ctx, self)
	p.command.Args = []string{"dp", "(script)"}
	// A library makes a cache folder as the program starts, and the image says where it can.
	p.command.Env = []string{childVariable + "=1", "TZ=UTC", "GOMAXPROCS=2", "XDG_CACHE_HOME=" + os.Getenv("XDG_CACHE_HOME")}
	p.command.Stderr = &p.stderr
	if stdin, err = p.command.StdinPipe(); err != nil {
		return nil, nil, err
	}
	if stdout, err = p.command.StdoutPipe(); err != nil {
		return nil, nil, err
	}
	return stdin, bufio.NewReader(stdout), p.command.Start()
}

func feed(w io.Writer, job Job) error {
	if err := json.NewEncoder(w).Encode(job); err != nil {
		return err
	}
	for _, name := range Tables(&job.Template.Contract) {
		err := job.Read(name, func(rows datatype.Rows) error {
			_, err := datatype.Encode(w, rows)
			return err
		})
		if err != nil {
			return fmt.Errorf("input %s: %w", name, err)
		}
	}
	return nil
}

// Columns implements datatype.Rows.
func (p *Process) Columns() []datatype.Column { return p.columns }

// Read implements datatype.Rows.
func (p *Process) Read(batch *datatype.Batch) error {
	for p.ended == nil {
		var next message
		switch err := p.messages.Decode(&next); {
		case err != nil:
			p.end(err)
		case next.Rows != nil:
			return datatype.DecodeBatch(next.Rows, p.columns, batch)
		case next.Rejects != nil:
			select {
			case p.rejects <- next.Rejects:
			case <-p.ctx.Done():
				p.end(context.Cause(p.ctx))
			}
		default:
			p.value = next.Value
		}
	}
	return p.ended
}

// Value waits for the value of a script in value mode.
func (p *Process) Value() (datatype.Value, error) {
	err := datatype.Each(p, func(*datatype.Batch) error { return nil })
	return p.value, err
}

// Close kills the process if it still runs, and waits for it. No Read may be under way.
func (p *Process) Close() {
	if p.ended == nil {
		p.stop(fault.RunAborted.Errorf("the script was stopped"))
		p.end(context.Cause(p.ctx))
	}
}

// end waits for the process, whose messages have ended for the given reason.
func (p *Process) end(reason error) {
	if !errors.Is(reason, io.EOF) && !errors.Is(reason, io.ErrUnexpectedEOF) {
		p.stop(reason)
	}
	switch err := p.command.Wait(); {
	case p.ctx.Err() != nil:
		p.ended = fault.RunAborted.Default(context.Cause(p.ctx))
	case err != nil:
		p.ended = failureOf(err, p.stderr.text)
	default:
		p.ended = reason
	}
	p.stop(nil)
	p.feeding.Wait()
	close(p.rejects)
}

// exhausted is what Go or the kernel says of a process that outran its own watchdog.
var exhausted = regexp.MustCompile(`out of memory|cannot allocate|stack overflow|stack exceeds|signal: killed`)

func failureOf(exit error, stderr []byte) error {
	var reported fault.Error
	if json.NewDecoder(bytes.NewReader(stderr)).Decode(&reported) == nil {
		return &reported
	}
	if exhausted.Match(stderr) || exhausted.MatchString(exit.Error()) {
		return errMemory
	}
	firstLine, _, _ := bytes.Cut(stderr, []byte("\n"))
	return fault.ScriptFailed.Errorf("the script's process ended with %w: %s", exit, firstLine)
}

// head keeps the start of what is written to it.
type head struct{ text []byte }

func (h *head) Write(text []byte) (int, error) {
	h.text = append(h.text, text[:min(len(text), 8*maxMessage-len(h.text))]...)
	return len(text), nil
}

// Rejects are the rows that the script sets aside. They end as the process's own rows do.
func (p *Process) Rejects() datatype.Rows { return rejected{p, columnsOf(fieldsOf(rejectColumns))} }

type rejected struct {
	process *Process
	columns []datatype.Column
}

func (r rejected) Columns() []datatype.Column { return r.columns }

func (r rejected) Read(batch *datatype.Batch) error {
	if encoded, more := <-r.process.rejects; more {
		return datatype.DecodeBatch(encoded, r.columns, batch)
	}
	return r.process.ended
}
