// Package project is a project on the user's own disk: its graph as the files are now, the one
// writer of those files, and the proposals to change them.
package project

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/datapipelines-dev/datapipelines/internal/dbt"
	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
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
	// Outlined is the graph's outline, which is made once.
	Outlined func() *explain.Outline
}

// Live reads a project again whenever its files have changed.
type Live struct {
	load   func(*query.Memory) (*State, error)
	memory query.Memory

	mu    sync.Mutex
	state *State
}

// Watch is the project that a function loads from manifests in some files and folders.
func Watch(paths []string, load func() (*explain.Project, error)) *Live {
	return &Live{load: func(memory *query.Memory) (*State, error) {
		seen := stamps(paths)
		loaded, err := load()
		if err != nil {
			return nil, fault.ProjectInvalid.Default(err)
		}
		return &State{Graph: explain.NewGraphAgain(loaded, memory), Changed: func() bool { return stamps(paths) != seen }}, nil
	}}
}

// stamps has the name, size and time of each file that could be a manifest.
func stamps(paths []string) string {
	var all strings.Builder
	for _, root := range paths {
		// A folder that cannot be read fails the load, and has no stamps until it can.
		root, _ = filepath.EvalSymlinks(root)
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), ".") {
				return fs.SkipDir
			}
			if path == root || slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))) {
				if info, err := os.Stat(path); err == nil {
					fmt.Fprintln(&all, path, info.Size(), info.ModTime().UnixNano())
				}
			}
			return nil
		})
	}
	return all.String()
}

// State is that of the files now. While they cannot be read it is an error, and never an earlier one.
func (l *Live) State() (*State, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.state == nil || l.state.Changed() {
		state, err := l.load(&l.memory)
		if l.state = state; err != nil {
			return nil, err
		}
		state.Revision, state.Outlined = time.Now().UnixMicro(), sync.OnceValue(state.Outline)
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
	return &Folder{Dir: dir, Options: options, Live: &Live{load: func(memory *query.Memory) (*State, error) { return load(dir, options, memory) }}}
}

func load(dir string, options dbt.Options, memory *query.Memory) (*State, error) {
	loaded, err := dbt.Load(dir, options)
	if err != nil {
		return nil, err
	}
	return &State{Graph: explain.NewGraphAgain(loaded.Project, memory), DBT: loaded, Changed: loaded.Changed}, nil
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
	return sample.Build(ctx, f.Dir, f.Options, state.DBT, node)
}
