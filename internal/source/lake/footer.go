package lake

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/datapipelines-dev/datapipelines/internal/cores"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/scratch"
)

// shape is what a Parquet file's schema says.
type shape struct {
	// schema is the schema as the footer has it. Files that have the same share a shape.
	schema  string
	columns []column
	// nested has the names of the fields within each column, by id.
	nested []map[int]string
	// leaves counts the columns that hold values, at any depth, and cut has the places of those that are cutByDuckDB.
	leaves int
	cut    []int
}

// learnShapes asks DuckDB about one file of each schema. A table's files mostly share theirs, and to
// ask about all would add a fifth to a query over many small ones.
func (w *work) learnShapes(parts []*part) error {
	cores.Each(parts, func(p *part) {
		if w.ctx.Err() == nil {
			p.schema = p.schemaBytes(w.ctx)
		}
	})
	if err := w.ctx.Err(); err != nil {
		return err
	}
	var asked []*part
	first := map[string]*part{}
	for _, p := range parts {
		if p.schema == "" || first[p.schema] == nil {
			first[p.schema], asked = p, append(asked, p)
		}
	}
	if err := w.askShapes(asked); err != nil {
		return err
	}
	for _, p := range parts {
		if p.schema != "" {
			p.shape = first[p.schema].shape
			p.columns = slices.Clone(p.columns)
		}
	}
	return nil
}

// schemaField is the schema's place in a footer, which is a Thrift struct.
const schemaField = 2

// schemaBytes is the footer up to the end of its schema. It is "" for a file that is amiss in any way, or
// whose schema is long, and DuckDB is then asked about that file itself.
func (p *part) schemaBytes(ctx context.Context) string {
	file, err := os.Open(p.path)
	if err != nil {
		return ""
	}
	defer file.Close()
	var trailer [trailerBytes]byte
	if _, err := file.ReadAt(trailer[:], p.Size-trailerBytes); err != nil || string(trailer[4:]) != magic {
		return ""
	}
	length := int64(binary.LittleEndian.Uint32(trailer[:]))
	start := make([]byte, min(length, tailBytes))
	if _, err := io.ReadFull(io.NewSectionReader(file, p.Size-trailerBytes-length, length), start); err != nil {
		return ""
	}
	rest := bytes.NewBuffer(start)
	fields := thrift.NewTCompactProtocolConf(&thrift.TMemoryBuffer{Buffer: rest}, &thrift.TConfiguration{MaxMessageSize: tailBytes})
	for {
		_, kind, id, err := fields.ReadFieldBegin(ctx)
		if err != nil || kind == thrift.STOP || fields.Skip(ctx, kind) != nil {
			return ""
		} else if id == schemaField {
			return string(start[:len(start)-rest.Len()])
		}
	}
}

// askShapes learns each part's columns, in the types that DuckDB reads them as.
func (w *work) askShapes(parts []*part) error {
	// The footer has a tree, root first, with each element before its children.
	elements, err := w.ask("SELECT file_name, name, num_children, field_id, duckdb_type, precision > 38, " + cutByDuckDB +
		" FROM parquet_schema(" + scratch.List(pathsOf(parts)) + ") WHERE column_id > 0")
	if err != nil {
		return fault.LakeTableUnavailable.Errorf("%w", err)
	}
	byPath, pending := map[string]*part{}, map[*part]int{}
	for _, p := range parts {
		byPath[p.path] = p
	}
	for _, element := range elements {
		p, name := byPath[element[0].Text], element[1].Text
		children, _ := strconv.Atoi(element[2].Text)
		id, _ := strconv.Atoi(element[3].Text)
		if pending[p] == 0 {
			if err := p.addColumn(name, id, element[4].Text); err != nil {
				return err
			}
		} else if pending[p]--; id != 0 {
			p.nested[len(p.nested)-1][id] = name
		}
		if element[6].Text == "true" {
			p.cut = append(p.cut, p.leaves)
		}
		if pending[p] += children; children == 0 {
			p.leaves++
		}
		if element[5].Text == "true" {
			p.columns[len(p.columns)-1].tooWide = true
		}
	}
	return nil
}

func (p *part) addColumn(name string, id int, duckDBType string) error {
	if at := placeOf(p.columns, name); at >= 0 {
		return fault.LakeTableUnavailable.Errorf("%s has the columns %q and %q, which SQL cannot tell apart", p.Key, p.columns[at].name, name)
	}
	c := column{name: name, id: id, sqlType: strings.Replace(duckDBType, "TIMESTAMP WITH TIME ZONE", "TIMESTAMPTZ", 1)}
	if c.untyped = strings.Trim(duckDBType, `"`) == "NULL"; c.untyped {
		c.sqlType = "VARCHAR"
	}
	p.columns, p.nested = append(p.columns, c), append(p.nested, map[int]string{})
	return nil
}
