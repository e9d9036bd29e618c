package runs

import (
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/test/harness"
)

// spans is an OTLP collector that keeps each span's name and parent, by its id.
type spans struct {
	mu   sync.Mutex
	byID map[string]struct{ name, parent string }
}

func (c *spans) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	var export collector.ExportTraceServiceRequest
	body, _ := io.ReadAll(r.Body)
	_ = proto.Unmarshal(body, &export)
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, resource := range export.ResourceSpans {
		for _, scope := range resource.ScopeSpans {
			for _, span := range scope.Spans {
				c.byID[hex.EncodeToString(span.SpanId)] = struct{ name, parent string }{span.Name, hex.EncodeToString(span.ParentSpanId)}
			}
		}
	}
}

// paths spells each span as the names of its ancestors, after the id of the first that is not known.
func (c *spans) paths() (paths []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id := range c.byID {
		path := ""
		for span, known := c.byID[id]; known; span, known = c.byID[id] {
			path, id = " > "+span.name+path, span.parent
		}
		paths = append(paths, id+path)
	}
	return paths
}

func (d *dev) expectARunToBeTracedAndLogged(traces *spans) {
	d.t.Helper()
	execution := strings.Replace(example(d.t, ".execution.yaml"), "metadata:", `metadata:
  annotations:
    `+v1alpha1.AnnotationCorrelationID+`: order-17
    `+v1alpha1.AnnotationTraceParent+`: 00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01`, 1)
	d.shell(execution, "kubectl create -f -")
	d.Eventually(traces.paths).Should(ContainElements(
		"b7ad6b7169203331 > run > place",
		"b7ad6b7169203331 > run > execute > node final_report > query tempdb",
		"b7ad6b7169203331 > run > execute > node fetch_orders > write tempdb > query pg-prod"))
	logged := func() string { return d.shell("", `cat "$1/logs/manager.log" "$1"/logs/pods/* | sed -n /order-17/p`) }
	d.Eventually(logged).Should(MatchRegexp(`"trace_id":"0af7651916cd43dd8448eb211c80319c".*\n.*"correlation_id":"order-17"`))
}

// collect returns a collector, and the environment that sends traces to it.
func collect(t *testing.T) (*spans, []string) {
	t.Helper()
	traces := &spans{byID: map[string]struct{ name, parent string }{}}
	server := httptest.NewServer(traces)
	t.Cleanup(server.Close)
	return traces, []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + server.URL, "OTEL_BSP_SCHEDULE_DELAY=50"}
}

func TestMetricsCountRunsByTheirEnd(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.succeeds(s.start("test/quick"))
	s.finish(s.start("test/quick", withParameter("unheard_of", "1")))

	workspace := `workspace="` + s.Namespace + `"} `
	s.Eventually(func() (*http.Response, error) {
		return http.Get("http://" + harness.Plane.Settings.MetricsAddress + "/metrics")
	}).
		Should(HaveHTTPBody(And(
			ContainSubstring(`dp_runs_total{code="",kind="execution",phase="SUCCEEDED",`+workspace+"1"),
			ContainSubstring(`dp_runs_total{code="pipeline.execution.parameter_unknown",kind="execution",phase="FAILED",`+workspace+"1"),
			ContainSubstring(`dp_run_wait_seconds_count{`+workspace+"1"),
			ContainSubstring(`dp_runs_in_flight{`+workspace+"0"),
			ContainSubstring("dp_record_up 1"))))
}
