// Package cases_test runs values.json: faults that users of other data movers have reported, each as
// a query and its right answer. The servers are in one time zone and the process in another.
package cases_test

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/cli"
	"github.com/datapipelines-dev/datapipelines/test/servers"
)

//go:embed values.json
var values []byte

type valueCase struct {
	ID string
	// Query runs on a fresh Source database, after Setup.
	Source, Setup, Query string
	// Types and Rows are what the caller gets.
	Types []string
	Rows  json.RawMessage
	// Error is a word of the message with which the run fails.
	Error string
	// The rows are written to Table in a fresh Target database, after TargetSetup.
	Target, TargetSetup, Table string
	Mode                       v1alpha1.WriteMode
	// Stored is what the target's own client then prints for Verify.
	Verify string
	Stored []string
}

// asDP makes the test binary the dp command, which saves linking a second one.
const asDP = "DP_TEST_AS_DP"

func TestMain(m *testing.M) {
	if os.Getenv(asDP) != "" {
		os.Exit(cli.Main())
	}
	m.Run()
}

func TestValuesArriveExactlyOrTheRunFails(t *testing.T) {
	var cases []valueCase
	strict := json.NewDecoder(bytes.NewReader(values))
	strict.DisallowUnknownFields()
	NewWithT(t).Expect(strict.Decode(&cases)).To(Succeed())
	for _, c := range cases {
		mysqls := []servers.Server{""}
		if c.Source == "mysql" || c.Target == "mysql" {
			mysqls = []servers.Server{servers.MariaDB, servers.MySQL}
		}
		for _, mysql := range mysqls {
			for _, route := range []string{"straight", "through_scratch"} {
				t.Run(strings.TrimSpace(c.ID+" "+route+" "+string(mysql)), func(t *testing.T) { c.run(t, mysql, route != "straight") })
			}
		}
	}
}

func (c valueCase) run(t *testing.T, mysql servers.Server, throughScratch bool) {
	t.Helper()
	g := NewWithT(t)
	args := []string{"run", "cases/value", "-f", "-", "-o", "json", "--quiet"}
	fresh := func(name, dialect, setup string) servers.Database {
		db := map[string]servers.Server{"postgres": servers.Postgres, "mysql": mysql}[dialect].New(t)
		db.Run(t, setup)
		args = append(args, "--datasource", name+"="+db.URL)
		return db
	}
	if c.Source != v1alpha1.Scratch {
		fresh("origin", c.Source, c.Setup)
	}
	var target servers.Database
	if c.Target != "" {
		target = fresh("target", c.Target, c.TargetSetup)
	}

	printed, err := dp(t, c.pipeline(throughScratch), args)
	if c.Error == "" {
		g.Expect(err).NotTo(HaveOccurred())
	} else {
		g.Expect(err).To(MatchError(MatchRegexp(`(?is)^exit status 1:.*\b%s\b`, c.Error)))
	}
	if c.Verify != "" {
		g.Expect(target.Run(t, c.Verify)).To(Equal(c.Stored))
	}
	if c.Rows != nil {
		c.expectResult(g, printed)
	}
}

func (c valueCase) pipeline(throughScratch bool) []byte {
	last := v1alpha1.Node{ID: "first", Type: v1alpha1.NodeDQL, Source: "origin", SQL: c.Query}
	if c.Source == v1alpha1.Scratch {
		last.Source = v1alpha1.Scratch
	}
	var nodes []v1alpha1.Node
	if throughScratch {
		last.Output = &v1alpha1.Output{Target: v1alpha1.TargetScratch, Table: "staged"}
		nodes = append(nodes, last)
		last = v1alpha1.Node{ID: "second", Type: v1alpha1.NodeDQL, Source: v1alpha1.Scratch, SQL: "SELECT * FROM staged", DependsOn: []string{"first"}}
	}
	if c.Target != "" {
		last.Output = &v1alpha1.Output{Target: v1alpha1.TargetDatasource, Datasource: "target", Table: c.Table, Mode: c.Mode}
	}
	spec, _ := json.Marshal(v1alpha1.PipelineDefinition{Nodes: append(nodes, last)})
	return fmt.Appendf(nil, `{"apiVersion": "datapipelines.dev/v1alpha1", "kind": "Pipeline", "metadata": {"name": "cases.value"}, "spec": %s}`, spec)
}

func (c valueCase) expectResult(g Gomega, printed []byte) {
	var result struct {
		Schema []struct{ Type string }
		Rows   json.RawMessage
	}
	g.Expect(json.Unmarshal(printed, &result)).To(Succeed())
	g.Expect(result.Rows).To(MatchJSON(c.Rows))
	for i, want := range c.Types {
		g.Expect(result.Schema[i].Type).To(Equal(want))
	}
}

func dp(t *testing.T, manifests []byte, args []string) ([]byte, error) {
	t.Helper()
	var stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), os.Args[0], args...)
	command.Env = append(os.Environ(), asDP+"=1", "TZ=Asia/Tokyo")
	command.Stdin, command.Stderr = bytes.NewReader(manifests), &stderr
	printed, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %s", err.Error(), &stderr)
	}
	return printed, nil
}
