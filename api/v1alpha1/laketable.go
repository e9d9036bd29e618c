package v1alpha1

import (
	"cmp"
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// LakeFormat is how a LakeTable's files are written.
type LakeFormat string

// The formats.
const (
	FormatParquet   LakeFormat = "parquet"
	FormatCSV       LakeFormat = "csv"
	FormatJSONLines LakeFormat = "jsonl"
	FormatIceberg   LakeFormat = "iceberg"
)

// The tables that a lake has of itself: the list of the others, and a delivery's rows and files.
const (
	LakeCatalog   = "lake_tables"
	DeliveryRows  = "delivery"
	DeliveryFiles = "delivery_files"
)

// LakeColumn gives a column's type, in place of the one that its files suggest.
type LakeColumn struct {
	// Name is the column's, in any letter case.
	Name string `json:"name,omitempty"`
	// Type is BOOLEAN, INTEGER, BIGINTEGER, DECIMAL, BIGDECIMAL, STRING, BINARY, DATE, TIME or TIMESTAMP.
	// A DECIMAL with no precision is a float.
	Type string `json:"type,omitempty"`
	// Precision is how many digits a decimal has in all, 38 at most.
	Precision int32 `json:"precision,omitempty"`
	// Scale is how many of those follow the point.
	Scale int32 `json:"scale,omitempty"`
}

// LakeTableSpec says which files of a lake make a table.
type LakeTableSpec struct {
	// Datasource is the lake.
	Datasource string `json:"datasource,omitempty"`
	// Table is the name in SQL, such as orders or sales.orders. The default is the object's, with _ for -.
	Table string `json:"table,omitempty"`
	// Description says what the table holds.
	Description string `json:"description,omitempty"`
	// Format is parquet, csv, jsonl or iceberg.
	Format LakeFormat `json:"format,omitempty"`
	// Location is a file or a folder, relative to the datasource's. For Iceberg it is the table's
	// folder, or one of its metadata files.
	Location string `json:"location,omitempty"`
	// Columns declare the types of some columns. An Iceberg table that exists has its own.
	Columns []LakeColumn `json:"columns,omitempty"`
	// PartitionBy is for a table that a write creates: columns, or for Iceberg also year(c), month(c), day(c) and hour(c).
	PartitionBy []string `json:"partitionBy,omitempty"`
	// CSV settles what CSV files leave in doubt.
	CSV CSVOptions `json:"csv,omitzero"`
	// Feed makes the location a landing folder, with a folder for each delivery. Only a node with a delivery reads it.
	Feed bool `json:"feed,omitempty"`
}

// SplitPartition takes an entry of partitionBy apart. A bare column's transform is identity.
func SplitPartition(entry string) (transform, column string) {
	if transform, rest, called := strings.Cut(entry, "("); called && strings.HasSuffix(rest, ")") {
		return transform, strings.TrimSuffix(rest, ")")
	}
	return "identity", entry
}

// LakeTableStatus says whether the table can be queried. Its files are not looked at until it is.
type LakeTableStatus struct {
	ConditionedStatus `json:",inline"`
	// Table is the name in SQL.
	Table string `json:"table,omitempty"`
}

// LakeTable makes files of a lake a table.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=dp
// +kubebuilder:printcolumn:name="Datasource",type=string,JSONPath=`.spec.datasource`
// +kubebuilder:printcolumn:name="Table",type=string,JSONPath=`.status.table`
// +kubebuilder:printcolumn:name="Format",type=string,JSONPath=`.spec.format`
// +kubebuilder:printcolumn:name="Location",type=string,JSONPath=`.spec.location`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type LakeTable struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec LakeTableSpec `json:"spec,omitzero"`
	// +kubebuilder:default={observedGeneration:-1}
	Status LakeTableStatus `json:"status,omitzero"`
}

// Table is the name in SQL. That of a table in the default schema does not say so.
func (t *LakeTable) Table() string {
	return strings.TrimPrefix(cmp.Or(t.Spec.Table, strings.ReplaceAll(t.Name, "-", "_")), "main.")
}

// LakeTableList is a list of LakeTables.
// +kubebuilder:object:root=true
type LakeTableList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []LakeTable `json:"items"`
}

// Delivery names a folder of files that is ingested exactly once.
type Delivery struct {
	// Feed is the table, registered with feed: true, whose location has the folder.
	Feed string `json:"feed,omitempty"`
	// ID is the folder's name, or "${key}" for one of this run's values.
	ID string `json:"id,omitempty"`
}

var deliveryID = regexp.MustCompile(`^[A-Za-z0-9][\w.:=+-]{0,199}$`)

// IsDeliveryID reports whether a text can name a delivery's folder, and so no other.
func IsDeliveryID(id string) bool { return deliveryID.MatchString(id) }

// Key is the one that the id refers to, if it does.
func (d *Delivery) Key() (key string, refers bool) {
	key, refers = strings.CutPrefix(d.ID, "${")
	return strings.TrimSuffix(key, "}"), refers && strings.HasSuffix(key, "}")
}

func init() { register(&LakeTable{}, &LakeTableList{}) }
