package sample

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/dbt"
	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/scratch"
	"github.com/datapipelines-dev/datapipelines/internal/source"
	"github.com/datapipelines-dev/datapipelines/internal/tabular"
)

// folder has files that are named for the node whose rows they are.
const folder = "sample_data"

func isParquet(file string) bool { return strings.EqualFold(path.Ext(file), ".parquet") }

func (s *Sample) onDisk(file string) string {
	absolute, _ := filepath.Abs(filepath.Join(s.root.Name(), file)) // The working directory was there a moment ago.
	return absolute
}

// findFiles gives a node its sample file, or else the seed that it is or that builds it.
func (s *Sample) findFiles() error {
	entries, err := fs.ReadDir(s.root.FS(), folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fault.SampleFailed.Default(err)
	}
	named := map[string]string{}
	for _, entry := range entries {
		file, extension := path.Join(folder, entry.Name()), path.Ext(entry.Name())
		if dbt.CheckLinks(s.root.Name(), file) != nil {
			continue
		}
		// Stat refuses a link that leaves the project.
		if info, err := s.root.Stat(file); err != nil || !info.Mode().IsRegular() || !isParquet(file) && !strings.EqualFold(extension, ".csv") {
			continue
		}
		name := strings.ToLower(strings.TrimSuffix(entry.Name(), extension))
		if named[name] != "" {
			return fault.SampleFailed.Errorf("%s and %s are both for %s: remove one", named[name], file, name)
		}
		named[name] = file
	}
	s.files = map[string]string{}
	for _, node := range s.project.Nodes {
		if seed := s.project.SeedOf(node.Name); seed != nil {
			s.files[node.Name] = seed.Path
		}
		s.files[node.Name] = cmp.Or(named[strings.ToLower(node.Name)], s.files[node.Name])
	}
	return nil
}

// csv is a node's file, and the node whose settings say how to read it.
func (s *Sample) csv(node *explain.Node) (tabular.File, *explain.Node) {
	name := s.files[node.Name]
	if seed := s.project.SeedOf(node.Name); seed != nil && seed.Path == name {
		node = seed
	}
	return tabular.File{Name: name, Open: func() (io.ReadCloser, error) { return s.root.Open(name) }}, node
}

// headers has the columns of the CSV files that can be read. The others fail if they are needed.
func (s *Sample) headers() map[string][]string {
	columns := map[string][]string{}
	for _, node := range s.project.Nodes {
		if file, owner := s.csv(node); strings.HasPrefix(file.Name, folder+"/") && !isParquet(file.Name) {
			columns[node.Name], _ = tabular.Header(s.project.CSVOptions(owner, file.Name), file)
		}
	}
	return columns
}

func (s *Sample) load(ctx context.Context, node *explain.Node) (err error) {
	file, owner := s.csv(node)
	if isParquet(file.Name) {
		s.Count, err = s.db.Materialize(ctx, s.table(node.Name), source.Statement{SQL: "FROM read_parquet(" + scratch.Literal(s.onDisk(file.Name)) + ")"})
		return err
	}
	options := s.project.CSVOptions(owner, file.Name)
	names, err := tabular.Header(options, file)
	if err != nil {
		return fault.SampleFailed.Default(err)
	}
	for _, name := range names {
		if column, known := columnOf(name, declaredType(owner, name)); known {
			options.Declared = append(options.Declared, column)
		}
	}
	table, err := tabular.Survey(options, file)
	if err != nil {
		return err
	}
	rows := table.Rows(file)
	defer rows.Close()
	s.Count, err = s.db.Write(ctx, source.Table{Name: s.table(node.Name)}, rows)
	return err
}

// declaredType is a seed's column_types, or else the column's data_type.
func declaredType(node *explain.Node, column string) string {
	types, _ := node.Settings["column_types"].(map[string]any)
	for name, declared := range types {
		if declared, _ := declared.(string); strings.EqualFold(name, column) {
			return declared
		}
	}
	for _, described := range node.Columns {
		if strings.EqualFold(described.Name, column) {
			return described.Type
		}
	}
	return ""
}

var (
	typeName = regexp.MustCompile(`^\s*(\w+)[^(]*(?:\(\s*(\d{1,2})\s*(?:,\s*(\d{1,2})\s*)?\))?`)
	layouts  = map[string]datatype.Layout{
		"text": datatype.Text, "string": datatype.Text, "varchar": datatype.Text, "char": datatype.Text, "character": datatype.Text, "nvarchar": datatype.Text,
		"int": datatype.Int64, "integer": datatype.Int64, "bigint": datatype.Int64, "smallint": datatype.Int64, "int64": datatype.Int64,
		"float": datatype.Float64, "double": datatype.Float64, "float64": datatype.Float64,
		"date": datatype.Days, "boolean": datatype.Bool, "bool": datatype.Bool,
	}
)

// columnOf reads a warehouse's type. A column of one that it does not know is told by its values.
func columnOf(name, declared string) (_ datatype.Column, known bool) {
	parts := typeName.FindStringSubmatch(strings.ToLower(declared))
	if parts == nil {
		return datatype.Column{}, false
	}
	precision, _ := strconv.Atoi(parts[2])
	scale, _ := strconv.Atoi(parts[3])
	if kind := parts[1]; (kind == "numeric" || kind == "decimal" || kind == "number") && 0 < precision && precision <= 38 && scale <= precision {
		return datatype.DecimalColumn(name, precision, scale), true
	}
	layout, known := layouts[parts[1]]
	return datatype.Column{Name: name, Layout: layout}, known
}
