package validate

import (
	"net/url"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/endpoint"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

const (
	maxOrigins = 50
	// maxToolName is the most that the models' providers take.
	maxToolName            = 64
	maxEndpointDescription = 4000
)

// endpoint checks the document alone. endpoint.Fit checks its pipeline, once that is known.
func (v *validator) endpoint(object *v1alpha1.Endpoint) {
	spec := &object.Spec
	if spec.Tool && len(endpoint.ToolName(object.Name)) > maxToolName {
		v.refuse(fault.NameInvalid, "metadata.name", "with tool: true, a name has up to %d characters", maxToolName-len(endpoint.ToolPrefix))
	}
	if len(spec.Description) > maxEndpointDescription {
		v.refuse(fault.FieldInvalid, "spec.description", "it has %d bytes; the most is %d", len(spec.Description), maxEndpointDescription)
	}
	if _, err := endpoint.Parse(spec.Path); err != nil {
		v.refuse(fault.CodeOf(err), "spec.path", "%v", err)
	}
	v.execution(&v1alpha1.ExecutionSpec{Pipeline: spec.Pipeline})
	if timeout := v.duration("spec.timeout", spec.Timeout); timeout != 0 && (timeout < endpoint.MinTimeout || timeout > endpoint.MaxTimeout) {
		v.refuse(fault.TimeoutInvalid, "spec.timeout", "%s is not from %s to %s", spec.Timeout, spell(endpoint.MinTimeout), spell(endpoint.MaxTimeout))
	}
	if v.duration("spec.cache", spec.Cache) > endpoint.MaxCache {
		v.refuse(fault.TimeoutInvalid, "spec.cache", "%s is more than %s", spec.Cache, spell(endpoint.MaxCache))
	}
	if count := len(spec.CORS.Origins); count > maxOrigins {
		v.refuse(fault.FieldInvalid, "spec.cors.origins", "there are %d; the most is %d", count, maxOrigins)
		return
	}
	for i, origin := range spec.CORS.Origins {
		if origin != "*" && !isOrigin(origin) {
			v.refuse(fault.FieldInvalid, item("spec.cors.origins", i), "an origin is *, or as a browser sends it: in lowercase and with no path, such as https://app.example.com")
		}
	}
}

func isOrigin(text string) bool {
	address, err := url.Parse(text)
	return err == nil && address.Host != "" && !strings.Contains(text, "*") && text == strings.ToLower(address.Scheme+"://"+address.Host)
}
