//go:build e2e

package e2e

import (
	"net/http"
	"regexp"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/test/cluster"
)

// newShop publishes the example's endpoint, and returns a customer's key to it.
func newShop(t *testing.T, manifests ...string) (s *site, key string) {
	t.Helper()
	install(t)
	s = emptySite(t)
	s.SQL(cluster.Read(t, cluster.Path("examples/endpoint/shop.sql")))
	s.apply(append(manifests, cluster.Secret("shop", s.URL()), cluster.Read(t, cluster.Path("examples/endpoint/purchases.yaml")))...)
	s.Kubectl("wait", "--for=condition=Ready", "--timeout", cluster.Patience.String(), "dpe/purchases")
	printed, err := s.DP("keys", "create", "acme", "--kind", "endpoint", "--path", "/shop/v1", "--attribute", "customer_id=42")
	s.Expect(err).NotTo(HaveOccurred(), printed)
	return s, regexp.MustCompile(`dpk_\S+`).FindString(printed)
}

// getter is a GET, whose answer is for Gomega's matchers to read.
type getter func(path string) (*http.Response, error)

// calling goes through the endpoints' Service, for as long as the API keeps its pods.
func (s *site) calling(key string) getter {
	s.t.Helper()
	address := s.forward(cluster.System, "service/datapipelines-endpoints", "http")
	return func(path string) (*http.Response, error) {
		request, _ := http.NewRequestWithContext(s.t.Context(), http.MethodGet, "http://"+address+path, nil)
		request.Header.Set("Authorization", "Bearer "+key)
		return http.DefaultClient.Do(request)
	}
}

func TestTheEndpointsServiceAnswersCustomersFromAPoolThatWentToZeroAndHasNothingElse(t *testing.T) {
	t.Parallel()
	s, key := newShop(t, workspace("{pool: {idleTimeout: 10s}}"))
	get := s.calling(key)
	s.Eventually(s.executors).ShouldNot(BeEmpty())
	s.Eventually(s.executors).Should(BeEmpty())
	s.Eventually(get).WithArguments("/api/shop/v1/purchases/2026").Should(HaveHTTPBody(ContainSubstring(`[2,"open",250.00]`)))
	s.Eventually(get).WithArguments("/api/shop/v1/purchases/2025").Should(HaveHTTPBody(ContainSubstring(`[3,"paid",7.25]`)))
	s.Eventually(get).WithArguments("/api/v1/openapi.json").Should(HaveHTTPStatus(http.StatusNotFound))
	s.Expect(s.Kubectl("get", "executions", "-o", "name")).To(BeEmpty())
}
