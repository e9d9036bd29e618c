package api

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"

	"github.com/datapipelines-dev/datapipelines/test/harness"
)

const (
	purchases2026 = "GET //api/shop/v1/purchases/2026"
	rowsOf42      = `[[1,"paid",19.90],[2,"open",250.00]]`
	rowsOf77      = `[[4,"paid",1200.00]]`
)

// newShop is a site with the example of an Endpoint.
func newShop(t *testing.T) *site {
	t.Helper()
	s := newSite(t)
	s.db.Run(t, s.example("shop.sql"))
	s.Secret("shop", s.db.URL)
	s.MustApply(s.example("purchases.yaml"))
	s.awaitReady("dpe/purchases")
	return s
}

func (s *site) example(name string) string {
	text, err := os.ReadFile("../../examples/endpoint/" + name)
	s.Expect(err).NotTo(HaveOccurred())
	return string(text)
}

func (s *site) awaitReady(objects ...string) {
	s.t.Helper()
	printed, err := s.Kubectl("", append([]string{"wait", "--for=condition=Ready", "--timeout=1m"}, objects...)...)
	s.Expect(err).NotTo(HaveOccurred(), printed)
}

// release releases test/<name> as version 1. The fields are the rest of its spec.
func (s *site) release(name, fields string) {
	s.t.Helper()
	s.MustApply(manifest("Pipeline", "test."+name, "{release: {version: 1}, "+fields+"}"))
	s.awaitReady("pipeline/test." + name)
}

// publish puts test/<name> at /test/v1/<name>, with more fields if there are any.
func (s *site) publish(name, more string) {
	s.t.Helper()
	s.admin.must("POST /endpoints", `{"name": %q, "path": "/test/v1/%[1]s", "pipeline": {"id": "test/%[1]s"}%s}`, name, more)
}

// customer has an endpoint key for every path, and calls the listener that is for endpoints alone.
func (s *site) customer(id string) caller {
	s.t.Helper()
	return s.endpointKey("customer-"+id, fmt.Sprintf(`"paths": ["/"], "requests_per_second": 100000, "attributes": {"customer_id": %q}`, id))
}

func (s *site) endpointKey(name, fields string) caller {
	s.t.Helper()
	c, _ := s.key(name, `"kind": "endpoint", `+fields)
	c.url = "http://" + harness.Plane.API.EndpointsAddress
	return c
}

func (c caller) rows(route string) string {
	c.t.Helper()
	return parse(c.must(route).Body).text("rows")
}

// hammer makes so many calls, so many at a time. For each, call says who asks for what, and judges the answer.
func hammer(t *testing.T, calls, width int, call func(n int) (who caller, path string, judge func(status int, body string) bool)) {
	t.Helper()
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: width}}
	defer client.CloseIdleConnections()
	var all errgroup.Group
	all.SetLimit(width)
	for n := range calls {
		all.Go(func() error {
			who, path, judge := call(n)
			request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, who.url+path, nil)
			request.Header.Set("Authorization", who.header["Authorization"])
			response, err := client.Do(request)
			if err != nil {
				return err
			}
			defer response.Body.Close()
			body, err := io.ReadAll(response.Body)
			if err == nil && !judge(response.StatusCode, string(body)) {
				err = fmt.Errorf("call %d, to %s: %s: %s", n, path, response.Status, body)
			}
			return err
		})
	}
	NewWithT(t).Expect(all.Wait()).To(Succeed())
}

func hasRows(rows string) func(int, string) bool {
	return func(status int, body string) bool { return status == http.StatusOK && parse(body).text("rows") == rows }
}
