package lake

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/scratch"
	"github.com/datapipelines-dev/datapipelines/internal/source/lake/scan"
	"github.com/datapipelines-dev/datapipelines/internal/source/lake/store"
)

// listing is the files of a table that has no metadata.
type listing struct {
	spec  *v1alpha1.LakeTableSpec
	files []listed
	// partitions are the columns that folders such as day=2026-01-31 stand for.
	partitions []datatype.Column
	// delivered is true for a delivery's files.
	delivered bool
}

type listed struct {
	store.Object
	// values has one for each partition.
	values []datatype.Value
}

// Hive and Trino give their Parquet files no extension.
var extensions = map[v1alpha1.LakeFormat][]string{
	v1alpha1.FormatParquet: {".parquet", ".parq", ""}, v1alpha1.FormatCSV: {".csv", ".tsv", ".txt"}, v1alpha1.FormatJSONLines: {".jsonl", ".ndjson", ".json"},
}

func hasFormat(object store.Object, format v1alpha1.LakeFormat) bool {
	extension := path.Ext(strings.TrimSuffix(strings.ToLower(object.Key), ".gz"))
	return slices.Contains(extensions[format], extension) && (extension != "" || object.Size > 0)
}

// hidden tells what programs keep beside their data, such as _SUCCESS, _temporary/ and a spreadsheet's lock.
func hidden(below string) bool {
	return slices.ContainsFunc(strings.Split(below, "/"), func(name string) bool {
		return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") || strings.HasPrefix(name, "_") && !strings.Contains(name, "=")
	})
}

// list finds the one file at a table's location, or those below it.
func list(ctx context.Context, s store.Store, spec *v1alpha1.LakeTableSpec) (*listing, error) {
	l := &listing{spec: spec}
	objects, err := s.List(ctx, spec.Location)
	if err == nil && len(objects) == 0 {
		object, err := s.Stat(ctx, spec.Location)
		if errors.Is(err, fs.ErrNotExist) {
			return l, nil
		}
		l.files = []listed{{Object: object}}
		return l, err
	}
	if err != nil {
		return nil, err
	}
	return l, l.take(spec.Location, objects)
}

// take keeps those of a folder's files that have rows, and reads their partitions.
func (l *listing) take(folder string, objects []store.Object) error {
	var names []string
	for _, object := range objects {
		below, _ := store.Below(folder, object.Key)
		if hidden(below) || !hasFormat(object, l.spec.Format) {
			continue
		}
		own, values := partitionsOf(below)
		if len(l.files) > 0 && !slices.EqualFunc(own, names, strings.EqualFold) {
			return fault.LakeTableUnavailable.Errorf("%s is partitioned by (%s), and %s by (%s)", object.Key, strings.Join(own, ", "), l.files[0].Key, strings.Join(names, ", "))
		}
		l.files, names = append(l.files, listed{Object: object, values: values}), own
	}
	for place, name := range names {
		if err := l.typePartition(place, name); err != nil {
			return err
		}
	}
	return nil
}

// nullPartition is Hive's name for the folder of NULL.
const nullPartition = "__HIVE_DEFAULT_PARTITION__"

func partitionsOf(below string) (names []string, values []datatype.Value) {
	for folder := range strings.SplitSeq(path.Dir(below), "/") {
		if name, text, is := strings.Cut(folder, "="); is && name != "" {
			names, values = append(names, unescaped(name)), append(values, datatype.Value{Text: unescaped(text), Null: text == nullPartition})
		}
	}
	return names, values
}

func unescaped(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// typePartition goes by the declared type. Without one, values are dates or integers only if they are
// spelled just as those are, so month=01 is a text.
func (l *listing) typePartition(place int, name string) error {
	candidates := []datatype.Column{{Layout: datatype.Int32}, {Layout: datatype.Days}, {Layout: datatype.Text}}
	all := declared(l.spec)
	at := placeOf(columnsOf(all), name)
	if at >= 0 {
		candidates = all[at : at+1]
	}
	typed, odd := make([]datatype.Value, len(l.files)), 0
	for _, candidate := range candidates {
		for odd = 0; odd < len(l.files); odd++ { //nolint:intrange // odd is past the end only if none is
			var err error
			if typed[odd] = l.files[odd].values[place]; !typed[odd].Null {
				typed[odd], err = datatype.FromText(candidate.Type(), typed[odd].Text)
			}
			if err == nil && candidate.Precision > 0 {
				typed[odd], err = typed[odd].WithScale(candidate.Precision, candidate.Scale)
			}
			if err != nil || at < 0 && typed[odd].Text != l.files[odd].values[place].Text {
				break
			}
		}
		if candidate.Name = name; odd == len(l.files) {
			for i := range l.files {
				l.files[i].values[place] = typed[i]
			}
			l.partitions = append(l.partitions, candidate)
			return nil
		}
	}
	return datatype.Inexact(name, "the folder of %s has a value that is no %s", l.files[odd].Key, candidates[len(candidates)-1].TypeName())
}

// withPartitions are the table's columns, given those of its files.
func (l *listing) withPartitions(own []column) []column {
	partitions := make([]column, len(l.partitions))
	for i, c := range l.partitions {
		partitions[i] = column{name: c.Name, sqlType: scratch.Declare(c), partition: true}
	}
	return overlay(overlay(own, columnsOf(declared(l.spec))...), partitions...)
}

// valueOf is a file's for a partition column.
func (l *listing) valueOf(file listed, c column) datatype.Value {
	return file.values[slices.IndexFunc(l.partitions, func(p datatype.Column) bool { return strings.EqualFold(p.Name, c.name) })]
}

// needed are the files whose partitions may have rows that are needed.
func (l *listing) needed(columns []column, need *scan.Need) []listed {
	constants := map[scan.Comparison]datatype.Value{}
	return slices.DeleteFunc(slices.Clone(l.files), func(file listed) bool {
		return !need.Admits(func(c scan.Comparison) bool {
			if !columns[c.Column].partition || columns[c.Column].sqlType == "DOUBLE" || columns[c.Column].sqlType == "BLOB" {
				return true
			}
			value := l.valueOf(file, columns[c.Column])
			if value.Null {
				return false
			}
			if _, read := constants[c]; !read {
				constants[c], _ = datatype.FromText(value.Type, c.Constant) // One that cannot be read has no type.
			}
			if constants[c].Type == "" {
				return true
			}
			order := datatype.Compare(value, constants[c])
			return c.Within(order, order)
		})
	})
}

// telling are the files that say which columns there are: a table's newest, or all of a delivery's.
func (l *listing) telling() []listed {
	if l.delivered {
		return l.files
	}
	newest := l.files[0]
	for _, file := range l.files {
		if !file.Modified.Before(newest.Modified) {
			newest = file
		}
	}
	return []listed{newest}
}

func (l *listing) size() (rows, bytes string) {
	var total int64
	for _, file := range l.files {
		total += file.Size
	}
	return "", strconv.FormatInt(total, 10)
}
