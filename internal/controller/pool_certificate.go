package controller

import (
	"context"
	"errors"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/internal/dispatch"
	"github.com/datapipelines-dev/datapipelines/internal/executor"
	"github.com/datapipelines-dev/datapipelines/internal/pki"
	"github.com/datapipelines-dev/datapipelines/internal/workspace"
)

// executorSecret, in each workspace, holds the certificate that its executors serve with.
const executorSecret = "datapipelines-executor"

// +kubebuilder:rbac:groups="",resources=secrets,verbs=create;update

// certificate returns the namespace's Secret, with a certificate that is good for a long while yet.
func (r *pools) certificate(ctx context.Context, w *workspace.Workspace) (*corev1.Secret, error) {
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: w.Name, Name: executorSecret, Labels: labels.Merge(dispatch.ExecutorLabels, nil)},
		Type:       corev1.SecretTypeTLS,
	}
	var kept corev1.Secret
	name := executor.ServerName(w.Name, w.UID)
	switch err := r.Get(ctx, client.ObjectKeyFromObject(secret), &kept); {
	case apierrors.IsNotFound(err):
	case err != nil:
		return nil, err
	case !labels.SelectorFromSet(dispatch.ExecutorLabels).Matches(labels.Set(kept.Labels)):
		return nil, apierrors.NewForbidden(corev1.Resource("secrets"), executorSecret, errors.New("it is someone else's; rename or delete it"))
	case r.authority.Serves(pairIn(&kept), name):
		return &kept, nil
	default:
		secret.ResourceVersion = kept.ResourceVersion
	}

	pair, err := r.authority.Issue(pki.Subject{Hosts: []string{name}})
	if err != nil {
		return nil, err
	}
	secret.Data = map[string][]byte{executor.CertFile: pair.Cert, executor.KeyFile: pair.Key, executor.AuthorityFile: r.authority.Cert}
	// An object of the installation owns the Secret, which owns the pods, so uninstalling takes all away.
	var installation admissionv1.ValidatingWebhookConfiguration
	if err := r.Get(ctx, client.ObjectKey{Name: r.settings.WebhookConfiguration}, &installation); err != nil {
		return nil, err
	}
	secret.OwnerReferences = []metav1.OwnerReference{{
		APIVersion: admissionv1.SchemeGroupVersion.String(), Kind: "ValidatingWebhookConfiguration", Name: installation.Name, UID: installation.UID,
	}}
	if secret.ResourceVersion == "" {
		return secret, r.Create(ctx, secret)
	}
	return secret, r.Update(ctx, secret)
}
