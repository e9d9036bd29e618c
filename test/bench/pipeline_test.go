package bench_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"testing"
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/engine"
	"github.com/datapipelines-dev/datapipelines/internal/manifest"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

// dp is what `make build` writes.
const dp = "../../bin/dp"

// pipeline is a chain of nodes, with default settings, and the URLs of its datasources.
type pipeline struct {
	nodes []v1alpha1.Node
	urls  map[string]string
}

func stage(source, sql, table string) v1alpha1.Node {
	return v1alpha1.Node{Type: v1alpha1.NodeDQL, Source: source, SQL: sql, Output: &v1alpha1.Output{Target: v1alpha1.TargetScratch, Table: table}}
}

func replace(source, sql, datasource, table string) v1alpha1.Node {
	return v1alpha1.Node{Type: v1alpha1.NodeDQL, Source: source, SQL: sql,
		Output: &v1alpha1.Output{Target: v1alpha1.TargetDatasource, Datasource: datasource, Table: table, Mode: v1alpha1.WriteReplace}}
}

func chain(urls map[string]string, nodes ...v1alpha1.Node) pipeline {
	for i := range nodes {
		if nodes[i].ID = fmt.Sprintf("n%d", i); i > 0 {
			nodes[i].DependsOn = []string{nodes[i-1].ID}
		}
	}
	return pipeline{nodes: nodes, urls: urls}
}

func (p pipeline) manifest() *bytes.Reader {
	spec, _ := json.Marshal(v1alpha1.PipelineDefinition{Nodes: p.nodes})
	return bytes.NewReader(fmt.Appendf(nil, `{"apiVersion": "datapipelines.dev/v1alpha1", "kind": "Pipeline", "metadata": {"name": "bench.job"}, "spec": %s}`, spec))
}

// command is `dp run` for the pipeline.
func (p pipeline) command(b *testing.B) *exec.Cmd {
	b.Helper()
	command := exec.CommandContext(b.Context(), dp, "run", "bench/job", "-f", "-")
	for name, url := range p.urls {
		command.Args = append(command.Args, "--datasource", name+"="+url)
	}
	command.Stdin = p.manifest()
	return command
}

// inProcess plans and runs the pipeline on a new engine. The time leaves out only reading the manifest.
func (p pipeline) inProcess(b *testing.B) (v1alpha1.Outcome, time.Duration) {
	b.Helper()
	set, err := manifest.Read([]string{"-"}, p.manifest())
	must(b, err)
	workspace := set.Workspace(set.Namespaces()[0], p.urls)
	started := time.Now()
	var job engine.Job
	job.Plan, err = plan.Run(plan.Request{Definition: &v1alpha1.PipelineDefinition{Nodes: p.nodes}, Released: true}, workspace)
	must(b, err)
	job.Datasources, err = workspace.Connect(job.Plan.Datasources)
	must(b, err)
	runner := engine.New("")
	defer runner.Close()
	outcome := runner.Run(b.Context(), job)
	if outcome.Phase != v1alpha1.PhaseSucceeded {
		b.Fatalf("%+v", outcome.Error)
	}
	return outcome, time.Since(started)
}

// contenders are the two ways in which users run a pipeline. before is not timed.
func (p pipeline) contenders(b *testing.B, before func()) []contender {
	b.Helper()
	return []contender{
		{"dp run", func() time.Duration {
			before()
			return timed(b, p.command(b))
		}},
		{"engine", func() time.Duration {
			before()
			_, took := p.inProcess(b)
			return took
		}},
	}
}
