package v1alpha1

import (
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Object is any document of this API.
// +kubebuilder:object:generate=false
type Object interface {
	metav1.Object
	runtime.Object
}

// List is any list of this API.
// +kubebuilder:object:generate=false
type List interface {
	metav1.ListInterface
	runtime.Object
}

// Member is an object of a versioned family: a working copy or a version.
// +kubebuilder:object:generate=false
type Member interface {
	Object
	// Family is the kind of the family's working copy, such as Pipeline.
	Family() string
	// Definition is the body, in place.
	Definition() Definition
}

// WorkingCopy is the editable object of a family.
// +kubebuilder:object:generate=false
type WorkingCopy interface {
	Member
	// Release is the request to release the body, or nil.
	Release() *Release
	// SetRelease replaces that request.
	SetRelease(*Release)
	// Observed is the status, in place.
	Observed() *WorkingCopyStatus
}

// Version is a frozen body that a person asked to release.
// +kubebuilder:object:generate=false
type Version interface {
	Member
	// Request says which version this is, in place.
	Request() *VersionRequest
	// Observed is the status, in place.
	Observed() *VersionStatus
}

// Family is a kind of definition that has drafts and releases.
// +kubebuilder:object:generate=false
type Family struct {
	// Kind is the kind of its working copies. That of its versions adds Version.
	Kind string
	// Prefix begins its error codes and the names of its audit events.
	Prefix string

	workingCopy   WorkingCopy
	workingCopies List
	version       Version
	versions      List
}

// Families is the one list of them. The scheme, the controller, the webhook, the roles, the error
// codes and the command line all follow it.
var Families = []Family{
	{KindPipeline, "pipeline", &Pipeline{}, &PipelineList{}, &PipelineVersion{}, &PipelineVersionList{}},
	{KindTemplate, "template", &Template{}, &TemplateList{}, &TemplateVersion{}, &TemplateVersionList{}},
	{KindParameterSet, "parameter_set", &ParameterSet{}, &ParameterSetList{}, &ParameterSetVersion{}, &ParameterSetVersionList{}},
	{KindVisualization, "visualization", &Visualization{}, &VisualizationList{}, &VisualizationVersion{}, &VisualizationVersionList{}},
	{KindDashboard, "dashboard", &Dashboard{}, &DashboardList{}, &DashboardVersion{}, &DashboardVersionList{}},
}

func init() {
	for _, family := range Families {
		register(family.workingCopy, family.workingCopies)
		register(family.version, family.versions)
	}
}

// FindFamily looks a family up by its kind, in any letter case.
func FindFamily(kind string) (Family, bool) {
	i := slices.IndexFunc(Families, func(f Family) bool { return strings.EqualFold(f.Kind, kind) })
	if i < 0 {
		return Family{}, false
	}
	return Families[i], true
}

// FamilyOf is FindFamily for a kind that is known to be a family's.
func FamilyOf(kind string) Family {
	family, found := FindFamily(kind)
	if !found {
		panic("v1alpha1: " + kind + " is not a family")
	}
	return family
}

// Resource is the name that RBAC knows the working copies by.
func (f Family) Resource() string { return strings.ToLower(f.Kind) + "s" }

// VersionResource is the name that RBAC knows the versions by.
func (f Family) VersionResource() string { return strings.ToLower(f.Kind) + "versions" }

// NewWorkingCopy makes an empty working copy.
func (f Family) NewWorkingCopy() WorkingCopy { return Clone(f.workingCopy) }

// NewWorkingCopyList makes an empty list of working copies.
func (f Family) NewWorkingCopyList() List { return Clone(f.workingCopies) }

// NewVersion makes an empty version.
func (f Family) NewVersion() Version { return Clone(f.version) }

// NewVersionList makes an empty list of versions.
func (f Family) NewVersionList() List { return Clone(f.versions) }

// Clone is a deep copy that keeps its type.
func Clone[T runtime.Object](object T) T { return object.DeepCopyObject().(T) }

// CopyDefinition gives one member the body of another, of the same family.
func CopyDefinition(to, from Member) {
	reflect.ValueOf(to.Definition()).Elem().Set(reflect.ValueOf(Clone(from).Definition()).Elem())
}
