package cluster

import (
	"errors"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

// Example is the manifests of the example, and ExampleRun those of an Execution of it.
var (
	Example    = Path("examples/monthly-revenue/monthly-revenue.yaml")
	ExampleRun = Path("examples/monthly-revenue/monthly-revenue.execution.yaml")
)

var connect = sync.OnceValues(func() (client.WithWatch, error) {
	log.SetLogger(logr.Discard())
	kinds := runtime.NewScheme()
	cluster, err := config.GetConfig()
	if err = errors.Join(err, scheme.AddToScheme(kinds), v1alpha1.AddToScheme(kinds)); err != nil {
		return nil, err
	}
	return client.NewWithWatch(cluster, client.Options{Scheme: kinds})
})

// Client is the cluster's administrator.
func Client(tb testing.TB) client.WithWatch {
	tb.Helper()
	c, err := connect()
	if err != nil {
		tb.Fatal(err)
	}
	return c
}

// Workspace is a restricted namespace, with a PostgreSQL database of the same name.
type Workspace struct {
	Name string

	tb testing.TB
}

// NewWorkspace makes a workspace, which is deleted when the test ends.
func NewWorkspace(tb testing.TB) *Workspace {
	tb.Helper()
	w := &Workspace{Name: "e2e" + rand.String(8), tb: tb}
	w.Apply("apiVersion: v1\nkind: Namespace\nmetadata: {name: " + w.Name + ", labels: {pod-security.kubernetes.io/enforce: restricted}}")
	tb.Cleanup(func() {
		if tb.Failed() {
			state, _ := Try("", "kubectl", "-n", w.Name, "get", "pods,dp", "-o", "wide")
			warnings, _ := Try("", "kubectl", "-n", w.Name, "events", "--types=Warning")
			tb.Log(state + "\n" + warnings)
		}
		_, _ = Try("", "kubectl", "delete", "namespace", w.Name, "--wait=false")
	})
	if _, err := psql("postgres", "CREATE DATABASE "+w.Name); err != nil {
		tb.Fatal(err)
	}
	return w
}

// Kubectl runs kubectl in the namespace.
func (w *Workspace) Kubectl(args ...string) string {
	w.tb.Helper()
	return Run(w.tb, "", "kubectl", append([]string{"-n", w.Name}, args...)...)
}

// DP runs the command line in the namespace.
func (w *Workspace) DP(args ...string) (string, error) {
	return Try("", Path("bin/dp"), append(args, "-n", w.Name)...)
}

// Apply is kubectl apply of the manifests.
func (w *Workspace) Apply(manifests ...string) {
	w.tb.Helper()
	Run(w.tb, strings.Join(manifests, "\n---\n"), "kubectl", "-n", w.Name, "apply", "-f", "-")
}

// SQL runs statements in the workspace's database, and returns what psql prints.
func (w *Workspace) SQL(statements string) string {
	w.tb.Helper()
	printed, err := w.TrySQL(statements)
	if err != nil {
		w.tb.Fatal(err)
	}
	return printed
}

// TrySQL is SQL for statements that may fail.
func (w *Workspace) TrySQL(statements string) (string, error) { return psql(w.Name, statements) }

func psql(database, statements string) (string, error) {
	return Try(statements, "kubectl", "-n", Fixtures, "exec", "-i", "deployment/postgres", "--", "psql", "-qAt", "-v", "ON_ERROR_STOP=1", database)
}

// URL is that of the workspace's database.
func (w *Workspace) URL() string {
	return "postgres://postgres:sample-only@postgres." + Fixtures + "/" + w.Name
}

// TryMariaDB runs statements in the workspace's database on MariaDB, which it makes first.
func (w *Workspace) TryMariaDB(statements string) (string, error) {
	return Try("CREATE DATABASE IF NOT EXISTS "+w.Name+"; USE "+w.Name+";\n"+statements, "kubectl", "-n", Fixtures, "exec", "-i", "deployment/mariadb", "--",
		"mariadb", "--no-defaults", "--socket=/tmp/socket", "--default-character-set=utf8mb4", "--skip-column-names")
}

// MariaDBURL is that of the database which TryMariaDB makes.
func (w *Workspace) MariaDBURL() string { return "mysql://root@mariadb." + Fixtures + "/" + w.Name }

// Secret is the manifest of a Secret with a URL under the key uri.
func Secret(name, url string) string {
	return "apiVersion: v1\nkind: Secret\nmetadata: {name: " + name + "}\nstringData: {uri: '" + url + "'}"
}

// ApplyExample makes the example's tables and Secrets, applies it, and waits until it is released.
func (w *Workspace) ApplyExample() {
	w.tb.Helper()
	w.SQL(Read(w.tb, Path("examples/monthly-revenue/monthly-revenue.postgres.sql")))
	if _, err := w.TryMariaDB(Read(w.tb, Path("examples/monthly-revenue/monthly-revenue.mysql.sql"))); err != nil {
		w.tb.Fatal(err)
	}
	w.Apply(Secret("pg-prod", w.URL()), Secret("pg-warehouse", w.URL()), Secret("mysql-prod", w.MariaDBURL()))
	w.Kubectl("apply", "-f", Example)
	w.Kubectl("wait", "--for=condition=Ready", "--timeout", Patience.String(), "-f", Example)
}

// Read returns a file's text.
func Read(tb testing.TB, path string) string {
	tb.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return string(text)
}
