package source

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

// WithTables gives a lake's Config those of a workspace's LakeTables that name it.
func (c Config) WithTables(datasource string, all []v1alpha1.LakeTable) Config {
	var specs []v1alpha1.LakeTableSpec
	for i := range all {
		if spec := all[i].Spec; spec.Datasource == datasource && c.Dialect == v1alpha1.Lake {
			spec.Table = all[i].Table()
			specs = append(specs, spec)
		}
	}
	if len(specs) > 0 {
		slices.SortFunc(specs, func(a, b v1alpha1.LakeTableSpec) int { return strings.Compare(a.Table, b.Table) })
		encoded, _ := json.Marshal(specs) // They hold only texts and numbers.
		c.Tables = string(encoded)
	}
	return c
}

// Receipt says which files a delivery had when it was read.
type Receipt struct {
	v1alpha1.Delivery
	Fingerprint string
}

// Delivered are the rows of a statement that has a Delivery.
type Delivered interface {
	Rows
	Receipt() *Receipt
}

// ErrPublished ends a write whose table already has that delivery.
var ErrPublished = errors.New("the table already has this delivery")
