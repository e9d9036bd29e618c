package lake

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	ice "github.com/apache/iceberg-go"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/scratch"
	"github.com/datapipelines-dev/datapipelines/internal/source/lake/iceberg"
)

// toIceberg writes a file for each partition. None is part of the table until the one commit.
func (w *write) toIceberg() error {
	t, err := iceberg.Load(w.ctx, w.store, w.spec.Location)
	if err != nil {
		return err
	}
	var change *iceberg.Change
	if t == nil {
		t, change, err = w.createIceberg()
	} else {
		change, err = w.extendIceberg(t)
	}
	if err != nil || change == nil {
		return err
	}
	defer change.Abandon(w.ctx)
	change.Replace, change.Receipt = w.Mode == v1alpha1.WriteReplace, w.Receipt
	files, err := w.exportPartitions(t)
	if err != nil {
		return err
	}
	for _, path := range files {
		summary, err := w.summarize(path)
		if err == nil {
			err = withFile(path, func(file *os.File, size int64) error { return change.Add(w.ctx, file, size, summary) })
		}
		if err != nil {
			return err
		}
	}
	return change.Commit(w.ctx)
}

func (w *write) createIceberg() (*iceberg.Table, *iceberg.Change, error) {
	if err := w.stage(nil); err != nil {
		return nil, nil, err
	}
	t, err := iceberg.New(w.store, w.spec.Location, w.newFields(0), w.spec.PartitionBy)
	if err != nil {
		return nil, nil, err
	}
	return t, t.Change(nil), nil
}

// extendIceberg gives no change if there is nothing to commit.
func (w *write) extendIceberg(t *iceberg.Table) (*iceberg.Change, error) {
	if err := t.Writable(); err != nil {
		return nil, err
	}
	if err := t.Awaits(w.Receipt); err != nil {
		return nil, err
	}
	if err := w.stage(icebergFiles{t}.columns()); err != nil {
		return nil, err
	}
	for _, place := range w.given {
		if field, found := t.Schema().FindFieldByID(w.columns[place].id); found && !iceberg.Writes(field.Type) {
			return nil, fault.LakeWriteUnsupported.Errorf("column %q has the type %s, which is not written here", field.Name, field.Type)
		}
	}
	added := w.newFields(t.LastColumnID)
	if w.count == 0 && len(added) == 0 && w.Receipt == nil && w.Mode == v1alpha1.WriteAppend {
		return nil, nil
	}
	return t.Change(added), nil
}

// newFields gives ids to the columns that have none.
func (w *write) newFields(lastID int) (fields []ice.NestedField) {
	for i := range w.columns {
		if c := &w.columns[i]; c.id == 0 {
			c.id = lastID + len(fields) + 1
			fields = append(fields, ice.NestedField{ID: c.id, Name: c.name, Type: iceberg.TypeOf(c.sqlType)})
		}
	}
	return fields
}

// exportPartitions writes the columns that the rows have. Readers take the others for NULL.
func (w *write) exportPartitions(t *iceberg.Table) ([]string, error) {
	if w.count == 0 {
		return nil, nil
	}
	var names, ids, partitions []string
	for _, place := range slices.Sorted(slices.Values(w.given)) {
		c := w.columns[place]
		names, ids = append(names, quote(c.name)), append(ids, scratch.Literal(c.name)+": "+strconv.Itoa(c.id))
	}
	for _, partition := range t.Spec().Fields() {
		at := slices.IndexFunc(w.columns, func(c column) bool { return c.id == partition.SourceID() })
		switch transform := partition.Transform.String(); {
		case transform == "void":
		case at >= 0 && transform == "identity":
			partitions = append(partitions, quote(w.columns[at].name))
		case at >= 0 && slices.Contains([]string{"year", "month", "day", "hour"}, transform):
			partitions = append(partitions, fmt.Sprintf("date_trunc('%s', %s)", transform, cast(quote(w.columns[at].name), "TIMESTAMP")))
		default:
			return nil, fault.LakeWriteUnsupported.Errorf("it is partitioned by %s, and only columns and their years, months, days and hours are written here", partition.Name)
		}
	}
	target, options := w.newPath(), "FORMAT parquet, COMPRESSION zstd, FIELD_IDS {"+strings.Join(ids, ", ")+"}"
	pattern := target
	if len(partitions) > 0 {
		names = append(names, "dense_rank() OVER (ORDER BY "+strings.Join(partitions, ", ")+`) AS " partition"`)
		options, pattern = options+`, PARTITION_BY (" partition")`, filepath.Join(target, "*", "*")
	}
	if err := w.exec("COPY (SELECT " + strings.Join(names, ", ") + " FROM " + typedView + ") TO " + scratch.Literal(target) + " (" + options + ")"); err != nil {
		return nil, err
	}
	found, err := w.ask("FROM glob(" + scratch.Literal(pattern) + ")")
	files := make([]string, len(found))
	for i, line := range found {
		files[i] = line[0].Text
	}
	return files, err
}

func (w *write) summarize(path string) (iceberg.Summary, error) {
	measures := []string{"count(*)"}
	for _, place := range w.given {
		measures = append(measures, fmt.Sprintf("count(%[1]s), min(%[1]s), max(%[1]s)", quote(w.columns[place].name)))
	}
	summary := iceberg.Summary{Nulls: map[int]int64{}, Least: map[int]string{}, Most: map[int]string{}}
	lines, err := w.ask("SELECT " + strings.Join(measures, ", ") + " FROM " + readParquet([]string{path}))
	if err != nil {
		return summary, err
	}
	summary.Rows, _ = strconv.ParseInt(lines[0][0].Text, 10, 64)
	for i, place := range w.given {
		id, measured := w.columns[place].id, lines[0][1+3*i:]
		values, _ := strconv.ParseInt(measured[0].Text, 10, 64)
		if summary.Nulls[id] = summary.Rows - values; values > 0 {
			summary.Least[id], summary.Most[id] = measured[1].Text, measured[2].Text
		}
	}
	return summary, nil
}
