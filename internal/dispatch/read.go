package dispatch

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/engine"
	"github.com/datapipelines-dev/datapipelines/internal/executor"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/record"
)

// readsPerPod is how many quick reads a pod is given before the next is preferred.
const readsPerPod = 16

// An answer counts partBytes for each column, node and check, and is small up to smallBytes.
const partBytes, smallBytes = 256, 64 << 10

// Answer is a read's row, and the way to its rows. It is never changed, so many may share it.
type Answer struct {
	Run *record.Run

	// record is nil when the rows are held here.
	record  *record.DB
	columns []datatype.Column
	chunks  []record.Chunk
}

// Stored is the answer of a run that the record has.
func (d *Dispatcher) Stored(run *record.Run) *Answer { return &Answer{Run: run, record: d.Record} }

// Rows reads the result from its first row. It fails as record.DB's Result does.
func (a *Answer) Rows(ctx context.Context) (datatype.Rows, error) {
	if a.record != nil {
		return a.record.Result(ctx, a.Run, 0, 0)
	}
	return &heldRows{a.columns, a.chunks}, record.RequireResult(a.Run)
}

// IsSmall reports whether the rows are in memory, and so few that sending them waits for no client.
func (a *Answer) IsSmall() bool { return a.record == nil && a.Bytes() <= smallBytes }

// Bytes is about how much memory the answer holds that grows with its pipeline or its rows.
func (a *Answer) Bytes() int {
	size := partBytes * (len(a.columns) + len(a.Run.Outcome.Nodes) + len(a.Run.Outcome.Checks))
	for _, chunk := range a.chunks {
		size += len(chunk.Data)
	}
	return size
}

type heldRows struct {
	columns []datatype.Column
	chunks  []record.Chunk
}

func (h *heldRows) Columns() []datatype.Column { return h.columns }

func (h *heldRows) Read(batch *datatype.Batch) error {
	if len(h.chunks) == 0 {
		return io.EOF
	}
	chunk := h.chunks[0]
	h.chunks = h.chunks[1:]
	return datatype.DecodeBatch(chunk.Data, h.columns, batch)
}

// Read runs a plan that writes nothing, for someone who waits. Such a run may be lost or repeated,
// so it needs no claim: one call to a warm executor is all, and its history is added to notes,
// which the caller must keep before it answers. One that is slow or large, or finds no executor with
// room, becomes a run like Await's.
//
// An error means that it could not be run; fault.Overloaded comes quickly. Ending ctx cancels it. If
// it outlasts the request's Patience it goes on, and the answer's run is stored and unfinished.
func (d *Dispatcher) Read(ctx context.Context, request *Request, notes *record.Notes) (*Answer, error) {
	if len(request.Plan.Writes) > 0 {
		return nil, errors.New("a plan that writes must have an Execution")
	}
	if err := d.Record.Behind(); err != nil {
		return nil, err
	}
	var until time.Time
	if request.Patience > 0 {
		until = time.Now().Add(request.Patience)
	}
	leave, err := d.gateOf(request.Run.Namespace).enter(ctx)
	if err != nil {
		return nil, err
	}
	// The place is kept until the record has the run, and its limits hold in place of the gate's.
	leave = sync.OnceFunc(leave)
	defer leave()

	answer, claimed, err := d.readQuickly(ctx, request, notes)
	if answer != nil || err != nil {
		return answer, err
	}
	run, err := d.await(ctx, until, func(lasting context.Context, stored func()) *Flight {
		changed := func() { leave(); stored() }
		if claimed != nil {
			return d.Adopt(lasting, claimed, "", changed)
		}
		return d.Launch(lasting, request, changed)
	})
	if err != nil {
		return nil, err
	}
	return d.Stored(run), nil
}

// readQuickly gives an answer, or else a run that is claimed and under way, or else neither.
func (d *Dispatcher) readQuickly(ctx context.Context, request *Request, notes *record.Notes) (*Answer, *record.Run, error) {
	run := *request.Run
	run.MemoryMb, run.CreatedAt = executor.NeedMb(request.Plan), time.Now()
	pods, err := d.readers(ctx, request, &run)
	if err != nil {
		return nil, nil, err
	}
	assignment := request.assignment(request.TraceParent)
	for i, pod := range pods {
		var got gathering
		ticket, err := pod.read(ctx, assignment, i == len(pods)-1, got.add)
		run.Claim = record.Claim{Executor: pod.name, Ticket: ticket}
		switch {
		case ctx.Err() != nil:
			// The executor has been told, unless it had answered with a ticket.
			pod.forget(ticket)
			(&Answer{Run: &run}).end(notes, &engine.Event{Outcome: new(ending(v1alpha1.PhaseAborted, fault.RunAborted.Errorf(unwanted)))})
			return nil, nil, context.Cause(ctx)
		case errors.Is(err, executor.ErrNoRoom):
		case err != nil:
			// It may be this run that broke the pod, so it is tried once more, and then with a claim.
			return nil, nil, nil //nolint:nilerr // That try says what is wrong.
		case ticket != "":
			claimed, err := d.admit(ctx, request.Workspace, &run)
			if err != nil {
				pod.forget(ticket)
			}
			return nil, claimed, err
		default:
			answer := &Answer{Run: &run, columns: got.Columns, chunks: got.Chunks}
			answer.end(notes, &got.Events[len(got.Events)-1])
			return answer, nil, nil
		}
	}
	return nil, nil, nil
}

// end finishes a run that has no claim, and notes its history.
func (a *Answer) end(notes *record.Notes, last *engine.Event) {
	a.Run.Outcome, a.Run.ResultTTL = *last.Outcome, 0
	notes.AddRun(a.Run, last.Children, a.Bytes())
	count(a.Run)
}

// reader is a pod of the pool that may be offered a read.
type reader struct {
	*link
	name string
	// load is how many times it has its share of reads.
	load int32
}

// readers lists the pods to try, in order. There are none for a run that must wait its turn, or have its own pod.
func (d *Dispatcher) readers(ctx context.Context, request *Request, run *record.Run) (readers []reader, err error) {
	for _, datasource := range request.Datasources {
		if datasource.MaxRuns > 0 {
			return nil, nil
		}
	}
	if !request.fitsPool(run.MemoryMb) {
		return nil, nil
	}
	pods, err := d.Fleet.pool(ctx, run.Namespace)
	for _, pod := range pods {
		if link := d.Fleet.link(pod, run); !link.shunned.Load() {
			readers = append(readers, reader{link, pod.Name, link.reading.Load() / readsPerPod})
		}
	}
	slices.SortStableFunc(readers, func(a, b reader) int { return cmp.Compare(a.load, b.load) })
	return readers, err
}

func (r reader) read(ctx context.Context, assignment *executor.Assignment, wait bool, receive func(executor.Message) error) (ticket string, err error) {
	r.reading.Add(1)
	defer r.reading.Add(-1)
	if ticket, err = r.Read(ctx, assignment, wait, receive); errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		r.shun()
	}
	return ticket, err
}

// forget stops a run that will not be followed. If that fails, the executor forgets it in time.
func (r reader) forget(ticket string) {
	if ticket != "" {
		go r.Release(context.Background(), ticket) //nolint:errcheck // as above
	}
}
