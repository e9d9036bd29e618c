package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// WorkspaceName is the name of a namespace's one Workspace.
const WorkspaceName = "default"

// WorkspaceSpec holds a namespace's settings. What it leaves out comes from the installation.
type WorkspaceSpec struct {
	// Authoring, when false, admits only what asks to be released, so the namespace has no drafts.
	Authoring *bool `json:"authoring,omitempty"`
	// SecondPerson, when true, refuses a release by the person who wrote the body.
	SecondPerson *bool `json:"secondPerson,omitempty"`
	// Calendar says what today, a fiscal year and a week are for this namespace's runs.
	Calendar `json:",inline"`
	// Pool sizes the warm executor pods.
	Pool Pool `json:"pool,omitzero"`
	// Pods holds settings of every executor pod.
	Pods PodSettings `json:"pods,omitzero"`
	// Limits bound what authors and callers may ask for.
	Limits WorkspaceLimits `json:"limits,omitzero"`
	// Retention says how long results and finished Executions stay.
	Retention Retention `json:"retention,omitzero"`
	// Glossary gives tables and columns the names that stories and reviews use for them.
	Glossary []Term `json:"glossary,omitempty"`
	// Rules are the business rules that a review names, with their owners, when a change touches them.
	Rules []BusinessRule `json:"rules,omitempty"`
}

// Calendar says what today, a fiscal year and a week are.
type Calendar struct {
	// TimeZone is the IANA zone, such as Europe/Berlin, in which a run's current_date is read. The default is UTC.
	TimeZone string `json:"timeZone,omitempty"`
	// FiscalStart is the month and day on which the fiscal year starts, such as 04-01. The default is 01-01.
	FiscalStart string `json:"fiscalStart,omitempty"`
	// WeekStart is the day on which a week starts, such as sunday. The default is monday.
	WeekStart string `json:"weekStart,omitempty"`
}

// Pool sizes the warm executor pods.
type Pool struct {
	// MinPods is how many pods stay warm while the namespace is in use. The default is 1.
	MinPods int32 `json:"minPods,omitempty"`
	// MaxPods is how many there may be under load. The default is 4.
	MaxPods int32 `json:"maxPods,omitempty"`
	// IdleTimeout is how long after its last use the pool goes to zero. The default is 30m.
	IdleTimeout Duration `json:"idleTimeout,omitempty"`
	// Resources size each pod. The defaults are 250m of CPU and 2Gi of memory.
	Resources Resources `json:"resources,omitzero"`
}

// PodSettings are the fields of an executor pod that a workspace may choose.
type PodSettings struct {
	// Labels are added to each pod.
	Labels map[string]string `json:"labels,omitempty"`
	// Annotations are added to each pod.
	Annotations map[string]string `json:"annotations,omitempty"`
	// NodeSelector confines the pods to nodes with these labels.
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`
	// Tolerations let the pods run on tainted nodes.
	Tolerations []Toleration `json:"tolerations,omitempty"`
	// PriorityClassName is the pods' priority class.
	PriorityClassName string `json:"priorityClassName,omitempty"`
	// ImagePullSecrets name Secrets of this namespace with which the image is pulled.
	ImagePullSecrets []string `json:"imagePullSecrets,omitempty"`
	// Files mounts this namespace's PersistentVolumeClaim datapipelines-files, which holds the
	// Datasources that have a path.
	Files bool `json:"files,omitempty"`
}

// Toleration matches a node's taint.
type Toleration struct {
	// Key is the taint's key.
	Key string `json:"key,omitempty"`
	// Value is the taint's value. Without one, any value matches.
	Value string `json:"value,omitempty"`
	// Effect is NoSchedule, PreferNoSchedule or NoExecute. Without one, any effect matches.
	Effect string `json:"effect,omitempty"`
}

// WorkspaceLimits bound what authors and callers may ask for.
type WorkspaceLimits struct {
	// MaxTimeout is the longest timeout that a pipeline may set. The default is 2h.
	MaxTimeout Duration `json:"maxTimeout,omitempty"`
	// MaxMemoryMb is the most memory, in MiB, that a scratch database may be given. The default is 65536.
	MaxMemoryMb int32 `json:"maxMemoryMb,omitempty"`
	// MaxSpillMb is the most disk, in MiB, that it may be given. The default is 1048576.
	MaxSpillMb int32 `json:"maxSpillMb,omitempty"`
	// MaxResultMb is the largest result, in MiB, that is kept. The default is 100.
	MaxResultMb int32 `json:"maxResultMb,omitempty"`
	// MaxRuns is how many runs may be under way in the namespace. The default is 500.
	MaxRuns int32 `json:"maxRuns,omitempty"`
	// MaxRunsPerIdentity is how many of them one person or program may have. The default is 100.
	MaxRunsPerIdentity int32 `json:"maxRunsPerIdentity,omitempty"`
	// MaxPodResources is the largest executor pod. The defaults are 16 CPUs and 128Gi of memory.
	MaxPodResources Resources `json:"maxPodResources,omitzero"`
}

// Retention says how long results and finished Executions stay.
type Retention struct {
	// Results is how long a run's rows can be read. The default is 5m.
	Results Duration `json:"results,omitempty"`
	// Executions is how long a finished Execution with a generated name stays. The default is 24h.
	Executions Duration `json:"executions,omitempty"`
	// MaxExecutions is how many of those stay; the oldest go first. The default is 500.
	MaxExecutions int32 `json:"maxExecutions,omitempty"`
}

// WorkspaceStatus says whether the settings hold, and how the pool stands.
type WorkspaceStatus struct {
	ConditionedStatus `json:",inline"`
	// Pods is how many pool pods there are.
	Pods int32 `json:"pods"`
	// ReadyPods is how many of them take runs.
	ReadyPods int32 `json:"readyPods"`
}

// Workspace holds a namespace's settings. It is optional, and named default.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=dp
// +kubebuilder:printcolumn:name="Pods",type=integer,JSONPath=`.status.readyPods`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Workspace struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec WorkspaceSpec `json:"spec,omitzero"`
	// +kubebuilder:default={observedGeneration:-1}
	Status WorkspaceStatus `json:"status,omitzero"`
}

// WorkspaceList is a list of Workspaces.
// +kubebuilder:object:root=true
type WorkspaceList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []Workspace `json:"items"`
}

func init() { register(&Workspace{}, &WorkspaceList{}) }
