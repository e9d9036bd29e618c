package embedded

import (
	"errors"
	"io/fs"
	"os"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// Check refuses a datasource that names no file. It looks at none.
func Check(config source.Config) error {
	if config.Path == "" {
		return fault.URLInvalid.Errorf("a %s datasource needs the path of its file", config.Dialect)
	}
	return nil
}

// Find gives the real path of the datasource's file. Only what may make a table may make the file.
func Find(config source.Config, mayMake bool) (string, error) {
	path, err := config.File()
	if err != nil {
		return "", err
	}
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist) && !mayMake:
		return "", fault.ConnectionFailed.Errorf("there is no file %s", config.Path)
	case err == nil && !info.Mode().IsRegular():
		return "", fault.ConnectionFailed.Errorf("%s is not a file", config.Path)
	default:
		return path, nil
	}
}
