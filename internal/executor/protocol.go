// Package executor is the server in an executor pod, and its client.
//
// A run takes three calls. Reserve hands over the plan and is answered with a ticket; nothing runs
// yet. The caller then claims the run in the record with that ticket, and calls Follow, which starts
// the run if it has not started and streams what it has produced. Release lets the executor forget.
// A ticket is random and lives in one process's memory, so Follow may be repeated freely: the run
// starts at most once, and any other process answers that it does not know it.
//
// A run that writes nothing need not happen at most once, and takes one exchange: Read.
package executor

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"k8s.io/apimachinery/pkg/types"

	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// Assignment is one run, with its credentials. It is never logged or stored.
type Assignment struct {
	Run           types.UID                `json:"run"`
	CorrelationID string                   `json:"correlationId"`
	TraceParent   string                   `json:"traceParent,omitempty"`
	Plan          *plan.Plan               `json:"plan"`
	Datasources   map[string]source.Config `json:"datasources,omitempty"`
	MaxResultMb   int                      `json:"maxResultMb"`
	// Notice, if set, is sent in place of running the plan.
	Notice *Notice `json:"notice,omitempty"`
	// Interactive runs have someone waiting, and may use the room that is kept from the others.
	Interactive bool `json:"interactive,omitempty"`
}

// The answers that a caller acts on.
var (
	ErrNoRoom        = errors.New("the executor has no room, or is draining")
	ErrUnknownTicket = errors.New("the executor does not know the run")
)

// The ports of an executor pod.
const (
	Port      = 8443
	ProbePort = 8081
)

// maxAssignment is far above the largest pipeline with all its statements rendered.
const maxAssignment = 256 << 20

// Follow's answer is a series of frames: a kind, a 32-bit length and that many bytes. The result,
// if there is one, comes just before the last event.
type frameKind byte

const (
	frameHeartbeat frameKind = 'h' // nothing
	frameEvent     frameKind = 'e' // an engine.Event, as JSON
	frameColumns   frameKind = 'c' // the result's columns, as JSON
	frameChunk     frameKind = 'b' // a 32-bit count of rows, and their batch

	// On a line, a client sends the first three. Each read is answered with one of the others.
	frameRead       frameKind = 'r' // an Assignment, as JSON
	frameReadOrWait frameKind = 'w' // the same, which waits for room
	frameAbandon    frameKind = 'a' // nothing: the read is no longer wanted
	frameWhole      frameKind = 'o' // the frames of the result and of the last event
	frameTicket     frameKind = 't' // the ticket under which the run goes on
	frameNoRoom     frameKind = 'n' // nothing
	frameRefused    frameKind = 'x' // nothing: the plan cannot be read, or writes, or was abandoned

	frameHeader = 5
	// maxFrame is the most that PostgreSQL stores in one value.
	maxFrame = 1 << 30
)

func appendHeader(to []byte, kind frameKind, size int) []byte {
	return binary.LittleEndian.AppendUint32(append(to, byte(kind)), uint32(size))
}

func writeFrame(w io.Writer, kind frameKind, payload []byte) error {
	if _, err := w.Write(appendHeader(nil, kind, len(payload))); err != nil {
		return err
	}
	_, err := w.Write(payload)
	return err
}

func readFrame(r io.Reader, limit int) (frameKind, []byte, error) {
	var header [frameHeader]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return 0, nil, err
	}
	size := int64(binary.LittleEndian.Uint32(header[1:]))
	if size > int64(limit) {
		return 0, nil, fmt.Errorf("a frame of %d bytes is too long", size)
	}
	payload := make([]byte, size)
	_, err := io.ReadFull(r, payload)
	return frameKind(header[0]), payload, err
}
