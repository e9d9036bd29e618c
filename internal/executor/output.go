package executor

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/engine"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// heldBytes of a result stay in memory. A larger one goes to disk.
const heldBytes = 1 << 20

// output is what a run has produced. It stays until the control plane has stored it.
type output struct {
	mu     sync.Mutex
	events []engine.Event
	// samples has the Seq of each node's latest progress event, which is the only one kept.
	samples map[string]int64
	// grown is closed, and replaced, at each event.
	grown chan struct{}
	// ended is closed at the last, and then atEnd is called if it is set.
	ended chan struct{}
	atEnd func()

	// The result's frames are written before the last event, and read after it. They are held, or else
	// spilled to a file that has no name, so that it goes with the process.
	held    bytes.Buffer
	spilled *os.File
	size    int64
}

func newOutput() *output {
	return &output{samples: map[string]int64{}, grown: make(chan struct{}), ended: make(chan struct{})}
}

func (o *output) observe(event engine.Event) {
	if o.add(event); event.Outcome != nil && o.atEnd != nil {
		o.atEnd()
	}
}

func (o *output) add(event engine.Event) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if event.Type == engine.NodeProgress {
		if at, found := o.find(o.samples[event.Node.ID]); found {
			o.events = slices.Delete(o.events, at, at+1)
		}
		o.samples[event.Node.ID] = event.Seq
	}
	o.events = append(o.events, event)
	close(o.grown)
	if o.grown = make(chan struct{}); event.Outcome != nil {
		close(o.ended)
	}
}

func (o *output) find(seq int64) (int, bool) {
	return slices.BinarySearchFunc(o.events, seq, func(event engine.Event, seq int64) int { return cmp.Compare(event.Seq, seq) })
}

// after returns the events that follow seq, and a channel that is closed when there are more.
func (o *output) after(seq int64) ([]engine.Event, <-chan struct{}) {
	o.mu.Lock()
	defer o.mu.Unlock()
	at, _ := o.find(seq + 1)
	return slices.Clone(o.events[at:]), o.grown
}

// keep takes the caller's rows. Memory does not grow with them.
func (o *output) keep(dir string, maxMb int, rows datatype.Rows) error {
	write := func(kind frameKind, payload []byte) error {
		if o.size += int64(frameHeader + len(payload)); o.size > int64(maxMb)<<20 {
			return fault.ResultTooLarge.Errorf("the result is larger than %d MiB: return fewer rows, write them to a datasource, or raise the Workspace's limits.maxResultMb", maxMb)
		}
		if o.size <= heldBytes {
			return writeFrame(&o.held, kind, payload)
		}
		if err := o.spill(dir); err != nil {
			return err
		}
		return fault.ScratchExhausted.Default(writeFrame(o.spilled, kind, payload))
	}
	columns := rows.Columns()
	payload, _ := json.Marshal(columns) // They hold only text and numbers.
	if err := write(frameColumns, payload); err != nil {
		return err
	}
	return datatype.Each(rows, func(batch *datatype.Batch) error {
		payload = binary.LittleEndian.AppendUint32(payload[:0], uint32(batch.Len))
		payload = datatype.AppendBatch(payload, columns, batch)
		return write(frameChunk, payload)
	})
}

func (o *output) spill(dir string) (err error) {
	if o.spilled != nil {
		return nil
	}
	if o.spilled, err = os.CreateTemp(dir, "result-"); err != nil {
		return fault.ScratchFailed.Errorf("keeping the result: %w", err)
	}
	_ = os.Remove(o.spilled.Name())
	_, err = o.held.WriteTo(o.spilled)
	o.held = bytes.Buffer{}
	return fault.ScratchExhausted.Default(err)
}

// send writes an event's frame, after the result's if it is the last event of a run that has one.
func (o *output) send(w io.Writer, event *engine.Event) error {
	if event.Outcome != nil && event.Outcome.Result != nil {
		var result io.Reader = bytes.NewReader(o.held.Bytes())
		if o.spilled != nil {
			result = io.NewSectionReader(o.spilled, 0, o.size)
		}
		if _, err := io.Copy(w, result); err != nil {
			return err
		}
	}
	payload, err := json.Marshal(event)
	if err != nil {
		return err
	}
	return writeFrame(w, frameEvent, payload)
}

// close is for when the run has ended, or never starts.
func (o *output) close() {
	if o.spilled != nil {
		o.spilled.Close()
	}
}
