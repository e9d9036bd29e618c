package iceberg

import (
	"bytes"
	"context"
	"slices"

	ice "github.com/apache/iceberg-go"
	"golang.org/x/sync/errgroup"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source/lake/scan"
	"github.com/datapipelines-dev/datapipelines/internal/source/lake/store"
)

// File is a file of rows, or of the positions of rows that are deleted.
type File struct {
	store.Object
	// URI is the name that deletes know it by.
	URI     string
	Deletes bool
	// Constants are the values, by field id, of the columns that it is partitioned by as they are. A
	// file need not hold those.
	Constants map[int]string
}

// Files are those of the current snapshot that a query may need. The columns of its comparisons are
// places in the schema.
func (t *Table) Files(ctx context.Context, need *scan.Need) ([]File, error) {
	manifests, err := t.manifests(ctx)
	if err != nil {
		return nil, err
	}
	found := make([][]File, len(manifests))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(store.Parallel)
	p := pruner{need: need, fields: t.Schema().Fields()}
	for i, manifest := range manifests {
		group.Go(func() (err error) {
			spec := t.spec(int(manifest.PartitionSpecID()))
			if spec == nil {
				return fault.LakeTableUnavailable.Errorf("%s has a partition spec that the table lacks", manifest.FilePath())
			}
			if p.admitsManifest(spec, manifest) {
				found[i], err = t.filesOf(ctx, manifest, spec, p)
			}
			return err
		})
	}
	err = group.Wait()
	// A list has its newest manifests first.
	slices.Reverse(found)
	return slices.Concat(found...), err
}

func (t *Table) manifests(ctx context.Context) ([]ice.ManifestFile, error) {
	if t.current.ManifestList == "" {
		return nil, nil
	}
	return readAvro(ctx, t, t.current.ManifestList, func(content *bytes.Reader) ([]ice.ManifestFile, error) { return ice.ReadManifestList(content) })
}

func readAvro[T any](ctx context.Context, t *Table, uri string, read func(*bytes.Reader) ([]T, error)) ([]T, error) {
	key, err := t.keyOf(uri)
	if err != nil {
		return nil, err
	}
	content, err := store.ReadAll(ctx, t.store, key)
	if err != nil {
		return nil, err
	}
	entries, err := read(bytes.NewReader(content))
	if err != nil {
		return nil, fault.LakeTableUnavailable.Errorf("%s cannot be read: %v", key, err.Error())
	}
	return entries, nil
}

func (t *Table) filesOf(ctx context.Context, manifest ice.ManifestFile, spec *ice.PartitionSpec, p pruner) (files []File, err error) {
	entries, err := readAvro(ctx, t, manifest.FilePath(), func(content *bytes.Reader) ([]ice.ManifestEntry, error) {
		return ice.ReadManifest(manifest, content, true)
	})
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		data := entry.DataFile()
		if !p.admitsFile(spec, data) {
			continue
		}
		file := File{URI: data.FilePath(), Deletes: data.ContentType() == ice.EntryContentPosDeletes, Constants: map[int]string{}}
		switch {
		case data.ContentType() == ice.EntryContentEqDeletes, data.FileFormat() == ice.PuffinFile:
			return nil, fault.LakeTableUnavailable.Errorf("it has equality deletes or deletion vectors (%s), which are not read here: compact the table, or query it through Trino", file.URI)
		case data.FileFormat() != ice.ParquetFile:
			return nil, fault.LakeTableUnavailable.Errorf("%s is %s, and only Parquet is read here", file.URI, data.FileFormat())
		}
		for _, field := range spec.Fields() {
			if text, known := sqlText(data.Partition()[field.FieldID]); known && field.Transform.Equals(ice.IdentityTransform{}) {
				file.Constants[field.SourceID()] = text
			}
		}
		if file.Key, err = t.keyOf(file.URI); err != nil {
			return nil, err
		}
		file.Size = data.FileSizeBytes()
		files = append(files, file)
	}
	return files, nil
}

// pruner passes over the manifests and the files whose bounds rule a query's rows out.
type pruner struct {
	need   *scan.Need
	fields []ice.NestedField
}

// admits asks judge only about the comparisons whose constants can be read.
func (p pruner) admits(judge func(scan.Comparison, ice.NestedField, ice.Literal) bool) bool {
	return p.need.Admits(func(c scan.Comparison) bool {
		field := p.fields[c.Column]
		constant := literal(field.Type, c.Constant)
		return constant == nil || judge(c, field, constant)
	})
}

func (p pruner) admitsManifest(spec *ice.PartitionSpec, manifest ice.ManifestFile) bool {
	summaries := manifest.Partitions()
	return p.admits(func(c scan.Comparison, field ice.NestedField, constant ice.Literal) bool {
		return partitionsAdmit(spec, c, field, constant, func(place int, partition ice.PartitionField) (lower, upper any) {
			if place >= len(summaries) || summaries[place].LowerBound == nil || summaries[place].UpperBound == nil {
				return nil, nil
			}
			result := partition.Transform.ResultType(field.Type)
			return bound(result, *summaries[place].LowerBound), bound(result, *summaries[place].UpperBound)
		})
	})
}

func (p pruner) admitsFile(spec *ice.PartitionSpec, data ice.DataFile) bool {
	values, lower, upper := data.Partition(), data.LowerBoundValues(), data.UpperBoundValues()
	return p.admits(func(c scan.Comparison, field ice.NestedField, constant ice.Literal) bool {
		// The bounds of a file of deletes need not be those of the rows that it deletes.
		if data.ContentType() == ice.EntryContentData && !within(c, bound(field.Type, lower[field.ID]), bound(field.Type, upper[field.ID]), constant) {
			return false
		}
		return partitionsAdmit(spec, c, field, constant, func(_ int, partition ice.PartitionField) (lower, upper any) {
			return values[partition.FieldID], values[partition.FieldID]
		})
	})
}

// partitionsAdmit carries a comparison over to each partition field that comes from its column.
func partitionsAdmit(spec *ice.PartitionSpec, c scan.Comparison, field ice.NestedField, constant ice.Literal, bounds func(int, ice.PartitionField) (any, any)) bool {
	// A partition holds values on both sides of the constant.
	if c.Operator == "<" || c.Operator == ">" {
		c.Operator += "="
	}
	for place, partition := range spec.Fields() {
		if partition.SourceID() != field.ID || c.Operator != "=" && !partition.Transform.PreservesOrder() {
			continue
		}
		lower, upper := bounds(place, partition)
		if moved := partition.Transform.Apply(ice.Optional[ice.Literal]{Val: constant, Valid: true}); moved.Valid && !within(c, lower, upper, moved.Val) {
			return false
		}
	}
	return true
}

func bound(t ice.Type, encoded []byte) any {
	value, err := ice.LiteralFromBytes(t, encoded)
	if err != nil || encoded == nil {
		return nil
	}
	return value
}

func within(c scan.Comparison, lower, upper, constant any) bool {
	below, lowerKnown := order(lower, constant)
	above, upperKnown := order(upper, constant)
	return !lowerKnown || !upperKnown || c.Within(below, above)
}
