package dbt

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/tabular"
)

// readCSVOptions takes in what the settings file says of CSV files that could be read in two ways.
func (l *loader) readCSVOptions() {
	written, _ := json.Marshal(plainValue(at(l.settings, "csv"))) // It came from YAML.
	decoder := json.NewDecoder(bytes.NewReader(written))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&l.csv); err != nil {
		l.warn("", SettingsFile, "csv: %v", err)
	}
}

// CSVOptions say how to read a file of a node's rows.
func (p *Project) CSVOptions(node *explain.Node, file string) tabular.Options {
	if file == node.Path {
		return seedOptions(p.csv, node.Settings)
	}
	return tabular.Options{CSVOptions: p.csv, Verbatim: true}
}

// seedOptions add dbt's own rules for a seed.
func seedOptions(csv v1alpha1.CSVOptions, config map[string]any) tabular.Options {
	csv.Delimiter = cmp.Or(text(config["delimiter"]), csv.Delimiter)
	csv.Nulls = append([]string{"null", "NULL", "Null"}, csv.Nulls...)
	return tabular.Options{CSVOptions: csv, Verbatim: true}
}

// readSeed gives a seed its columns, and the digest by which a review tells that its rows changed.
func (l *loader) readSeed(r *resource) {
	file := tabular.File{Name: r.node.Path, Open: func() (io.ReadCloser, error) { return l.files.open(r.node.Path) }}
	names, err := tabular.Header(seedOptions(l.csv, r.config.values), file)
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
