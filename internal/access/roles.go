package access

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

// ClusterRole is the role as Kubernetes knows it, to be bound in a workspace's namespace. It has no
// label that would aggregate it into view, edit or admin, and no right to any status.
func (r Role) ClusterRole() *rbacv1.ClusterRole {
	role := &rbacv1.ClusterRole{
		TypeMeta:   metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: "ClusterRole"},
		ObjectMeta: metav1.ObjectMeta{Name: "datapipelines-" + string(r)},
	}
	for _, permission := range r.Permissions() {
		at := slices.IndexFunc(role.Rules, func(rule rbacv1.PolicyRule) bool { return slices.Equal(rule.Verbs, permission.Verbs) })
		if at < 0 {
			at = len(role.Rules)
			role.Rules = append(role.Rules, rbacv1.PolicyRule{APIGroups: []string{v1alpha1.GroupVersion.Group}, Verbs: permission.Verbs})
		}
		role.Rules[at].Resources = append(role.Rules[at].Resources, permission.Resource)
	}
	return role
}
