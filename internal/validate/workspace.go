package validate

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// minPoolMb is the smallest pod in which an executor has room for a run.
const minPoolMb = 256

// reservedKeys would change what an executor pod is, or how it is confined.
var reservedKeys = []string{
	"datapipelines.dev/", "app.kubernetes.io/name", "app.kubernetes.io/component",
	"container.apparmor.security.beta.kubernetes.io/", "seccomp.security.alpha.kubernetes.io/",
}

// workspace leaves the amounts to whoever knows the installation's defaults and ceilings.
func (v *validator) workspace(object *v1alpha1.Workspace) {
	if object.Name != v1alpha1.WorkspaceName {
		v.refuse(fault.WorkspaceInvalid, "metadata.name", "a namespace has one Workspace, named %s", v1alpha1.WorkspaceName)
	}
	pool, pods := &object.Spec.Pool, &object.Spec.Pods
	if pool.MaxPods > 0 && pool.MinPods > pool.MaxPods {
		v.refuse(fault.WorkspaceInvalid, "spec.pool.minPods", "%d is above maxPods, which is %d", pool.MinPods, pool.MaxPods)
	}
	if v1alpha1.Quantity(pool.Resources.Memory).Sign() > 0 && pool.Resources.MemoryMb() < minPoolMb {
		v.refuse(fault.WorkspaceInvalid, "spec.pool.resources.memory", "%s is under %dMi, the least that leaves room for a run", pool.Resources.Memory, minPoolMb)
	}
	v.podKeys("spec.pods.labels", pods.Labels, validation.IsValidLabelValue)
	v.podKeys("spec.pods.nodeSelector", pods.NodeSelector, validation.IsValidLabelValue)
	v.podKeys("spec.pods.annotations", pods.Annotations, func(string) []string { return nil })
	for i, toleration := range pods.Tolerations {
		path := item("spec.pods.tolerations", i)
		v.podSetting(path+".key", validation.IsQualifiedName(toleration.Key))
		v.podSetting(path+".value", validation.IsValidLabelValue(toleration.Value))
		if toleration.Effect != "" {
			oneOf(v, fault.WorkspaceInvalid, path+".effect", toleration.Effect, "NoSchedule", "PreferNoSchedule", "NoExecute")
		}
	}
	if pods.PriorityClassName != "" {
		v.podSetting("spec.pods.priorityClassName", validation.IsDNS1123Subdomain(pods.PriorityClassName))
	}
	for i, name := range pods.ImagePullSecrets {
		v.podSetting(item("spec.pods.imagePullSecrets", i), validation.IsDNS1123Subdomain(name))
	}
}

func (v *validator) podKeys(path string, entries map[string]string, checkValue func(string) []string) {
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		objections := slices.Concat(validation.IsQualifiedName(key), checkValue(entries[key]))
		if slices.ContainsFunc(reservedKeys, func(prefix string) bool { return strings.HasPrefix(key, prefix) }) {
			objections = []string{"this key is not a workspace's to set"}
		}
		v.podSetting(path+"["+key+"]", objections)
	}
}

// podSetting passes on the first of Kubernetes' own objections.
func (v *validator) podSetting(path string, objections []string) {
	if len(objections) > 0 {
		v.refuse(fault.WorkspaceInvalid, path, "%s", objections[0])
	}
}
