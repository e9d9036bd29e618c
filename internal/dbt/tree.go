package dbt

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
	"unicode/utf8"
)

const (
	maxFileBytes = 16 << 20
	// clockTick is more than a file system's clock needs to tell two writes apart.
	clockTick = 20 * time.Millisecond
	bom       = "\uFEFF"
)

// tree reads a project's files, and remembers what it looked at.
type tree struct {
	root    *os.Root
	changes map[string]string
	ignored []string

	mu     sync.Mutex
	stamps map[string]stamp
	// racy says that a file was read so soon after a write that its stamp could hide another.
	racy bool
}

// stamp is zero for a file that is not there.
type stamp struct{ size, modified int64 }

func stampOf(file string) stamp {
	info, err := os.Stat(file)
	if err != nil {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UnixNano()}
}

func newTree(root *os.Root, changes map[string]string) *tree {
	t := &tree{root: root, changes: changes, stamps: map[string]stamp{}}
	patterns, _ := t.read(".dbtignore") // Most projects have none.
	for line := range strings.Lines(patterns) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			t.ignored = append(t.ignored, line)
		}
	}
	return t
}

func (t *tree) onDisk(name string) string { return filepath.Join(t.root.Name(), name) }

// watch takes a file's stamp, which has to come before it is read.
func (t *tree) watch(file string) stamp {
	seen := stampOf(file)
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, watched := t.stamps[file]; !watched {
		t.stamps[file] = seen
	}
	t.racy = t.racy || time.Since(time.Unix(0, seen.modified)).Abs() < clockTick
	return seen
}

func (t *tree) changed() bool {
	for file, seen := range t.stamps {
		if stampOf(file) != seen {
			return true
		}
	}
	return t.racy
}

func (t *tree) open(name string) (io.ReadCloser, error) {
	if content, changed := t.changes[name]; changed && content == "" {
		return nil, fs.ErrNotExist
	} else if changed {
		return io.NopCloser(strings.NewReader(content)), nil
	}
	t.watch(t.onDisk(name))
	if info, err := os.Lstat(t.onDisk(name)); err == nil && !info.Mode().IsRegular() {
		if err := CheckLinks(t.root.Name(), name); err != nil {
			return nil, err
		}
	}
	// A named pipe would otherwise hold the load for good.
	return t.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// read gives a file's text, with no byte order mark and Unix's line ends.
func (t *tree) read(name string) (string, error) {
	file, err := t.open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	var content bytes.Buffer
	if _, err := content.ReadFrom(io.LimitReader(file, maxFileBytes+1)); err != nil {
		return "", err
	}
	if content.Len() > maxFileBytes {
		return "", fmt.Errorf("it has more than %d MiB", maxFileBytes>>20)
	}
	if !utf8.Valid(content.Bytes()) {
		return "", errors.New("it is not UTF-8 text; save it as that")
	}
	return plainText(content.String()), nil
}

func plainText(content string) string {
	return strings.ReplaceAll(strings.TrimPrefix(content, bom), "\r\n", "\n")
}

// entries lists a folder.
func (t *tree) entries(dir string) ([]fs.DirEntry, error) {
	if !fs.ValidPath(dir) {
		return nil, errors.New("it is outside the project's folder")
	}
	t.watch(t.onDisk(dir))
	entries, err := fs.ReadDir(t.root.FS(), dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return entries, err
}

// list gives the files below a folder of a package, in order. As in dbt, links to folders in it are
// not followed. A proposal can name any folder, so private ones are refused.
func (t *tree) list(packageDir, dir string) ([]string, error) {
	if fs.ValidPath(dir) && dir != packageDir {
		if err := cmp.Or(CheckPrivate(strings.TrimPrefix(dir, packageDir+"/")), CheckLinks(t.root.Name(), dir)); err != nil {
			return nil, err
		}
	}
	files, err := t.walk(dir)
	for name := range t.changes {
		if dir == "." || strings.HasPrefix(name, dir+"/") {
			files = append(files, name)
		}
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(name string) bool {
		content, changed := t.changes[name]
		return changed && content == "" || t.ignores(name)
	}), err
}

func (t *tree) walk(dir string) (files []string, err error) {
	entries, err := t.entries(dir)
	for _, entry := range entries {
		switch name := path.Join(dir, entry.Name()); {
		case CheckPrivate(entry.Name()) != nil:
		case entry.IsDir():
			below, failed := t.walk(name)
			files, err = append(files, below...), errors.Join(err, failed)
		default:
			files = append(files, name)
		}
	}
	return files, err
}

// ignores reads .dbtignore as Git reads .gitignore: the last pattern that matches decides.
func (t *tree) ignores(name string) (ignored bool) {
	for _, pattern := range t.ignored {
		pattern, negated := strings.CutPrefix(strings.TrimSuffix(pattern, "/"), "!")
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		if matches(strings.Split(strings.TrimPrefix(pattern, "/"), "/"), strings.Split(name, "/")) {
			ignored = !negated
		}
	}
	return ignored
}

// matches reports whether a pattern matches a path, or a folder that it is in.
func matches(pattern, segments []string) bool {
	switch {
	case len(pattern) == 0 || len(segments) == 0:
		return len(pattern) == 0
	case pattern[0] == "**":
		return matches(pattern[1:], segments) || matches(pattern, segments[1:])
	}
	matched, _ := path.Match(pattern[0], segments[0]) // A malformed pattern matches nothing.
	return matched && matches(pattern[1:], segments[1:])
}
