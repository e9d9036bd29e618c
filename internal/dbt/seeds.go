package dbt

import (
	"crypto/sha256"
	"fmt"
	"io"

	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/tabular"
)

// CSVOptions say how dbt reads a seed with these settings.
func CSVOptions(settings map[string]any) tabular.Options {
	options := tabular.Options{Verbatim: true}
	options.Delimiter, _ = settings["delimiter"].(string)
	options.Nulls = []string{"null", "NULL", "Null"}
	return options
}

// readSeed gives a seed its columns, and the digest by which a review tells that its rows changed.
func (l *loader) readSeed(r *resource) {
	file := tabular.File{Name: r.node.Path, Open: func() (io.ReadCloser, error) { return l.files.open(r.node.Path) }}
	names, err := tabular.Header(CSVOptions(r.config.values), file)
	if err == nil {
		r.digest, err = digest(file)
	}
	if err != nil {
		l.warn(r.name, r.node.Path, "its columns are not known: %v", err)
		return
	}
	for _, name := range names {
		r.node.Columns = append(r.node.Columns, explain.Column{Name: name})
	}
	r.node.Complete = true
}

func digest(file tabular.File) (string, error) {
	content, err := file.Open()
	if err != nil {
		return "", err
	}
	defer content.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, content)
	return fmt.Sprintf("%.8x", hash.Sum(nil)), err
}
