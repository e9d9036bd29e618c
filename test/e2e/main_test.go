//go:build e2e

// Package e2e tests the chart and the image on real pods. Run it with `make test-e2e`.
//
// Tests that disturb the installation run one at a time. The others are parallel, so they run last.
package e2e

import (
	"regexp"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/test/cluster"
)

var chart = cluster.Path("charts/datapipelines")

// testValues fit many workspaces on a small node, and shorten the waits that tests sit through.
var testValues = []string{"--values", "testdata/values.yaml"}

func TestMain(m *testing.M) {
	SetDefaultEventuallyTimeout(cluster.Patience)
	SetDefaultEventuallyPollingInterval(200 * time.Millisecond)
	m.Run()
}

var release struct {
	sync.Mutex
	installed bool
}

// install installs the packaged chart, unless an earlier test has left it installed.
func install(t *testing.T) {
	t.Helper()
	release.Lock()
	defer release.Unlock()
	t.Cleanup(func() { showSystem(t) })
	if !release.installed {
		cluster.StartFixtures(t)
		cluster.Install(t, cluster.Package(t, chart), testValues...)
		release.installed = true
	}
}

func uninstall(t *testing.T) {
	t.Helper()
	release.installed = false
	cluster.Uninstall(t)
}

func showSystem(t *testing.T) {
	t.Helper()
	if t.Failed() {
		pods, _ := cluster.Try("", "kubectl", "-n", cluster.System, "get", "pods")
		logs, _ := cluster.Try("", "kubectl", "-n", cluster.System, "logs", "-l", "app.kubernetes.io/name=datapipelines", "--prefix", "--tail=50")
		t.Log(pods + "\n" + regexp.MustCompile(`(?m)^.*("level":"INFO"| LOG: ).*\n?`).ReplaceAllString(logs, ""))
	}
}

// system runs kubectl in the release's namespace.
func system(t *testing.T, args ...string) string {
	t.Helper()
	return cluster.Run(t, "", "kubectl", append([]string{"-n", cluster.System}, args...)...)
}
