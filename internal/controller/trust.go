package controller

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/datapipelines-dev/datapipelines/internal/pki"
)

// AuthoritySecret holds the installation's certificate authority, in the manager's namespace.
const AuthoritySecret = "datapipelines-authority"

// +kubebuilder:rbac:groups="",resources=secrets,verbs=get;create,namespace=datapipelines-system

// ensureAuthority makes the authority on the first start. Of replicas that race, one's is kept.
func ensureAuthority(ctx context.Context, cluster *rest.Config, namespace string) (*pki.Authority, error) {
	c, err := client.New(cluster, client.Options{Scheme: Scheme})
	if err != nil {
		return nil, err
	}
	fresh, err := pki.NewAuthority("datapipelines")
	if err != nil {
		return nil, err
	}
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: AuthoritySecret},
		Type:       corev1.SecretTypeTLS,
		Data:       map[string][]byte{corev1.TLSCertKey: fresh.Cert, corev1.TLSPrivateKeyKey: fresh.Key},
	}
	if err = c.Create(ctx, secret); apierrors.IsAlreadyExists(err) {
		err = c.Get(ctx, client.ObjectKeyFromObject(secret), secret)
	}
	if err != nil {
		return nil, fmt.Errorf("keeping the certificate authority in the Secret %s/%s: %w", namespace, AuthoritySecret, err)
	}
	return pki.LoadAuthority(pairIn(secret))
}

func pairIn(secret *corev1.Secret) pki.Pair {
	return pki.Pair{Cert: secret.Data[corev1.TLSCertKey], Key: secret.Data[corev1.TLSPrivateKeyKey]}
}

func newWebhookServer(settings Settings, authority *pki.Authority) (webhook.Server, error) {
	address, err := net.ResolveTCPAddr("tcp", settings.WebhookAddress)
	if err != nil {
		return nil, fmt.Errorf("the webhook address: %w", err)
	}
	certificate := authority.Renewing(pki.Subject{Hosts: []string{settings.WebhookHost}})
	options := webhook.Options{Port: address.Port, TLSOpts: []func(*tls.Config){func(config *tls.Config) {
		config.GetCertificate = func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return certificate() }
	}}}
	if address.IP != nil {
		options.Host = address.IP.String()
	}
	return webhook.NewServer(options), nil
}

func webhookConfigurationsNamed(name string) map[client.Object]cache.ByObject {
	named := cache.ByObject{Field: fields.OneTermEqualSelector("metadata.name", name)}
	return map[client.Object]cache.ByObject{
		&admissionv1.MutatingWebhookConfiguration{}:   named,
		&admissionv1.ValidatingWebhookConfiguration{}: named,
	}
}

// +kubebuilder:rbac:groups=admissionregistration.k8s.io,resources=mutatingwebhookconfigurations;validatingwebhookconfigurations,verbs=get;list;watch;update,resourceNames=datapipelines

// admissionTrust keeps the authority's certificate in the webhook configurations, which the chart
// leaves empty so that it renders the same each time.
type admissionTrust struct {
	client.Client
	name   string
	bundle []byte
}

func setUpAdmissionTrust(_ context.Context, mgr ctrl.Manager, s *services) error {
	trust := &admissionTrust{Client: mgr.GetClient(), name: s.settings.WebhookConfiguration, bundle: s.authority.Cert}
	return errors.Join(
		mgr.AddReadyzCheck("webhooks", mgr.GetWebhookServer().StartedChecker()),
		mgr.AddReadyzCheck("trusted", trust.check),
		ctrl.NewControllerManagedBy(mgr).Named("admission-trust").
			For(&admissionv1.MutatingWebhookConfiguration{}).
			Watches(&admissionv1.ValidatingWebhookConfiguration{}, &handler.EnqueueRequestForObject{}).
			// A replica is ready only once this is done, so it cannot wait for a lease.
			WithOptions(controller.Options{NeedLeaderElection: new(false)}).
			Complete(trust),
	)
}

// Reconcile writes the configurations that lack the certificate.
func (t *admissionTrust) Reconcile(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) {
	corrected, err := t.corrections(ctx)
	for _, configuration := range corrected {
		err = errors.Join(err, ignoreStale(t.Update(ctx, configuration)))
	}
	return ctrl.Result{}, client.IgnoreNotFound(err)
}

func (t *admissionTrust) check(request *http.Request) error {
	corrected, err := t.corrections(request.Context())
	if len(corrected) > 0 {
		return errors.New("the API server does not trust the webhooks yet")
	}
	return err
}

// corrections returns the configurations that lack the certificate, with it put in.
func (t *admissionTrust) corrections(ctx context.Context) ([]client.Object, error) {
	var mutating admissionv1.MutatingWebhookConfiguration
	var validating admissionv1.ValidatingWebhookConfiguration
	key := client.ObjectKey{Name: t.name}
	if err := errors.Join(t.Get(ctx, key, &mutating), t.Get(ctx, key, &validating)); err != nil {
		return nil, err
	}
	var corrected []client.Object
	correct := func(configuration client.Object, hook *admissionv1.WebhookClientConfig) {
		if bytes.Equal(hook.CABundle, t.bundle) {
			return
		}
		hook.CABundle = t.bundle
		if len(corrected) == 0 || corrected[len(corrected)-1] != configuration {
			corrected = append(corrected, configuration)
		}
	}
	for i := range mutating.Webhooks {
		correct(&mutating, &mutating.Webhooks[i].ClientConfig)
	}
	for i := range validating.Webhooks {
		correct(&validating, &validating.Webhooks[i].ClientConfig)
	}
	return corrected, nil
}
