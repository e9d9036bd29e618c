package cli

import (
	"os"

	"github.com/datapipelines-dev/datapipelines/internal/explain/ai"
	"github.com/datapipelines-dev/datapipelines/internal/project"
)

// newAI keeps answers in a project's folder, or in the working directory if there is no such folder.
func newAI(dir string) (*ai.Client, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		dir = "."
	}
	return ai.New(project.Cache{Folder: &project.Folder{Dir: dir}})
}
