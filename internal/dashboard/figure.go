package dashboard

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// SourceSuffix follows the name of a trace's attribute that takes a column.
const SourceSuffix = "src"

// Bindable has the attributes of a trace that can take a column. Those that are true take only numbers.
var Bindable = map[string]bool{
	"x": false, "y": false, "z": true, "labels": false, "values": true, "text": false, "hovertext": false, "customdata": false,
	"base": false, "width": true, "marker.color": false, "marker.colors": false, "marker.size": true, "error_x.array": true, "error_y.array": true,
}

var bindableInOrder = slices.Sorted(maps.Keys(Bindable))

const (
	maxSplits = 100
	// maxFigureBytes bounds a figure whose many traces each repeat a large column, or large attributes.
	maxFigureBytes = 4 * maxBytes
)

// Attributes reads a trace or a layout, with every digit of its numbers. It is nil unless that is an object.
func Attributes(document *apiextensionsv1.JSON) (attributes map[string]any) {
	if document != nil {
		decoder := json.NewDecoder(bytes.NewReader(document.Raw))
		decoder.UseNumber()
		_ = decoder.Decode(&attributes) // What is no object leaves it nil.
	}
	return attributes
}

// eachBound visits the attributes of a trace that take a column, with the object that holds each.
func eachBound(trace map[string]any, visit func(attribute string, holder map[string]any, key, column string)) {
	for _, attribute := range bindableInOrder {
		holder, key := trace, attribute
		if group, inner, nested := strings.Cut(attribute, "."); nested {
			holder, _ = trace[group].(map[string]any)
			key = inner
		}
		if column, bound := holder[key+SourceSuffix].(string); bound {
			visit(attribute, holder, key, column)
		}
	}
}

// IsBound reports whether a trace takes any column.
func IsBound(trace map[string]any) (bound bool) {
	eachBound(trace, func(string, map[string]any, string, string) { bound = true })
	return bound
}

func plotlyBindings(chart *v1alpha1.Plotly) (bindings []Binding) {
	for i := range chart.Data {
		eachBound(Attributes(&chart.Data[i]), func(attribute string, _ map[string]any, _, column string) {
			bindings = append(bindings, Binding{fmt.Sprintf("plotly.data[%d].%s%s", i, attribute, SourceSuffix), column, Bindable[attribute]})
		})
	}
	if chart.SplitBy != "" {
		bindings = append(bindings, Binding{"plotly.splitBy", chart.SplitBy, false})
	}
	return bindings
}

// asText keeps Plotly from reading a value as the tags and links that it would otherwise draw.
var asText = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// figure puts the columns into a chart's traces, which makes it ready for Plotly.react.
func (t *table) figure(chart *v1alpha1.Plotly) (json.RawMessage, error) {
	groups, err := t.split(chart.SplitBy)
	if err != nil {
		return nil, err
	}
	traces, size := []map[string]any{}, 0
	for i := range chart.Data {
		for _, g := range groups {
			trace := Attributes(&chart.Data[i])
			size += len(chart.Data[i].Raw) + len(g.name)
			eachBound(trace, func(_ string, holder map[string]any, key, column string) {
				values := t.array(t.place(column), g.rows)
				holder[key], size = values, size+len(values)
				delete(holder, key+SourceSuffix)
			})
			if size > maxFigureBytes {
				return nil, fault.SourceTooLarge.Errorf("the figure has more than %d MiB: aggregate, or draw fewer traces", maxFigureBytes>>20)
			}
			if name, named := trace["name"].(string); named && g.name != "" {
				trace["name"] = name + ": " + g.name
			} else if g.name != "" {
				trace["name"] = g.name
			}
			traces = append(traces, trace)
		}
	}
	return json.Marshal(map[string]any{"data": traces, "layout": cmp.Or(chart.Layout, &apiextensionsv1.JSON{Raw: []byte("{}")})})
}

// group is the rows that have one value.
type group struct {
	name string
	rows []int
}

// split groups the rows by a column, in the order in which its values first come. Without a column
// they are one group, which has no name.
func (t *table) split(column string) ([]*group, error) {
	var groups []*group
	byValue, at := map[string]*group{}, t.place(column)
	for row := range t.rows {
		var cell json.RawMessage
		if column != "" {
			cell = t.cells[at].at(row)
		}
		g, known := byValue[string(cell)]
		if !known && len(groups) == maxSplits {
			return nil, fault.BindingMismatch.Errorf("plotly.splitBy: the column %q has more than %d values", column, maxSplits)
		}
		if !known {
			g = &group{name: groupName(cell)}
			byValue[string(cell)], groups = g, append(groups, g)
		}
		g.rows = append(g.rows, row)
	}
	return groups, nil
}

func groupName(cell json.RawMessage) string {
	switch text, present := textOf(cell); {
	case cell == nil:
		return ""
	case !present:
		return "(none)"
	default:
		return cmp.Or(asText.Replace(text), "(empty)")
	}
}

// array is some rows of a column, as JSON.
func (t *table) array(column int, rows []int) json.RawMessage {
	values := []byte{'['}
	for i, row := range rows {
		cell := t.cells[column].at(row)
		if t.columns[column].Type() == datatype.String {
			if text, present := textOf(cell); present {
				cell = datatype.Value{Text: asText.Replace(text)}.JSON()
			}
		}
		if i > 0 {
			values = append(values, ',')
		}
		values = append(values, cell...)
	}
	return append(values, ']')
}
