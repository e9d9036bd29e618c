package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// EndpointSpec says which pipeline answers at which path.
type EndpointSpec struct {
	// Description tells callers and agents what they get. The default is the pipeline's.
	Description string `json:"description,omitempty"`
	// Path follows /api in the URL: a category, a version and the rest, as in /sales/v1/orders/{order_id}.
	// A {name} is one of the pipeline's parameters. The others come from the query.
	Path string `json:"path,omitempty"`
	// Pipeline is released and read-only. Without a version, the current release answers.
	Pipeline Pin `json:"pipeline,omitzero"`
	// Timeout is how long a call waits before it is answered with 202 and a URL, from 1s to 5m. The default is 30s.
	Timeout Duration `json:"timeout,omitempty"`
	// Cache is how long an answer is given again to the same key for the same values, up to 1h.
	Cache Duration `json:"cache,omitempty"`
	// CORS lets pages of other sites call it.
	CORS CORS `json:"cors,omitzero"`
	// Tool also offers it to the workspace's agents, as the MCP tool endpoint_<name>.
	Tool bool `json:"tool,omitempty"`
}

// CORS says which pages may call an endpoint.
type CORS struct {
	// Origins are such as https://app.example.com, or * for all.
	Origins []string `json:"origins,omitempty"`
}

// EndpointStatus is what answers, and where.
type EndpointStatus struct {
	ConditionedStatus `json:",inline"`
	// Path is the URL's, while the Endpoint holds it. No other of the workspace can then take it.
	Path string `json:"path,omitempty"`
	// Version is the number of the release that answers.
	Version int32 `json:"version,omitempty"`
	// Tool is the name of its MCP tool, if it is one.
	Tool string `json:"tool,omitempty"`
}

// Endpoint publishes a released, read-only pipeline as an HTTP GET.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=dp,shortName=dpe
// +kubebuilder:printcolumn:name="Path",type=string,JSONPath=`.spec.path`
// +kubebuilder:printcolumn:name="Pipeline",type=string,JSONPath=`.spec.pipeline.id`
// +kubebuilder:printcolumn:name="Version",type=integer,JSONPath=`.status.version`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Tool",type=string,JSONPath=`.status.tool`,priority=1
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Endpoint struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec EndpointSpec `json:"spec,omitzero"`
	// +kubebuilder:default={observedGeneration:-1}
	Status EndpointStatus `json:"status,omitzero"`
}

// EndpointList is a list of Endpoints.
// +kubebuilder:object:root=true
type EndpointList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []Endpoint `json:"items"`
}

// KindEndpoint is its kind.
const KindEndpoint = "Endpoint"

func init() { register(&Endpoint{}, &EndpointList{}) }
