package lake

import (
	"path/filepath"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source/lake/scan"
	"github.com/datapipelines-dev/datapipelines/internal/source/lake/store"
)

// parquetFiles are matched by the names of their columns. The table has those of the newest, and a
// delivery those of all its files.
type parquetFiles struct {
	*listing
	columns []column
}

// pathsInPlace are those of the Parquet files of a folder, which DuckDB reads with no copy made.
func pathsInPlace(s store.Store, tables []*table) (map[string]string, error) {
	folder, local := s.(*store.Folder)
	if !local {
		return nil, nil
	}
	root, err := folder.Root()
	paths := map[string]string{}
	for _, t := range tables {
		if p, is := t.format.(*parquetFiles); is && !p.delivered {
			for _, file := range p.files {
				// DuckDB would take these for a pattern.
				if path := filepath.Join(root, file.Key); !strings.ContainsAny(path, `*?[\`) {
					paths[file.Key] = path
				}
			}
		}
	}
	return paths, err
}

// unreplaced fails if a table that is one file has been replaced while DuckDB read it in place. DuckDB
// opens it more than once, so it could have taken one file's footer for the other's.
func (q *query) unreplaced() error {
	for _, t := range q.tables {
		p, is := t.format.(*parquetFiles)
		if !is || q.inPlace[p.spec.Location] == "" {
			continue
		}
		now, err := q.store.Stat(q.ctx, p.spec.Location)
		if err == nil && now.Version != p.files[0].Version {
			err = fault.LakeTableUnavailable.Errorf("%s: %w", now.Key, store.ErrChanged)
		}
		if err != nil {
			return inTable(t.name, err)
		}
	}
	return nil
}

func (p *parquetFiles) describe(w *work) ([]column, error) {
	var parts []*part
	for _, file := range p.telling() {
		parts = append(parts, &part{Object: file.Object})
	}
	parts, err := w.fetch(parts, nil, 0)
	if err != nil {
		return nil, err
	}
	own := parts[0].columns
	for _, other := range parts[1:] {
		own = overlay(own, other.columns...)
	}
	p.columns = p.withPartitions(own)
	return p.columns, nil
}

func (p *parquetFiles) provide(q *query, need *scan.Need) (string, error) {
	files := p.needed(p.columns, need)
	parts := make([]*part, len(files))
	for i, file := range files {
		parts[i] = &part{Object: file.Object, constants: map[int]string{}}
		for place, c := range p.columns {
			if c.partition {
				parts[i].constants[place] = literal(p.valueOf(file, c))
			}
		}
	}
	parts, err := q.fetch(parts, func(name string, _ int) bool { return need.Columns[placeOf(p.columns, name)] }, need.Rows)
	if err != nil {
		return "", err
	}
	return union(p.columns, need, parts, nil, func(file *part, c column) string {
		at := placeOf(file.columns, c.name)
		if at < 0 || c.partition {
			return ""
		}
		return exactly(file.columns[at], c)
	})
}
