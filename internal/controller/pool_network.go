package controller

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	applymetav1 "k8s.io/client-go/applyconfigurations/meta/v1"
	applyv1 "k8s.io/client-go/applyconfigurations/networking/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/internal/dispatch"
	"github.com/datapipelines-dev/datapipelines/internal/executor"
)

// +kubebuilder:rbac:groups=networking.k8s.io,resources=networkpolicies,verbs=create;patch,resourceNames=datapipelines-executor

// fence closes a pod's namespace's executors to all but the control plane. It says nothing of
// egress: policies add up, so any rule for it would open what the namespace's own have closed.
func (r *pools) fence(ctx context.Context, pod *corev1.Pod) error {
	if !r.settings.ExecutorNetworkPolicy {
		return nil
	}
	controlPlane := applyv1.NetworkPolicyPeer().
		WithNamespaceSelector(applymetav1.LabelSelector().WithMatchLabels(map[string]string{corev1.LabelMetadataName: r.settings.Namespace})).
		WithPodSelector(applymetav1.LabelSelector().
			WithMatchLabels(map[string]string{"app.kubernetes.io/name": "datapipelines"}).
			WithMatchExpressions(applymetav1.LabelSelectorRequirement().
				WithKey("app.kubernetes.io/component").WithOperator(metav1.LabelSelectorOpIn).WithValues("manager", "api")))
	owner := pod.OwnerReferences[0]
	policy := applyv1.NetworkPolicy(executorSecret, pod.Namespace).
		WithLabels(dispatch.ExecutorLabels).
		WithOwnerReferences(applymetav1.OwnerReference().WithAPIVersion(owner.APIVersion).WithKind(owner.Kind).WithName(owner.Name).WithUID(owner.UID)).
		WithSpec(applyv1.NetworkPolicySpec().
			WithPodSelector(applymetav1.LabelSelector().WithMatchLabels(dispatch.ExecutorLabels)).
			WithPolicyTypes(networkingv1.PolicyTypeIngress).
			WithIngress(applyv1.NetworkPolicyIngressRule().
				WithFrom(controlPlane).
				WithPorts(applyv1.NetworkPolicyPort().WithPort(intstr.FromInt32(executor.Port)))))
	return r.Apply(ctx, policy, client.FieldOwner("datapipelines-manager"), client.ForceOwnership)
}
