package lake

import (
	"cmp"
	"slices"

	ice "github.com/apache/iceberg-go"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/scratch"
	"github.com/datapipelines-dev/datapipelines/internal/source/lake/iceberg"
	"github.com/datapipelines-dev/datapipelines/internal/source/lake/scan"
)

// icebergFiles are those of one snapshot. Their columns are matched by field id, so they may have
// been renamed, dropped or added since a file was written.
type icebergFiles struct{ *iceberg.Table }

func (t icebergFiles) size() (rows, bytes string) { return t.Size() }

func (t icebergFiles) describe(*work) ([]column, error) {
	if t.Schema().NumFields() == 0 {
		return nil, fault.LakeTableUnavailable.Errorf("it has no columns")
	}
	return t.columns(), nil
}

func (t icebergFiles) columns() (columns []column) {
	for _, field := range t.Schema().Fields() {
		columns = append(columns, column{name: field.Name, sqlType: cmp.Or(iceberg.SQLType(field.Type), "VARCHAR"), id: field.ID, required: field.Required})
	}
	return columns
}

func (t icebergFiles) provide(q *query, need *scan.Need) (string, error) {
	columns, mapped, fields := t.columns(), t.MappedID(), map[int]ice.NestedField{}
	for place := range need.Columns {
		field := t.Schema().Field(place)
		if fields[field.ID] = field; iceberg.SQLType(field.Type) == "" {
			return "", fault.LakeTableUnavailable.Errorf("column %q has the type %s, which is not read here", field.Name, field.Type)
		}
	}
	data, deletes, err := t.parts(q, columns, need)
	if err != nil {
		return "", err
	}
	if deletes, err = q.fetch(deletes, func(string, int) bool { return true }, 0); err != nil {
		return "", err
	}
	enough := need.Rows
	if len(deletes) > 0 {
		enough = 0
	}
	data, err = q.fetch(data, func(name string, id int) bool { return fields[cmp.Or(id, mapped(name))].ID != 0 }, enough)
	if err != nil {
		return "", err
	}
	for _, file := range data {
		for i, c := range file.columns {
			file.columns[i].id = cmp.Or(c.id, mapped(c.name))
		}
		if !slices.ContainsFunc(file.columns, func(c column) bool { return c.id != 0 }) {
			return "", fault.LakeTableUnavailable.Errorf("%s has no field ids, and the table no name mapping for it", file.Key)
		}
	}
	return union(columns, need, data, deletes, func(file *part, c column) string { return fieldIn(file, c, fields[c.id]) })
}

func (t icebergFiles) parts(q *query, columns []column, need *scan.Need) (data, deletes []*part, err error) {
	files, err := t.Files(q.ctx, need)
	for _, file := range files {
		p := &part{Object: file.Object, uri: file.URI, constants: map[int]string{}}
		for place, c := range columns {
			if text, has := file.Constants[c.id]; has {
				p.constants[place] = scratch.Literal(text)
			}
		}
		if file.Deletes {
			deletes = append(deletes, p)
		} else {
			data = append(data, p)
		}
	}
	return data, deletes, err
}

func fieldIn(file *part, c column, field ice.NestedField) string {
	at := slices.IndexFunc(file.columns, func(own column) bool { return own.id == c.id })
	nested, isNested := field.Type.(ice.NestedType)
	switch {
	case at < 0 && field.InitialDefault != nil:
		return failing(c, "older files lack it and it has a default, which is not read here")
	case at < 0:
		return ""
	case !isNested:
		return exactly(file.columns[at], c)
	case !keepsNames(nested, file.nested[at]):
		return failing(c, "a field within it was renamed or replaced after some files were written, which is not read here")
	default:
		return cast(quote(file.columns[at].name), c.sqlType)
	}
}

// keepsNames reports whether a file's nested fields can be matched by name, as DuckDB's cast does:
// no id has another name now, and no name another id.
func keepsNames(t ice.NestedType, inFile map[int]string) bool {
	now := map[int]string{}
	var gather func(ice.NestedType)
	gather = func(t ice.NestedType) {
		for _, field := range t.Fields() {
			if _, named := t.(*ice.StructType); named {
				now[field.ID] = field.Name
			}
			if inner, is := field.Type.(ice.NestedType); is {
				gather(inner)
			}
		}
	}
	gather(t)
	for id, name := range now {
		if old, had := inFile[id]; had && old != name {
			return false
		} else if had {
			continue
		}
		for oldID, old := range inFile {
			if _, kept := now[oldID]; !kept && old == name {
				return false
			}
		}
	}
	return true
}
