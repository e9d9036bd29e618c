package query

import (
	"cmp"
	"sync"
	"sync/atomic"
)

// Memory spares a project of which several versions are read DuckDB's part of parsing, which is most of it.
// Its zero value is ready, and safe for concurrent use.
type Memory struct{ trees atomic.Pointer[sync.Map] }

// Reading gives a Parse for one reading of the project. It remembers the statements of the one before.
func (m *Memory) Reading() func(Dialect, string) (*Query, error) {
	kept := new(sync.Map)
	earlier := cmp.Or(m.trees.Swap(kept), kept)
	recall := func(statement string) (tree []byte, err error) {
		if known, found := earlier.Load(statement); found {
			tree = known.([]byte)
		} else if tree, err = treeOf(statement); err != nil {
			return nil, err
		}
		kept.Store(statement, tree)
		return tree, nil
	}
	return func(dialect Dialect, text string) (*Query, error) { return parse(dialect, text, recall) }
}
