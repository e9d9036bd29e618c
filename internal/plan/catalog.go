package plan

import (
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

// Catalog is a workspace's objects, as far as a definition can refer to them. It answers from
// what its maker has already read, so it cannot fail.
type Catalog interface {
	// Definition returns the body that a pin means, released or not.
	Definition(ref v1alpha1.Ref) (v1alpha1.Definition, bool)
	// Versions lists the numbers that an id has, in order.
	Versions(kind, id string) []int32
	// Datasource returns what a name means.
	Datasource(name string) (*v1alpha1.DatasourceSpec, bool)
}

// Limits are a workspace's ceilings on what an author may ask for.
type Limits struct {
	MaxTimeout  time.Duration
	MaxMemoryMb int32
	MaxSpillMb  int32
}

// DefaultLimits hold where no Workspace says otherwise.
var DefaultLimits = Limits{MaxTimeout: 2 * time.Hour, MaxMemoryMb: 64 << 10, MaxSpillMb: 1 << 20}
