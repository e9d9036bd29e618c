package validate

import (
	"path/filepath"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

const maxConcurrency = 10_000

func (v *validator) datasource(object *v1alpha1.Datasource) {
	if v.datasourceName("metadata.name", object.Name) && object.Name == v1alpha1.Scratch {
		v.refuse(fault.ReservedIdentifier, "metadata.name", "%s is the name of a run's scratch database", object.Name)
	}
	spec := &object.Spec
	oneOf(v, fault.DialectInvalid, "spec.dialect", spec.Dialect, v1alpha1.Dialects...)
	if spec.Writes != "" {
		oneOf(v, fault.FieldInvalid, "spec.writes", spec.Writes, v1alpha1.WritesNever, v1alpha1.WritesReleased, v1alpha1.WritesAlways)
	}
	v.timeout("spec.statementTimeout", spec.StatementTimeout)
	v.within(fault.FieldInvalid, "spec.maxConcurrency", spec.MaxConcurrency, 1, maxConcurrency)
	v.location(spec)
	v.secretKey("spec.tls.caSecretRef", spec.TLS.CASecretRef)
	v.secretKey("spec.tls.certSecretRef", spec.TLS.CertSecretRef)
	v.secretKey("spec.tls.keySecretRef", spec.TLS.KeySecretRef)
	if (spec.TLS.CertSecretRef == nil) != (spec.TLS.KeySecretRef == nil) {
		v.refuse(fault.FieldInvalid, "spec.tls", "certSecretRef and keySecretRef go together")
	}
}

// location checks the one of a path and a URL that says where a datasource is.
func (v *validator) location(spec *v1alpha1.DatasourceSpec) {
	switch {
	case spec.Path == "" && (spec.Dialect == v1alpha1.SQLite || spec.Dialect == v1alpha1.DuckDB):
		v.refuse(fault.FieldInvalid, "spec.path", "give the path of the %s file, as in shop.db", spec.Dialect)
	case spec.Path == "":
		v.secretKey("spec.urlSecretRef", &spec.URLSecretRef)
	case !spec.Dialect.MayBeFile():
		v.refuse(fault.FieldInvalid, "spec.path", "a %s datasource has no path; give urlSecretRef", spec.Dialect)
	case spec.URLSecretRef != v1alpha1.SecretKeyRef{}:
		v.refuse(fault.FieldInvalid, "spec.path", "give either path or urlSecretRef, not both")
	case !filepath.IsLocal(spec.Path):
		v.refuse(fault.FieldInvalid, "spec.path", "a path is relative, and stays below the workspace's files: it starts with neither / nor ..")
	}
}

// datasourceName checks a name for what both a Datasource and a node that uses it require.
func (v *validator) datasourceName(path, name string) bool {
	if !v.portable(path, name, inDatasources) {
		return false
	}
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		v.refuse(fault.NameInvalid, path, "%q is not a Datasource's name, which has lowercase letters, digits, hyphens and dots", name)
		return false
	}
	return true
}

// secretKey does not repeat what it refuses, which may be the secret itself.
func (v *validator) secretKey(path string, ref *v1alpha1.SecretKeyRef) {
	if ref != nil && len(validation.IsDNS1123Subdomain(ref.Name))+len(validation.IsConfigMapKey(ref.Key)) > 0 {
		v.refuse(fault.FieldInvalid, path, "give the name of a Secret and a key in it, as in {name: pg-prod, key: uri}")
	}
}

// execution checks the request alone. Its parameters are checked when its version is known.
func (v *validator) execution(spec *v1alpha1.ExecutionSpec) {
	v.id("spec.pipeline.id", spec.Pipeline.ID)
	if spec.Pipeline.Version != 0 {
		v.versionNumber("spec.pipeline.version", spec.Pipeline.Version)
	}
	v.placement("spec.settings", spec.Settings)
}
