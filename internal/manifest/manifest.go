// Package manifest reads documents from files, remembering the line of every field, and stands in
// for a workspace when there is no cluster.
package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/cores"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

const maxFileBytes = 32 << 20

// Set is what some files hold.
type Set struct {
	Documents []*Document
	// unreadable are the problems of files, and parts of them, that gave no document.
	unreadable []Problem
	secrets    map[secretKey]string
}

type secretKey struct{ namespace, name, key string }

// Document is an object, and where it was written.
type Document struct {
	Object v1alpha1.Object
	File   string
	// lines has the line of each field by its path, and of the document under "".
	lines map[string]int
	// misread are the problems of fields that were left out of Object.
	misread fault.Problems
	// muted are the paths of those fields, or of the ones that they were meant to be.
	muted []string
}

// Problem is a problem with its place in a file.
type Problem struct {
	File string `json:"file"`
	Line int    `json:"line"`
	// Object is the document's kind and name.
	Object string `json:"object,omitempty"`
	fault.Problem
}

func (p Problem) String() string { return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Problem) }

// Read reads files, the YAML and JSON files below folders, and standard input for "-". It passes over
// other people's kinds. It fails only when it cannot read; what is wrong in a file is a Problem.
func Read(paths []string, stdin io.Reader) (*Set, error) {
	type part struct {
		Set
		file  string
		named bool
		err   error
	}
	var parts []*part
	seen := map[string]bool{}
	for _, path := range paths {
		files, named, err := expand(path)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			identity, _ := filepath.Abs(file)
			if target, err := filepath.EvalSymlinks(identity); err == nil {
				identity = target
			}
			if !seen[identity] {
				seen[identity], parts = true, append(parts, &part{Set: Set{secrets: map[secretKey]string{}}, file: file, named: named})
			}
		}
	}
	cores.Each(parts, func(p *part) { p.err = p.readFile(p.file, p.named, stdin) })
	set := &Set{secrets: map[secretKey]string{}}
	for _, p := range parts {
		if p.err != nil {
			return nil, p.err
		}
		set.Documents, set.unreadable = append(set.Documents, p.Documents...), append(set.unreadable, p.unreadable...)
		maps.Copy(set.secrets, p.secrets)
	}
	return set, nil
}

// expand lists the files that a path stands for, and whether the path named the file itself.
func expand(path string) (files []string, named bool, err error) {
	if info, err := os.Stat(path); path == "-" || err == nil && !info.IsDir() {
		return []string{path}, true, nil
	} else if err != nil {
		return nil, false, err
	}
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", path, err)
		case name != "." && strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))):
			files = append(files, filepath.Join(path, name))
		}
		return nil
	})
	return files, false, err
}

func (s *Set) readFile(name string, named bool, stdin io.Reader) error {
	r := stdin
	if name == "-" {
		name = "<stdin>"
	} else {
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		r = file
	}
	data, err := io.ReadAll(io.LimitReader(r, maxFileBytes+1))
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if len(data) > maxFileBytes {
		err = errors.New("the file is larger than 32 MiB")
	} else {
		err = s.parse(name, data)
	}
	// A folder may hold other people's files that are not YAML yet, such as a Helm chart's.
	if err != nil && (named || bytes.Contains(bytes.ReplaceAll(data, []byte{0}, nil), []byte(v1alpha1.GroupVersion.Group))) {
		s.unreadable = append(s.unreadable, syntaxProblem(name, err))
	}
	return nil
}

// Name is the document's kind and name, as kubectl prints them.
func (d *Document) Name() string {
	return d.Object.GetObjectKind().GroupVersionKind().Kind + "/" + d.Object.GetName() + d.Object.GetGenerateName()
}

// locate puts a problem on the line of its field, or of the nearest one around it that was written.
func (d *Document) locate(problem fault.Problem) Problem {
	path := problem.Path
	for d.lines[path] == 0 && path != "" {
		path = path[:max(strings.LastIndexAny(path, ".["), 0)]
	}
	return Problem{File: d.File, Line: d.lines[path], Object: d.Name(), Problem: problem}
}

// isMuted reports whether a problem at path would only be the echo of a field that was misread.
func (d *Document) isMuted(path string) bool {
	return slices.ContainsFunc(d.muted, func(muted string) bool {
		rest, below := strings.CutPrefix(path, muted)
		return below && (rest == "" || rest[0] == '.' || rest[0] == '[')
	})
}
