package executor

import "github.com/datapipelines-dev/datapipelines/internal/plan"

const (
	// processMb is what an executor needs beside its runs.
	processMb = 128
	// stepMb holds the batches and the connections' buffers of one running step.
	stepMb = 16
	// One part in keptShare of a pod's room is for interactive runs alone.
	keptShare = 10
)

// NeedMb is the memory that a run reserves.
func NeedMb(run *plan.Plan) int {
	return stepMb*max(min(run.Parallel, len(run.Steps)), 1) + run.ScratchMb()
}

// RoomMb is how much memory runs may reserve, all together, in a pod of the given size.
func RoomMb(podMb int, interactive bool) int {
	room := podMb - processMb
	if !interactive {
		room -= room / keptShare
	}
	return room
}

// PodMb is the size of a pod for one run alone. DuckDB's limit does not cover all that it allocates.
func PodMb(run *plan.Plan) int { return NeedMb(run)*5/4 + processMb }
