// Package releases tests drafts, releases and admission against a local control plane.
package releases

import (
	"testing"

	"github.com/datapipelines-dev/datapipelines/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
