package local

import "context"

// task is a part of the plane that runs in this process.
type task struct {
	cancel context.CancelFunc
	// ended is closed once err is set.
	ended chan struct{}
	err   error
}

// startTask runs until stop, whatever becomes of ctx: the parts must end in their order.
func startTask(ctx context.Context, run func(context.Context) error) *task {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	t := &task{cancel: cancel, ended: make(chan struct{})}
	go func() {
		defer close(t.ended)
		t.err = run(ctx)
	}()
	return t
}

// stop ends the task and waits for it. One that never started is nil.
func (t *task) stop() {
	if t != nil {
		t.cancel()
		<-t.ended
	}
}
