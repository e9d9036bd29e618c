package mysql

import (
	"context"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// watch ends the connection, here and on the server, when ctx ends. The function that it returns
// calls that off or waits for it, and reports whether the connection lives.
func (c *conn) watch(ctx context.Context) (unwatch func() bool) {
	killed := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(killed)
		c.socket.Close()
		c.kill()
	})
	return sync.OnceValue(func() bool {
		if stop() {
			return true
		}
		<-killed
		return false
	})
}

// kill stops the statement by ending its session. KILL QUERY would miss one that is just starting.
func (c *conn) kill() {
	if c.id == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), source.Grace)
	defer cancel()
	killer, err := c.server.dial(ctx)
	if err != nil {
		return
	}
	defer killer.Close()
	_ = killer.socket.SetDeadline(time.Now().Add(source.Grace))
	// The same number is somebody else's session on another server behind a load balancer, and after a restart.
	if killer.instance == c.instance && !killer.startedAfter(c.opened) {
		_ = killer.run(fmt.Sprintf("KILL CONNECTION %d", c.id))
	}
}

func (c *conn) startedAfter(moment time.Time) bool {
	age := time.Since(moment)
	status, _ := c.ask("SHOW GLOBAL STATUS LIKE 'Uptime'")
	if len(status) != 1 || len(status[0]) != 2 {
		return false
	}
	// It is in whole seconds, and may be one short.
	uptime, err := strconv.Atoi(status[0][1])
	return err == nil && time.Duration(uptime+1)*time.Second < age
}
