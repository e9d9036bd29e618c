// Package cores spreads a loop over the processor's cores.
package cores

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"

	"golang.org/x/sync/errgroup"
)

// Each does the work for all items, on every core. A panic goes on in the caller, where it can be recovered.
func Each[T any](items []T, work func(T)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for batch := range slices.Chunk(items, 8) {
		group.Go(func() (err error) {
			defer func() {
				if cause := recover(); cause != nil {
					err = fmt.Errorf("%v\n%s", cause, debug.Stack())
				}
			}()
			for _, item := range batch {
				work(item)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		panic(err)
	}
}

// Map is Each for work with a result. The results are in the order of the items.
func Map[T, R any](items []T, work func(T) R) []R {
	results, places := make([]R, len(items)), make([]int, len(items))
	for i := range places {
		places[i] = i
	}
	Each(places, func(i int) { results[i] = work(items[i]) })
	return results
}
