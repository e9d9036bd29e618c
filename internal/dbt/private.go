package dbt

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"
)

// CheckPrivate refuses the paths in a project where credentials are kept, since a diff, a warning or
// a sample shows what a file holds.
func CheckPrivate(name string) error {
	switch lower := strings.ToLower(name); {
	case name != "." && strings.Contains("/"+name, "/."):
		return errors.New("hidden files and folders, such as .git and .datapipelines, are out of bounds")
	case path.Base(lower) == "profiles.yml" || path.Base(lower) == "profiles.yaml":
		return errors.New("it may hold credentials")
	}
	return nil
}

// CheckLinks refuses a path that links lead to a private one. Whether it is there, and inside the
// project, is for whoever opens it to find.
func CheckLinks(dir, name string) error {
	dir, _ = filepath.Abs(dir)
	dir, _ = filepath.EvalSymlinks(dir)
	target, _ := filepath.EvalSymlinks(filepath.Join(dir, name))
	if inside, _ := filepath.Rel(dir, target); filepath.IsLocal(inside) && CheckPrivate(name) == nil {
		if err := CheckPrivate(inside); err != nil {
			return fmt.Errorf("it is a link to %s: %w", inside, err)
		}
	}
	return nil
}
