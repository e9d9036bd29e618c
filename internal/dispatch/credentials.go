package dispatch

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// The values of this many Secrets stay in memory, each for so long after it was read.
const (
	secretsKept    = 1024
	secretLifetime = 5 * time.Minute
)

// +kubebuilder:rbac:groups="",resources=secrets,verbs=get;list;watch

// Credentials reads the Secrets that Datasources name. Of other Secrets it knows only the versions.
type Credentials struct {
	cache, live client.Reader
	values      *cache.LRUExpireCache
}

// NewCredentials watches Secrets' metadata through the cache, and reads their values live.
func NewCredentials(cached, live client.Reader) *Credentials {
	return &Credentials{cache: cached, live: live, values: cache.NewLRUExpireCache(secretsKept)}
}

// SecretMetadata is the form in which Secrets are watched.
func SecretMetadata() *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}}
}

// OnlyVersions is the cache's transform for Secrets. An annotation can hold a copy of the values.
func OnlyVersions(object any) (any, error) {
	if secret, ok := object.(*metav1.PartialObjectMetadata); ok {
		secret.Annotations, secret.Labels, secret.ManagedFields = nil, nil, nil
	}
	return object, nil
}

// For gives the connection of each datasource that a plan uses, as the catalog defines them.
func (c *Credentials) For(ctx context.Context, namespace string, run *plan.Plan, catalog plan.Catalog) (map[string]source.Config, error) {
	return c.each(ctx, namespace, run, func(name string) (*v1alpha1.DatasourceSpec, error) {
		spec, _ := catalog.Datasource(name) // The plan was made from the catalog.
		return spec, nil
	})
}

// Named gives the connections of the Datasources that a plan names, as they are now.
func (c *Credentials) Named(ctx context.Context, namespace string, run *plan.Plan) (map[string]source.Config, error) {
	return c.each(ctx, namespace, run, func(name string) (*v1alpha1.DatasourceSpec, error) {
		var datasource v1alpha1.Datasource
		return &datasource.Spec, c.live.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &datasource)
	})
}

func (c *Credentials) each(ctx context.Context, namespace string, run *plan.Plan, find func(string) (*v1alpha1.DatasourceSpec, error)) (map[string]source.Config, error) {
	configs := make(map[string]source.Config, len(run.Datasources))
	for _, name := range run.Datasources {
		spec, err := find(name)
		if err == nil {
			configs[name], err = c.Of(ctx, namespace, spec)
		}
		if err == nil && spec.Dialect == v1alpha1.Lake {
			var tables []v1alpha1.LakeTable
			tables, err = c.lakeTables(ctx, namespace, run)
			configs[name] = configs[name].WithTables(name, tables)
		}
		if err != nil {
			return nil, fmt.Errorf("datasource %s: %w", name, err)
		}
	}
	return configs, nil
}

// Of gives one datasource's connection. It fails with fault.SecretMissing, or the API server's error.
func (c *Credentials) Of(ctx context.Context, namespace string, spec *v1alpha1.DatasourceSpec) (source.Config, error) {
	config := source.Config{Dialect: spec.Dialect, Path: spec.Path, MaxRuns: spec.MaxConcurrency}
	for _, part := range secretParts(spec, &config) {
		var err error
		if *part.into, err = c.Value(ctx, namespace, part.ref); err != nil {
			return config, err
		}
	}
	return config, nil
}

// secretPart is a part of a connection that comes from a Secret.
type secretPart struct {
	ref  *v1alpha1.SecretKeyRef
	into *string
}

func secretParts(spec *v1alpha1.DatasourceSpec, config *source.Config) []secretPart {
	return slices.DeleteFunc([]secretPart{
		{&spec.URLSecretRef, &config.URL}, {spec.TLS.CASecretRef, &config.CA},
		{spec.TLS.CertSecretRef, &config.Cert}, {spec.TLS.KeySecretRef, &config.Key},
	}, func(part secretPart) bool { return part.ref == nil || part.ref.Name == "" })
}

// SecretsOf names the Secrets that Of reads, so that none can be used without being asked about.
func SecretsOf(spec *v1alpha1.DatasourceSpec) (names []string) {
	for _, part := range secretParts(spec, &source.Config{}) {
		names = append(names, part.ref.Name)
	}
	return names
}

// Value reads one key of a Secret. It fails as Of does.
func (c *Credentials) Value(ctx context.Context, namespace string, ref *v1alpha1.SecretKeyRef) (string, error) {
	values, err := c.secret(ctx, client.ObjectKey{Namespace: namespace, Name: ref.Name})
	if apierrors.IsNotFound(err) {
		return "", fault.SecretMissing.Errorf("there is no Secret %s in %s", ref.Name, namespace)
	} else if err != nil {
		return "", err
	}
	value, found := values[ref.Key]
	if !found {
		return "", fault.SecretMissing.Errorf("the Secret %s has no key %s", ref.Name, ref.Key)
	}
	return string(value), nil
}

type secretVersion struct {
	uid     types.UID
	version string
}

func (c *Credentials) secret(ctx context.Context, key client.ObjectKey) (map[string][]byte, error) {
	if seen := SecretMetadata(); c.cache.Get(ctx, key, seen, client.UnsafeDisableDeepCopy) == nil {
		if values, kept := c.values.Get(secretVersion{seen.UID, seen.ResourceVersion}); kept {
			return values.(map[string][]byte), nil
		}
	}
	var secret corev1.Secret
	if err := c.live.Get(ctx, key, &secret); err != nil {
		return nil, err
	}
	c.values.Add(secretVersion{secret.UID, secret.ResourceVersion}, secret.Data, secretLifetime)
	return secret.Data, nil
}
