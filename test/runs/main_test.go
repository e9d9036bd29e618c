// Package runs tests Executions, executors and workspaces against a local control plane.
package runs

import (
	"testing"

	"github.com/datapipelines-dev/datapipelines/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
