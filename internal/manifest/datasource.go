package manifest

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

var dialects = map[string]v1alpha1.Dialect{
	"postgres": v1alpha1.Postgres, "postgresql": v1alpha1.Postgres, "mysql": v1alpha1.MySQL, "mariadb": v1alpha1.MySQL,
	"sqlite": v1alpha1.SQLite, "duckdb": v1alpha1.DuckDB, "trino": v1alpha1.Trino, "lake": v1alpha1.Lake, "s3": v1alpha1.Lake,
}

// DialectOf reads a dialect from a URL's scheme.
func DialectOf(url string) (v1alpha1.Dialect, bool) {
	scheme, _, _ := strings.Cut(url, ":")
	dialect, known := dialects[strings.ToLower(scheme)]
	return dialect, known
}

// configOf reads a caller's own URL. That of a file is its dialect and its path, as in sqlite:shop.db
// or sqlite:///var/shop.db.
func configOf(dialect v1alpha1.Dialect, url string) source.Config {
	if scheme, path, _ := strings.Cut(url, ":"); dialect.MayBeFile() && strings.EqualFold(scheme, string(dialect)) {
		return source.Config{Dialect: dialect, Path: strings.TrimPrefix(path, "//"), Local: true}
	}
	return source.Config{Dialect: dialect, URL: url, Local: true}
}

func (w *Workspace) datasourceDocument(name string) *Document {
	return w.named[[2]string{"Datasource", name}]
}

// Datasource implements plan.Catalog. A URL from the caller replaces a document's dialect and
// nothing else, so writes: never still holds.
func (w *Workspace) Datasource(name string) (*v1alpha1.DatasourceSpec, bool) {
	var spec v1alpha1.DatasourceSpec
	document := w.datasourceDocument(name)
	if document != nil {
		spec = document.Object.(*v1alpha1.Datasource).Spec
	}
	dialect, given := DialectOf(w.urls[name])
	spec.Dialect = cmp.Or(dialect, spec.Dialect)
	return &spec, document != nil || given
}

// Connect says how to reach datasources: by the caller's URL, or else by Secrets among the files.
func (w *Workspace) Connect(names []string) (map[string]source.Config, error) {
	configs := make(map[string]source.Config, len(names))
	var problems fault.Problems
	for _, name := range names {
		spec, _ := w.Datasource(name)
		if url, given := w.urls[name]; given {
			configs[name] = configOf(spec.Dialect, url)
			continue
		}
		if spec.Path != "" {
			configs[name] = source.Config{Dialect: spec.Dialect, Path: spec.Path, Files: filepath.Dir(w.datasourceDocument(name).File)}
			continue
		}
		secret := func(ref *v1alpha1.SecretKeyRef) string {
			if ref == nil {
				return ""
			}
			value := cmp.Or(w.set.secrets[secretKey{w.namespace, ref.Name, ref.Key}], w.set.secrets[secretKey{"", ref.Name, ref.Key}])
			if value == "" {
				problems.Add(fault.URLInvalid, "", "datasource %s needs the key %s of the Secret %s, which the files do not have; give --datasource %s=URL",
					name, ref.Key, ref.Name, name)
			}
			return value
		}
		configs[name] = source.Config{
			Dialect: spec.Dialect, URL: secret(&spec.URLSecretRef), Local: true,
			CA: secret(spec.TLS.CASecretRef), Cert: secret(spec.TLS.CertSecretRef), Key: secret(spec.TLS.KeySecretRef),
		}
	}
	if len(problems) > 0 {
		return nil, problems
	}
	for name, config := range configs {
		configs[name] = config.WithTables(name, w.lakeTables())
	}
	return configs, nil
}

func (w *Workspace) findLakeTables() (tables []v1alpha1.LakeTable) {
	for _, document := range w.named {
		if table, is := document.Object.(*v1alpha1.LakeTable); is {
			tables = append(tables, *table)
		}
	}
	slices.SortFunc(tables, func(a, b v1alpha1.LakeTable) int { return strings.Compare(a.Name, b.Name) })
	return tables
}
