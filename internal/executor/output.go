package executor

import (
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

// output is what a run has produced. It stays until the control plane has stored it.
type output struct {
	mu     sync.Mutex
	events []engine.Event
	// samples has the Seq of each node's latest progress event, which is the only one kept.
	samples map[string]int64
	// grown is closed, and replaced, at each event.
	grown chan struct{}
	// result holds frames. It has no name, so it goes with the process.
	result     *os.File
	resultSize int64
}

func newOutput() *output { return &output{samples: map[string]int64{}, grown: make(chan struct{})} }

func (o *output) observe(event engine.Event) {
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
	o.grown = make(chan struct{})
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

// keep writes the caller's rows to disk, so that memory does not grow with them.
func (o *output) keep(dir string, maxMb int, rows datatype.Rows) error {
	file, err := os.CreateTemp(dir, "result-")
	if err != nil {
		return fault.ScratchFailed.Errorf("keeping the result: %w", err)
	}
	_ = os.Remove(file.Name())
	var size int64
	defer func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.result, o.resultSize = file, size
	}()
	write := func(kind frameKind, payload []byte) error {
		if size += int64(frameHeader + len(payload)); size > int64(maxMb)<<20 {
			return fault.ResultTooLarge.Errorf("the result is larger than %d MiB: return fewer rows, write them to a datasource, or raise the Workspace's limits.maxResultMb", maxMb)
		}
		return fault.ScratchExhausted.Default(writeFrame(file, kind, payload))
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

// send writes an event's frame, after the result's if it is the last event of a run that has one.
func (o *output) send(w io.Writer, event *engine.Event) error {
	if event.Outcome != nil && event.Outcome.Result != nil {
		o.mu.Lock()
		result := io.NewSectionReader(o.result, 0, o.resultSize)
		o.mu.Unlock()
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
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.result != nil {
		o.result.Close()
	}
}
