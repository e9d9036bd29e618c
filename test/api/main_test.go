// Package api tests the API pod against a local control plane, over HTTP and through dp.
package api

import (
	"testing"

	"github.com/datapipelines-dev/datapipelines/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
