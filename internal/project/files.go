package project

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
	"unicode"
	"unicode/utf8"

	"github.com/datapipelines-dev/datapipelines/internal/dbt"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

const (
	// ownFolder holds the proposals and the cache.
	ownFolder    = ".datapipelines"
	maxFileBytes = 16 << 20
)

var extensions = []string{".sql", ".yml", ".yaml", ".md", ".csv", ".py"}

// checkPath admits the files that a dbt project is made of.
func checkPath(name string) error {
	var reason string
	switch private := dbt.CheckPrivate(name); {
	case !fs.ValidPath(name) || len(name) > 1024 || strings.ContainsFunc(name, func(c rune) bool { return c == '\\' || !unicode.IsPrint(c) }):
		reason = "give a path from the project's folder, such as models/orders.sql"
	case private != nil:
		reason = private.Error()
	case !slices.Contains(extensions, strings.ToLower(path.Ext(name))):
		reason = "a project's files end in " + strings.Join(extensions, ", ")
	default:
		return nil
	}
	return fault.ProjectPathRefused.Errorf("%.200q: %s", name, reason)
}

// files is the one way to the project's files but the loader's. os.Root keeps it inside the folder.
type files struct{ root *os.Root }

// withFiles holds the folder's lock meanwhile, which other processes heed too.
func (f *Folder) withFiles(work func(files) error) error {
	root, err := os.OpenRoot(f.Dir)
	if err != nil {
		return fault.ProjectInvalid.Default(err)
	}
	defer root.Close()
	lock, err := root.Open(".")
	if err != nil {
		return fault.ProjectInvalid.Default(err)
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return fault.ProjectWriteFailed.Errorf("locking the project's folder: %w", err)
	}
	return work(files{root})
}

// stat is nil for a file that is not there. It follows no link: one that stays inside the project
// could still lead into .git.
func (f files) stat(name string) (info fs.FileInfo, err error) {
	var walked string
	for segment := range strings.SplitSeq(name, "/") {
		walked = path.Join(walked, segment)
		switch info, err = f.root.Lstat(walked); {
		case errors.Is(err, fs.ErrNotExist):
			return nil, nil
		case err != nil:
			return nil, fault.ProjectPathRefused.Default(err)
		case info.Mode()&fs.ModeSymlink != 0:
			return nil, fault.ProjectPathRefused.Errorf("%s is a link; name the file that it leads to, if that is in the project", walked)
		}
	}
	if !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return nil, fault.ProjectPathRefused.Errorf("%s is not a file of at most %d MiB", name, maxFileBytes>>20)
	}
	return info, nil
}

// read is empty for a file that is not there.
func (f files) read(name string) (string, error) {
	if info, err := f.stat(name); info == nil {
		return "", err
	}
	content, err := f.root.ReadFile(name)
	if err == nil && !utf8.Valid(content) {
		err = fmt.Errorf("%s is not UTF-8 text", name)
	}
	return string(content), fault.ProjectPathRefused.Default(err)
}

// write gives files their contents, or deletes those whose content is empty: all of them, or none.
func (f files) write(contents map[string]string) error {
	// A proposal's status is written last, so that after a crash it can be accepted again.
	own := func(name string) int { return strings.Count("/"+name, "/"+ownFolder+"/") }
	names := slices.SortedFunc(maps.Keys(contents), func(a, b string) int { return cmp.Or(own(a)-own(b), cmp.Compare(b, a)) })
	before := map[string]string{}
	for _, name := range names {
		var err error
		if before[name], err = f.read(name); err != nil {
			return err
		}
	}
	for i, name := range names {
		if err := f.put(name, contents[name]); err != nil {
			for _, written := range names[:i] {
				err = errors.Join(err, f.put(written, before[written]))
			}
			return fault.ProjectWriteFailed.Errorf("writing %s: %w", name, err)
		}
	}
	return nil
}

// put replaces a file in one step, so that no reader sees a part of it. It keeps its permissions.
func (f files) put(name, content string) error {
	info, err := f.stat(name)
	switch {
	case err != nil, content == "" && info == nil:
		return err
	case content == "":
		return f.root.Remove(name)
	}
	if err := f.root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	draft := path.Join(path.Dir(name), ".dp-"+rand.Text())
	file, err := f.root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer f.root.Remove(draft) //nolint:errcheck // It is gone once it is renamed.
	if info != nil {
		err = file.Chmod(info.Mode().Perm())
	}
	_, failed := file.WriteString(content)
	if err := cmp.Or(err, failed, file.Sync(), file.Close()); err != nil {
		return err
	}
	return f.root.Rename(draft, name)
}

// hash is empty for a file that is not there.
func hash(content string) string {
	if content == "" {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
}

// File is the whole of one of the project's files.
type File struct {
	Path    string `json:"path" doc:"From the project's folder, such as models/orders.sql."`
	Content string `json:"content,omitempty" doc:"The whole text. A file with none is deleted."`
	Hash    string `json:"hash,omitempty" doc:"That of the file as it was read. A change that gives it is refused if the file is no longer so."`
}

// Read gives one of the project's files.
func (f *Folder) Read(name string) (file File, err error) {
	if err := checkPath(name); err != nil {
		return file, err
	}
	err = f.withFiles(func(files files) (err error) {
		file.Content, err = files.read(name)
		return err
	})
	if err == nil && file.Content == "" {
		err = fault.ProjectFileNotFound.Errorf("%s is not there, or is empty", name)
	}
	file.Path, file.Hash = name, hash(file.Content)
	return file, err
}

// Edited gives a file as it would be after an edit, and with save makes it so.
func (f *Folder) Edited(edit *dbt.Edit, save bool) (file File, err error) {
	if err := checkPath(edit.Path); err != nil {
		return file, err
	}
	err = f.withFiles(func(files files) error {
		before, err := files.read(edit.Path)
		if err != nil {
			return err
		}
		file.Path, file.Hash = edit.Path, hash(before)
		if file.Content, err = edit.Apply(before); err != nil || !save || file.Content == before {
			return err
		}
		return files.write(map[string]string{file.Path: file.Content})
	})
	return file, err
}

// Cache keeps files in a folder's .datapipelines, by names that are the program's own.
type Cache struct{ Folder *Folder }

// Read implements ai.Cache.
func (c Cache) Read(name string) (content []byte, err error) {
	err = c.Folder.withFiles(func(files files) error {
		text, err := files.read(path.Join(ownFolder, name))
		if content = []byte(text); err == nil && text == "" {
			return fs.ErrNotExist
		}
		return err
	})
	return content, err
}

// Write implements ai.Cache.
func (c Cache) Write(name string, content []byte) error {
	return c.Folder.withFiles(func(files files) error { return files.put(path.Join(ownFolder, name), string(content)) })
}
