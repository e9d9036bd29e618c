package endpoint

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

var samples = map[datatype.Type]string{
	datatype.Boolean: "true", datatype.Integer: "1", datatype.BigInteger: "1", datatype.Decimal: "1", datatype.BigDecimal: "1",
	datatype.String: "text", datatype.Binary: "AA", datatype.Date: "2026-01-31", datatype.Time: "08:05:00", datatype.Timestamp: "2026-01-31T08:05:00Z",
}

// SampleURL is a URL of the pattern, with a value for each parameter that needs one.
func (p Pattern) SampleURL(definition *v1alpha1.PipelineDefinition) string {
	path, takes, query := Root, Takes(definition), url.Values{}
	for _, segment := range p {
		if name := strings.Trim(segment, "{}"); isVariable(segment) {
			segment = strings.ReplaceAll(url.QueryEscape(sampleOf(takes[name])), "+", "%20")
			delete(takes, name)
		}
		path += "/" + segment
	}
	for name, parameter := range takes {
		if parameter.Required {
			query.Set(name, sampleOf(parameter))
		}
	}
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}

// sampleOf prefers a value that the parameter's author has written.
func sampleOf(parameter v1alpha1.Parameter) string {
	constraints := parameter.Constraints
	written := []*apiextensionsv1.JSON{parameter.Default, constraints.Min, constraints.Max}
	if len(constraints.OneOf) > 0 {
		written = append(written, &constraints.OneOf[0])
	}
	parameter.List = false
	for _, given := range written {
		if given == nil {
			continue
		}
		if value, err := plan.Value(parameter, given.Raw); err == nil && !value.Null {
			return value.Text
		}
	}
	return samples[datatype.Type(parameter.Type)]
}

// SampleKey is the command that makes a key for the pattern, with each attribute that the pipeline binds.
func (p Pattern) SampleKey(definition *v1alpha1.PipelineDefinition, catalog plan.Catalog) string {
	attributes := map[string]bool{}
	for _, pipeline := range plan.WithChildren(definition, catalog) {
		for _, parameter := range pipeline.Parameters {
			if from := parameter.FromCaller; from != nil && from.Attribute != "" {
				attributes[" --attribute "+from.Attribute+"=VALUE"] = true
			}
		}
	}
	fixed := p
	if at := slices.IndexFunc(p, isVariable); at >= 0 {
		fixed = p[:at]
	}
	return "dp keys create NAME --kind endpoint --path /" + strings.Join(fixed, "/") + strings.Join(slices.Sorted(maps.Keys(attributes)), "")
}
