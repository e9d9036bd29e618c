package engine_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/engine"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/manifest"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/result"
	"github.com/datapipelines-dev/datapipelines/test/servers"
)

// forever is a query that scratch never finishes.
const forever = "SELECT count(*) FROM range(1000000000000000) t(n) WHERE hash(n) = 1"

// trial is a pipeline under test, and what its last run gave.
type trial struct {
	*WithT
	t         *testing.T
	workspace *manifest.Workspace
	request   plan.Request
	spillDir  string
	// on is called with each event, and may stop the run.
	on func(event engine.Event, stop func())

	events []engine.Event
	rows   string
}

// pipeline validates a spec, in which the datasource db is the given database.
func pipeline(t *testing.T, spec string, db ...servers.Database) *trial {
	t.Helper()
	g, urls := NewWithT(t), map[string]string{}
	for _, database := range db {
		urls["db"] = database.URL
	}
	text := "{apiVersion: datapipelines.dev/v1alpha1, kind: Pipeline, metadata: {name: test.p}, spec: {" + spec + "}}"
	set, err := manifest.Read([]string{"-"}, strings.NewReader(text))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(set.Validate(urls)).To(BeEmpty())
	definition := &set.Documents[0].Object.(*v1alpha1.Pipeline).Spec.PipelineDefinition
	return &trial{WithT: g, t: t, workspace: set.Workspace("", urls), request: plan.Request{Definition: definition, Released: true}, spillDir: t.TempDir()}
}

// andChild ends one pipeline's spec, and begins that of version 1 of test/<name>.
func andChild(name string) string {
	return "}}\n---\n{apiVersion: datapipelines.dev/v1alpha1, kind: Pipeline, metadata: {name: test." + name + "}, spec: {release: {version: 1}, "
}

// node is a node's YAML, with its SQL quoted.
func node(id, nodeType, source, sql, more string) string {
	quoted, _ := json.Marshal(sql)
	return fmt.Sprintf("{id: %s, type: %s, source: %s, sql: %s, %s}, ", id, nodeType, source, quoted, more)
}

func stage(id, source, sql, more string) string {
	return node(id, "DQL", source, sql, "output: {target: tempdb, table: "+id+"}, "+more)
}

func nodes(all ...string) string { return "nodes: [" + strings.Join(all, "") + "], " }

func (r *trial) run() v1alpha1.Outcome {
	r.t.Helper()
	planned, err := plan.Run(r.request, r.workspace)
	r.Expect(err).NotTo(HaveOccurred())
	return r.carryOut(planned)
}

// carryOut runs a plan that has been through JSON, as one for an executor has.
func (r *trial) carryOut(planned *plan.Plan) v1alpha1.Outcome {
	r.t.Helper()
	job := engine.Job{}
	sent, err := json.Marshal(planned)
	r.Expect(err).NotTo(HaveOccurred())
	r.Expect(json.Unmarshal(sent, &job.Plan)).To(Succeed())
	job.Datasources, err = r.workspace.Connect(planned.Datasources)
	r.Expect(err).NotTo(HaveOccurred())

	ctx, cancel := context.WithCancelCause(r.t.Context())
	defer cancel(nil)
	r.events, r.rows = nil, ""
	job.Observe = func(event engine.Event) {
		if r.events = append(r.events, event); r.on != nil {
			r.on(event, func() { cancel(fault.RunAborted.Errorf("cancelled by the test")) })
		}
	}
	job.Result = func(rows datatype.Rows) error {
		var printed bytes.Buffer
		format, _ := result.Named("json")
		err := format.Write(&printed, func() (datatype.Rows, error) { return rows, nil })
		_, r.rows, _ = strings.Cut(strings.ReplaceAll(printed.String(), "\n", ""), `"rows":`)
		r.rows = strings.TrimSuffix(r.rows, "}")
		return err
	}
	runner := engine.New(r.spillDir)
	defer runner.Close()
	return runner.Run(ctx, job)
}

// succeeds runs the pipeline, and returns the caller's rows as JSON.
func (r *trial) succeeds() string {
	r.t.Helper()
	outcome := r.run()
	r.Expect(outcome.Error).To(BeNil())
	r.Expect(outcome.Phase).To(Equal(v1alpha1.PhaseSucceeded))
	return r.rows
}

func (r *trial) fails(code fault.Code, message string) v1alpha1.Outcome {
	r.t.Helper()
	outcome := r.run()
	r.Expect(outcome.Phase).To(Equal(v1alpha1.PhaseFailed))
	r.Expect(outcome.Error).To(And(HaveField("Code", string(code)), HaveField("Message", ContainSubstring(message))))
	r.Expect(outcome.Result).To(BeNil())
	return outcome
}

func (r *trial) give(name, value string) *trial {
	r.request.Parameters = map[string]apiextensionsv1.JSON{name: {Raw: []byte(value)}}
	return r
}

func phases(outcome v1alpha1.Outcome) string {
	var all []string
	for _, status := range outcome.Nodes {
		all = append(all, status.ID+"="+string(status.Phase))
	}
	return strings.Join(all, " ")
}
