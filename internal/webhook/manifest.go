package webhook

import (
	"encoding/json"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// onlyFromManifest guards the write that puts spec.release on a draft. Applying merges: a field that
// the draft has and the manifest does not would stay, and be released unreviewed. Who edited the
// draft last says nothing, since such a field outlives the applier's own edits too.
func onlyFromManifest(w *write, workingCopy v1alpha1.WorkingCopy) error {
	if !mergedByServer(w, workingCopy) && !mergedByKubectl(workingCopy) {
		return nil
	}
	return fault.ReviewedBodyChanged.In(workingCopy.Family()).Errorf(
		"the draft has fields that this manifest does not, and they would be released with it: delete the working copy, and apply again")
}

// mergedByServer is true when a server-side apply set spec.release, but not the whole spec.
func mergedByServer(w *write, workingCopy v1alpha1.WorkingCopy) bool {
	var document struct{ Spec map[string]any }
	_ = json.Unmarshal(w.raw, &document) // It was decoded once already.
	return slices.ContainsFunc(workingCopy.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		var owned struct {
			Spec map[string]any `json:"f:spec"`
		}
		if entry.Operation != metav1.ManagedFieldsOperationApply || entry.FieldsV1 == nil || json.Unmarshal(entry.FieldsV1.GetRawBytes(), &owned) != nil {
			return false
		}
		return owned.Spec["f:release"] != nil && !owns(owned.Spec, document.Spec)
	})
}

// owns reports whether a set of managed fields has every field of a value. Our lists are atomic.
func owns(fields, value any) bool {
	owned, _ := fields.(map[string]any)
	members, _ := value.(map[string]any)
	return !slices.ContainsFunc(slices.Collect(maps.Keys(members)), func(key string) bool {
		return owned["f:"+key] == nil || !owns(owned["f:"+key], members[key])
	})
}

// mergedByKubectl is true when a client-side apply set spec.release, and the body is not its manifest's.
func mergedByKubectl(workingCopy v1alpha1.WorkingCopy) bool {
	manifest := v1alpha1.FamilyOf(workingCopy.Family()).NewWorkingCopy()
	applied := workingCopy.GetAnnotations()[corev1.LastAppliedConfigAnnotation]
	return json.Unmarshal([]byte(applied), manifest) == nil && manifest.Release() != nil &&
		v1alpha1.Hash(manifest.Definition()) != v1alpha1.Hash(workingCopy.Definition())
}
