package endpoint_test

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/datapipelines-dev/datapipelines/internal/endpoint"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

func TestAPathIsACategoryAVersionAndMore(t *testing.T) {
	for path, code := range map[string]fault.Code{
		"/sales/v1/orders": "", "/sales/2026-01/orders/{id}/report.csv": "",
		"": fault.PathInvalid, "sales/v1/orders": fault.PathInvalid, "/sales/v1": fault.PathInvalid, "/sales/v1/orders/": fault.PathInvalid,
		"/sales/{version}/orders": fault.PathInvalid, "/sales/v1/{a}/{a}": fault.PathInvalid, "/sales/v1/{a}.csv": fault.PathInvalid,
		"/sales/v1/../x": fault.PathInvalid, "/sales/v1/a?b=1": fault.PathInvalid, "/sales/v1" + strings.Repeat("/a", 11): fault.PathInvalid,
		"/api/sales/v1/orders": fault.PathReserved, "/v1/pipelines/x": fault.PathReserved, "/V12/a/b": fault.PathReserved,
	} {
		_, err := endpoint.Parse(path)
		NewWithT(t).Expect(fault.CodeOf(err)).To(Equal(code), path)
	}
}

func TestPatternsOverlapExactlyWhenSomeURLMatchesBoth(t *testing.T) {
	urls := [][]string{{"a"}, {"b"}, {"a", "a"}, {"a", "b"}, {"b", "a"}, {"b", "b"}}
	patterns := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "{x}"}), 1, 2)
	rapid.Check(t, func(t *rapid.T) {
		one, other := endpoint.Pattern(patterns.Draw(t, "one")), endpoint.Pattern(patterns.Draw(t, "other"))
		shared := slices.ContainsFunc(urls, func(url []string) bool { return one.Matches(url) && other.Matches(url) })
		if one.Overlaps(other) != shared {
			t.Fatalf("some URL matches both: %v", shared)
		}
	})
}
