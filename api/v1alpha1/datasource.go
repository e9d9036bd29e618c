package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Dialect is a kind of database.
type Dialect string

// The dialects. DuckDB is also the scratch database's.
const (
	Postgres Dialect = "postgres"
	MySQL    Dialect = "mysql"
	SQLite   Dialect = "sqlite"
	DuckDB   Dialect = "duckdb"
	Trino    Dialect = "trino"
	Lake     Dialect = "lake"
)

// Dialects are those that a Datasource may have, and Syntaxes those that SQL is written in.
var (
	Dialects = []Dialect{Postgres, MySQL, SQLite, DuckDB, Trino, Lake}
	Syntaxes = []Dialect{Postgres, MySQL, SQLite, DuckDB, Trino}
)

// Syntax is the dialect that a datasource's SQL is written in.
func (d Dialect) Syntax() Dialect {
	if d == Lake {
		return DuckDB
	}
	return d
}

// MayBeFile reports whether a datasource of the dialect can be a file or a folder.
func (d Dialect) MayBeFile() bool { return d == SQLite || d == DuckDB || d == Lake }

// Writes says which runs may change a datasource.
type Writes string

// The write policies.
const (
	WritesNever    Writes = "never"
	WritesReleased Writes = "released"
	WritesAlways   Writes = "always"
)

// SecretKeyRef names one key of a Secret in the same namespace.
type SecretKeyRef struct {
	// Name is the Secret's name.
	Name string `json:"name,omitempty"`
	// Key is the key within it.
	Key string `json:"key,omitempty"`
}

// DatasourceTLS holds the certificates of a connection. The URL's sslmode says how strict it is.
type DatasourceTLS struct {
	// CASecretRef holds the PEM certificates that the server's must chain to.
	CASecretRef *SecretKeyRef `json:"caSecretRef,omitempty"`
	// CertSecretRef holds a PEM client certificate. It goes with keySecretRef.
	CertSecretRef *SecretKeyRef `json:"certSecretRef,omitempty"`
	// KeySecretRef holds the client certificate's PEM private key.
	KeySecretRef *SecretKeyRef `json:"keySecretRef,omitempty"`
}

// DatasourceSpec says how to reach a database, and who may change it.
type DatasourceSpec struct {
	// Description says what the database holds.
	Description string `json:"description,omitempty"`
	// Dialect is postgres, mysql, sqlite, duckdb, trino or lake. MariaDB is mysql.
	Dialect Dialect `json:"dialect,omitempty"`
	// Path stands in place of a URL for a SQLite or DuckDB file, or a lake's folder. It is below the
	// workspace's files, which the Workspace's pods.files mounts.
	Path string `json:"path,omitempty"`
	// URLSecretRef holds the connection URL, such as postgres://user:password@host/database.
	URLSecretRef SecretKeyRef `json:"urlSecretRef,omitzero"`
	// TLS holds certificates for the connection.
	TLS DatasourceTLS `json:"tls,omitzero"`
	// Writes is never, released (the default: only released pipelines write) or always (drafts too).
	Writes Writes `json:"writes,omitempty"`
	// StatementTimeout bounds each statement here whose node and pipeline set no limit of their own.
	StatementTimeout Duration `json:"statementTimeout,omitempty"`
	// MaxConcurrency is how many runs may use it at once. Others wait, in order. The default is no limit.
	MaxConcurrency int32 `json:"maxConcurrency,omitempty"`
}

// DatasourceStatus says whether the datasource can be used.
type DatasourceStatus struct {
	ConditionedStatus `json:",inline"`
}

// Datasource says what a name such as pg-prod means in this namespace.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=dp
// +kubebuilder:printcolumn:name="Dialect",type=string,JSONPath=`.spec.dialect`
// +kubebuilder:printcolumn:name="Writes",type=string,JSONPath=`.spec.writes`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Datasource struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec DatasourceSpec `json:"spec,omitzero"`
	// +kubebuilder:default={observedGeneration:-1}
	Status DatasourceStatus `json:"status,omitzero"`
}

// DatasourceList is a list of Datasources.
// +kubebuilder:object:root=true
type DatasourceList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []Datasource `json:"items"`
}

func init() { register(&Datasource{}, &DatasourceList{}) }
