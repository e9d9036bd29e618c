package validate

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/dashboard"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

const (
	maxTraces = 20
	// maxPlotlyBytes bounds a trace or a layout, which a split chart repeats a hundred times.
	maxPlotlyBytes = 16 << 10
)

// What a chart may hold is listed, rather than what it may not, so that no later Plotly opens a way
// to the network. Left out are maps and images, which load tiles and files, and templates, menus
// and sliders, which can set any attribute.
var (
	traceTypes = []string{"scatter", "bar", "pie", "histogram", "box", "violin", "heatmap"}
	layoutKeys = strings.Fields(`annotations bargap bargroupgap barcornerradius barmode barnorm boxgap boxgroupgap boxmode coloraxis
		colorway dragmode font grid hoverlabel hovermode legend margin paper_bgcolor piecolorway plot_bgcolor scattergap scattermode
		separators shapes showlegend title uniformtext violingap violingroupgap violinmode xaxis yaxis`)

	attributeName = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)
	// plainTag matches the tags that only style text, and have no attributes.
	plainTag = regexp.MustCompile(`(?i)</?(b|i|em|s|u|sub|sup|br|extra)>`)
	address  = regexp.MustCompile(`(?i)://|\burl\s*\(|\b(data|javascript|blob):\S`)
)

func (v *validator) plotly(path string, chart *v1alpha1.Plotly) {
	if v.counted(fault.PlotlyInvalid, path, "data", len(chart.Data), 1, maxTraces) {
		for i := range chart.Data {
			if at := item(path+".data", i); v.plotlyObject(at, chart.Data[i].Raw) {
				v.trace(at, dashboard.Attributes(&chart.Data[i]))
			}
		}
	}
	if chart.Layout == nil || !v.plotlyObject(path+".layout", chart.Layout.Raw) {
		return
	}
	layout := dashboard.Attributes(chart.Layout)
	for _, key := range slices.Sorted(maps.Keys(layout)) {
		// A second axis is yaxis2.
		if !slices.Contains(layoutKeys, strings.TrimRight(key, "0123456789")) {
			v.refuse(fault.PlotlyInvalid, path+".layout."+key, "a layout cannot have this%s", fault.Suggest(key, slices.Values(layoutKeys)))
		} else {
			v.attribute(path+".layout", "layout.", key, layout[key])
		}
	}
}

func (v *validator) plotlyObject(path string, raw []byte) bool {
	switch {
	case len(raw) > maxPlotlyBytes:
		v.refuse(fault.PlotlyInvalid, path, "it has %d bytes; the most is %d, since data comes from the source", len(raw), maxPlotlyBytes)
	case !strings.HasPrefix(string(raw), "{"):
		v.refuse(fault.PlotlyInvalid, path, "this must be an object of Plotly's attributes")
	default:
		return true
	}
	return false
}

func (v *validator) trace(path string, trace map[string]any) {
	before := len(v.problems)
	kind, _ := trace["type"].(string)
	oneOf(v, fault.PlotlyInvalid, path+".type", kind, traceTypes...)
	for _, key := range slices.Sorted(maps.Keys(trace)) {
		v.attribute(path, "", key, trace[key])
	}
	if len(v.problems) == before && !dashboard.IsBound(trace) {
		v.refuse(fault.PlotlyInvalid, path, "the trace takes no column; name one as in {xsrc: month, ysrc: revenue}")
	}
}

// attribute checks one member of an object. Within is the way to that object from its trace, as in "marker.".
func (v *validator) attribute(parent, within, key string, value any) {
	path := parent + "." + key
	name, takesColumn := strings.CutSuffix(within+key, dashboard.SourceSuffix)
	_, bindable := dashboard.Bindable[name]
	switch column, _ := value.(string); {
	case key == "true":
		v.refuse(fault.PlotlyInvalid, path, `kubectl reads a bare y as true; write "y" in quotes`)
	case !attributeName.MatchString(key) || key == "constructor" || key == "prototype":
		v.refuse(fault.PlotlyInvalid, path, "%q is not the name of an attribute; nest them, as in {marker: {color: teal}}", key)
	case takesColumn && !bindable:
		v.refuse(fault.PlotlyInvalid, path, "only these can take a column: %s", strings.Join(slices.Sorted(maps.Keys(dashboard.Bindable)), ", "))
	case takesColumn:
		v.column(path, column)
	default:
		v.plotlyValue(path, within+key+".", value)
	}
}

func (v *validator) plotlyValue(path, within string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			v.attribute(path, within, key, value[key])
		}
	case []any:
		for i, element := range value {
			v.plotlyValue(item(path, i), within+"[].", element)
		}
	case string:
		// Any other < could make a tag with a value that a template puts after it.
		if strings.Contains(plainTag.ReplaceAllString(value, ""), "<") {
			v.refuse(fault.PlotlyInvalid, path, "text may have the tags b, i, sub, sup, br and extra, with no attributes; write any other < as &lt;")
		} else if address.MatchString(value) {
			v.refuse(fault.PlotlyInvalid, path, "a chart cannot hold a URL")
		}
	}
}
