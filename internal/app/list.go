package app

import (
	"cmp"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// The sizes of a list's pages.
const (
	defaultLimit = 50
	MaxLimit     = 200
)

// Paging chooses a page of a list.
type Paging struct {
	Offset int32 `json:"offset,omitempty" doc:"How many items to pass over."`
	Limit  int32 `json:"limit,omitempty" doc:"How many to give: 50 by default, 200 at most."`
}

// List is one page.
type List[T any] struct {
	Items   []T  `json:"items"`
	HasMore bool `json:"has_more"`
}

func (p *Paging) bounds() (offset, limit int, err error) {
	var problems fault.Problems
	within(&problems, "offset", int64(p.Offset), 1<<31-1)
	within(&problems, "limit", int64(p.Limit), MaxLimit)
	return int(p.Offset), int(cmp.Or(p.Limit, defaultLimit)), problems.Err()
}

// within refuses an amount that is out of range. None is ever clamped.
func within(problems *fault.Problems, path string, amount, most int64) {
	if amount < 0 || amount > most {
		problems.Add(fault.FieldInvalid, path, "%d is not between 0 and %d", amount, most)
	}
}

// firstOf is the page that starts a list.
func firstOf[T any](items []T, limit int) List[T] {
	return List[T]{Items: items[:min(limit, len(items))], HasMore: len(items) > limit}
}

func pageOf[T any](all []T, paging *Paging) (List[T], error) {
	offset, limit, err := paging.bounds()
	if err != nil {
		return List[T]{}, err
	}
	return firstOf(all[min(offset, len(all)):], limit), nil
}
