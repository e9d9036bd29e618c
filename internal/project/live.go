// Package project is a project on the user's own disk: its graph as the files are now, the one
// writer of those files, and the proposals to change them.
package project

import (
	"context"
	"sync"
	"time"

	"github.com/datapipelines-dev/datapipelines/internal/dbt"
	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/sample"
)

// State is a project as its files were at one time.
type State struct {
	*explain.Graph
	// DBT is nil for manifests.
	DBT *dbt.Project
	// Revision differs from that of every earlier State.
	Revision int64
	// Changed reports whether the files may no longer be so.
	Changed func() bool
}

// Live reads a project again whenever its files have changed.
type Live struct {
	load func() (*State, error)

	mu    sync.Mutex
	state *State
}

// NewLive reads nothing yet.
func NewLive(load func() (*State, error)) *Live { return &Live{load: load} }

// State is that of the files now. While they cannot be read it is an error, and never an earlier one.
func (l *Live) State() (*State, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.state == nil || l.state.Changed() {
		state, err := l.load()
		if l.state = state; err != nil {
			return nil, err
		}
		state.Revision = time.Now().UnixMicro()
	}
	return l.state, nil
}

// Folder is a dbt project.
type Folder struct {
	*Live
	Dir     string
	Options dbt.Options
}

// Open reads nothing yet.
func Open(dir string, options dbt.Options) *Folder {
	return &Folder{Dir: dir, Options: options, Live: NewLive(func() (*State, error) { return load(dir, options) })}
}

func load(dir string, options dbt.Options) (*State, error) {
	loaded, err := dbt.Load(dir, options)
	if err != nil {
		return nil, err
	}
	return &State{Graph: explain.NewGraph(loaded.Project), DBT: loaded, Changed: loaded.Changed}, nil
}

// Sample builds a node's table from the project's seeds and sample files.
func (f *Folder) Sample(ctx context.Context, name string) (*sample.Sample, error) {
	state, err := f.State()
	if err != nil {
		return nil, err
	}
	node, err := state.Find(name)
	if err != nil {
		return nil, err
	}
	return sample.Build(ctx, f.Dir, f.Options, state.DBT, node.Name)
}
