// Package v1alpha1 holds the documents of the datapipelines.dev API group.
//
// The schemas are permissive on purpose. Enumerations, ranges and required fields are checked by
// the validator, which reports every problem at once; a schema rule would hide the others behind
// its own. Durations are strings, so that no stored value can stop a list from being decoded.
//
// +kubebuilder:object:generate=true
// +kubebuilder:validation:Optional
// +groupName=datapipelines.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion identifies this API.
var GroupVersion = schema.GroupVersion{Group: "datapipelines.dev", Version: "v1alpha1"}

var kinds []runtime.Object

// register adds a kind and its list to those that AddToScheme installs.
func register(object, list runtime.Object) { kinds = append(kinds, object, list) }

// AddToScheme makes every kind of this API known to a scheme.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, kinds...)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
