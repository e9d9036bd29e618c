// Package revision gives the files of a project as a Git commit has them.
package revision

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// Export writes into an empty folder what a commit has below a path, which is relative to the working
// directory. It writes nothing if the commit lacks the path. The repository is left as it is.
func Export(ctx context.Context, ref, path, into string) error {
	commit, err := Git(ctx, ".", nil, "rev-parse", "--verify", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return fault.ReviewVersionNotFound.Errorf("%q is neither a folder nor a commit: %w", ref, err)
	}
	prefix, err := Git(ctx, ".", nil, "rev-parse", "--show-prefix")
	if err != nil {
		return err
	}
	inside := filepath.Join(string(bytes.TrimSuffix(prefix, []byte("\n"))), path)
	if !filepath.IsLocal(inside) && inside != "" || filepath.IsAbs(path) {
		return fault.ReviewVersionNotFound.Errorf("%s is not a path within the repository, from the working directory", path)
	}
	if inside == "." {
		inside = ""
	}
	tree := string(bytes.TrimSpace(commit)) + ":" + filepath.ToSlash(inside)
	if kind, _ := Git(ctx, ".", nil, "cat-file", "-t", tree); string(kind) != "tree\n" {
		return nil
	}
	repository, err := Git(ctx, ".", nil, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return err
	}
	// Unlike git archive, an index of our own heeds no export-ignore, by which a change could hide a file.
	index := into + ".index"
	defer os.Remove(index)
	env := []string{"GIT_INDEX_FILE=" + index, "GIT_WORK_TREE=" + into, "GIT_DIR=" + strings.TrimSuffix(string(repository), "\n")}
	if _, err := Git(ctx, into, env, "-c", "core.sparseCheckout=false", "read-tree", tree); err != nil {
		return err
	}
	_, err = Git(ctx, into, env, "checkout-index", "--all")
	return err
}

// Git runs a command in a folder, with some more variables, and returns what it prints.
func Git(ctx context.Context, dir string, env []string, args ...string) ([]byte, error) {
	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", append([]string{"-C", dir}, args...)...)
	cmd.Stderr, cmd.Env = &complaint, append(os.Environ(), env...)
	printed, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("git %s: %s", args[0], cmp.Or(strings.TrimSpace(complaint.String()), err.Error()))
	}
	return printed, nil
}
