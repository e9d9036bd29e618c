package v1alpha1

import (
	"encoding/json"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Stamp is an annotation that holds an Attribution. Admission writes it from the authenticated
// request, and believes one that comes with the object only from our own service accounts.
type Stamp string

// The stamps.
const (
	// EditedBy says who wrote the body of a working copy or a version.
	EditedBy Stamp = "datapipelines.dev/edited-by"
	// RequestedBy says who asked for a run, a release or an action.
	RequestedBy Stamp = "datapipelines.dev/requested-by"
	// DecidedBy says who approved or rejected a ReleaseRequest.
	DecidedBy Stamp = "datapipelines.dev/decided-by"
)

// The other annotations that have a meaning.
const (
	// AnnotationReceipt holds the manager's signed statement of what was committed for a version.
	AnnotationReceipt = "datapipelines.dev/receipt"
	// AnnotationDerived marks a version that the manager made for another object, and withdraws with it.
	AnnotationDerived = "datapipelines.dev/derived"
	// AnnotationCommit is where a manifest may name the Git commit that it comes from.
	AnnotationCommit = "datapipelines.dev/commit"
)

// Surface is the way by which a change came in.
type Surface string

// The surfaces.
const (
	SurfaceKubectl  Surface = "kubectl"
	SurfaceCLI      Surface = "cli"
	SurfaceGit      Surface = "git"
	SurfaceManager  Surface = "manager"
	SurfaceREST     Surface = "rest"
	SurfaceMCP      Surface = "mcp"
	SurfaceEndpoint Surface = "endpoint"
	SurfaceUI       Surface = "ui"
	// The manager gives these two to the Executions that it makes. Nobody else can.
	SurfaceSchedule Surface = "schedule"
	SurfaceBackfill Surface = "backfill"
)

// Unattended reports whether this is the surface of a run for a window, which only a release may be.
func (s Surface) Unattended() bool { return s == SurfaceSchedule || s == SurfaceBackfill }

// Attribution says who did something, when, and by which way.
type Attribution struct {
	// User is the name that Kubernetes authenticated.
	User string `json:"user"`
	// UID is the user's, on an Execution.
	UID string `json:"uid,omitempty"`
	// Groups are the user's, on an Execution, whose permission is checked again when it starts.
	Groups []string `json:"groups,omitempty"`
	// Extra is what else the authenticator said of the user, on an Execution.
	Extra map[string][]string `json:"extra,omitempty"`
	// Claims are those of the user's sign-in that the pipeline binds, on an Execution.
	Claims map[string]apiextensionsv1.JSON `json:"claims,omitempty"`
	// Key is the id of the key that asked, on an Execution. It is looked up again when that starts.
	Key string `json:"key,omitempty"`
	// Surface is kubectl (any Kubernetes client), cli, git, rest, mcp, manager, schedule or backfill.
	Surface Surface `json:"surface"`
	// Time is when.
	Time metav1.MicroTime `json:"time"`
	// Commit is the Git commit, where the manifest named one.
	Commit string `json:"commit,omitempty"`
	// Restored is true when the object already had a stamp as it was created, as one from a backup has.
	Restored bool `json:"restored,omitempty"`
}

// Of reads the stamp. Its User is empty when the object has none.
func (s Stamp) Of(object metav1.Object) Attribution {
	var by Attribution
	if json.Unmarshal([]byte(object.GetAnnotations()[string(s)]), &by) != nil {
		return Attribution{}
	}
	return by
}

// Set writes the stamp.
func (s Stamp) Set(object metav1.Object, by Attribution) {
	text, _ := json.Marshal(by) // It holds only text.
	Annotate(object, string(s), string(text))
}

// Annotate sets one annotation, or removes it when the value is empty.
func Annotate(object metav1.Object, key, value string) {
	annotations := object.GetAnnotations()
	if value == "" {
		delete(annotations, key)
		return
	}
	if annotations == nil {
		annotations = map[string]string{}
	}
	annotations[key] = value
	object.SetAnnotations(annotations)
}
