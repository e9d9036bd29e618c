package script

import (
	"fmt"
	"iter"
	"maps"
	"strconv"

	"github.com/dop251/goja"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// sink gathers a script's rows into batches, and sends each one that is full.
type sink struct {
	child   *child
	message func(batch []byte) message
	// kept has the fields, and holds what was sent if invariants need it.
	kept   *table
	places map[string]int
	// cells is the row that is being added.
	cells   []goja.Value
	batch   datatype.Batch
	encoded []byte
}

func (c *child) newSink(columns []v1alpha1.ScriptColumn, message func([]byte) message) *sink {
	fields := fieldsOf(columns)
	s := &sink{child: c, message: message, places: map[string]int{}, cells: make([]goja.Value, len(fields))}
	s.kept, _ = newTable(fields, columnsOf(fields)) // Fields fit their own columns.
	for i, f := range fields {
		s.places[f.Name] = i
	}
	s.batch.Reset(len(fields))
	return s
}

func (s *sink) add(cells []goja.Value) error {
	for i, cell := range cells {
		f := &s.kept.fields[i]
		if err := f.take(&s.batch.Vectors[i], cell); err != nil {
			return fmt.Errorf("column %q: %w", f.Name, err)
		}
	}
	if s.batch.Len++; s.batch.Len < datatype.BatchRows && s.batch.Size() < datatype.BatchBytes {
		return nil
	}
	return s.flush()
}

func (s *sink) flush() error {
	if s.batch.Len == 0 {
		return nil
	}
	s.encoded = datatype.AppendBatch(s.encoded[:0], s.kept.from, &s.batch)
	if err := s.child.keep(s.kept, &s.batch); err != nil {
		return err
	}
	s.batch.Reset(len(s.cells))
	return s.child.send(s.message(s.encoded))
}

// addObject adds a row. A member that it lacks is NULL, since JSONata leaves out one that has no value.
func (s *sink) addObject(row *goja.Object) error {
	clear(s.cells)
	for _, name := range row.Keys() {
		place, known := s.places[name]
		if !known {
			return fault.ScriptRowShape.Errorf("a row has %q, which is not a column of the contract's output%s", fault.Cut(name, 70), fault.Suggest(name, maps.Keys(s.places)))
		}
		s.cells[place] = row.Get(name)
	}
	return s.add(s.cells)
}

// elements yields those of an array, and anything else by itself.
func elements(value goja.Value) iter.Seq[goja.Value] {
	return func(yield func(goja.Value) bool) {
		array, isObject := value.(*goja.Object)
		if !isObject || !isArray(array) {
			yield(value)
			return
		}
		for i := range array.Get("length").ToInteger() {
			if !yield(orUndefined(array.Get(strconv.FormatInt(i, 10)))) {
				return
			}
		}
	}
}

// take sorts what a call gave into rows and rejects. original gives the row that it was called for.
func (c *child) take(result goja.Value, original func() (goja.Value, error)) error {
	if isNull(result) {
		return nil
	}
	for element := range elements(result) {
		var err error
		switch row, isObject := element.(*goja.Object); {
		case goja.IsNull(element):
		case !isObject || row.Prototype() != c.sandbox.plain && row.Prototype() != nil:
			err = fault.ScriptRowShape.Errorf("the script gave %s where a row belongs, which is a plain object", describe(element))
		case row.GetSymbol(rejection) != nil:
			err = c.reject(row.GetSymbol(rejection), row.Get("data"), original)
		default:
			err = c.rows.addObject(row)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *child) reject(reason, data goja.Value, original func() (goja.Value, error)) (err error) {
	switch {
	case !c.Template.Contract.Rejects:
		return fault.ScriptRowShape.Errorf("the script rejected a row, and its contract does not say rejects: true")
	case c.Strict:
		return fault.ScriptRejectsStrict.Errorf("the node is strict, and a row was rejected: %s", reason)
	case isNull(data):
		if data, err = original(); err != nil {
			return err
		}
	}
	if data, err = c.sandbox.record(goja.Undefined(), data); err != nil {
		return thrown(err)
	}
	return c.rejects.add([]goja.Value{reason, data})
}
