package bench_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/dop251/goja"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/engine"
	"github.com/datapipelines-dev/datapipelines/internal/manifest"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

const (
	scriptRows = 500_000
	scriptBody = `const {id, name, quantity, price} = input.line; ` +
		`return {id, name: name.toUpperCase(), total: quantity * price * (quantity > 40 ? 0.9 : 1)}`
	scriptManifest = `
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata: {name: bench.job}
spec:
  nodes:
    - id: lines
      type: DQL
      source: tempdb
      sql: SELECT i AS id, 'item ' || i AS name, i %% 50 AS quantity, (i %% 10000)::DECIMAL(10, 0) * 0.01 AS price FROM range(%d) t(i)
      output: {target: tempdb, table: lines}
    - {id: totals, type: SCRIPT, template: {id: bench/total, version: 1}, inputs: {line: lines}, output: {target: tempdb, table: totals}, dependsOn: [lines]}
---
apiVersion: datapipelines.dev/v1alpha1
kind: Template
metadata: {name: bench.total}
spec:
  release: {version: 1}
  type: javascript
  body: %q
  contract:
    mode: row
    inputs:
      line: {columns: [{name: id, type: INTEGER}, {name: name, type: STRING}, {name: quantity, type: INTEGER}, {name: price, type: DECIMAL}]}
    output: {columns: [{name: id, type: INTEGER}, {name: name, type: STRING}, {name: total, type: DECIMAL, precision: 12, scale: 2}]}
`
)

// BenchmarkScript compares a SCRIPT node, from one scratch table to another and with the start of its
// process, with a loop that only makes each row, calls the function and reads its result.
func BenchmarkScript(b *testing.B) {
	compare("JavaScript, 500,000 rows", 2,
		contender{"bare goja", func() time.Duration { return bareGoja(b) }},
		contender{"SCRIPT node", func() time.Duration { return scriptNode(b) }})
}

func bareGoja(b *testing.B) time.Duration {
	b.Helper()
	vm := goja.New()
	compiled, err := vm.RunString("(function main(input) { 'use strict'; " + scriptBody + "})")
	must(b, err)
	main, _ := goja.AssertFunction(compiled)
	started := time.Now()
	for i := range scriptRows {
		input, line := vm.NewObject(), vm.NewObject()
		_, _, _, _ = line.Set("id", i), line.Set("name", "item "+strconv.Itoa(i)), line.Set("quantity", i%50), line.Set("price", float64(i%10000)/100)
		_ = input.Set("line", line)
		result, err := main(goja.Undefined(), input)
		if err != nil {
			b.Fatal(err)
		}
		row := result.(*goja.Object)
		_, _, _ = row.Get("id").ToInteger(), row.Get("name").String(), row.Get("total").ToFloat()
	}
	return time.Since(started)
}

func scriptNode(b *testing.B) time.Duration {
	b.Helper()
	set, err := manifest.Read([]string{"-"}, strings.NewReader(fmt.Sprintf(scriptManifest, scriptRows, scriptBody)))
	must(b, err)
	planned, err := plan.Run(plan.Request{Definition: &set.Documents[0].Object.(*v1alpha1.Pipeline).Spec.PipelineDefinition}, set.Workspace("", nil))
	must(b, err)
	runner := engine.New("")
	defer runner.Close()
	outcome := runner.Run(b.Context(), engine.Job{Plan: planned})
	if outcome.Nodes[1].Rows != scriptRows {
		b.Fatalf("%+v", outcome.Error)
	}
	return time.Duration(outcome.Nodes[1].DurationMs) * time.Millisecond
}
