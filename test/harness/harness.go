// Package harness runs a local control plane for the tests of one package, and gives each test a
// namespace of its own.
//
//	func TestMain(m *testing.M) { harness.Main(m) }
package harness

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/internal/cli"
	"github.com/datapipelines-dev/datapipelines/internal/controller"
	"github.com/datapipelines-dev/datapipelines/internal/local"
	"github.com/datapipelines-dev/datapipelines/internal/telemetry"
)

// Plane is the package's control plane. A test that stops a part of it must not be parallel, and
// must start that part again.
var Plane *local.Plane

// Files is the folder that has one for the files of each workspace.
var Files string

// cacheDir is where kubectl keeps what it discovers.
var cacheDir string

// Main runs the package's tests beside a control plane. When one fails, the plane's logs are kept.
//
// The test binary is also dp itself, for executors and for tests of commands: see Command.
func Main(m *testing.M) {
	if len(os.Args) > 1 && !strings.HasPrefix(os.Args[1], "-") {
		os.Exit(cli.Main())
	}
	status, err := run(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, "harness:", err)
		status = 1
	}
	os.Exit(status)
}

func run(m *testing.M) (status int, err error) {
	dir, err := os.MkdirTemp("", "dp-test-")
	if err != nil {
		return 0, err
	}
	cacheDir, Files = filepath.Join(dir, "kubectl"), filepath.Join(dir, "files")
	log, err := os.Create(filepath.Join(dir, "manager.log"))
	if err != nil {
		return 0, err
	}
	flush, err := telemetry.Start(context.Background(), "dp-manager", log, slog.LevelInfo)
	if err != nil {
		return 0, err
	}
	defer flush()
	gomega.SetDefaultEventuallyTimeout(Patience)
	gomega.SetDefaultEventuallyPollingInterval(25 * time.Millisecond)

	if Plane, err = local.Start(context.Background(), dir, controller.DefaultSettings(), local.APISettings(0)); err != nil {
		return 0, fmt.Errorf("%w\nlogs are in %s", err, dir)
	}
	status = m.Run()
	Plane.Stop()
	if status != 0 {
		fmt.Fprintln(os.Stderr, "harness: logs are in", dir)
		return status, os.RemoveAll(filepath.Join(dir, "etcd"))
	}
	return status, os.RemoveAll(dir)
}
