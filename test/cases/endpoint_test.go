package cases_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/test/servers"
)

const endpointExample = "../../examples/endpoint/"

func TestValidateFindsWhatKeepsAnEndpointFromAnswering(t *testing.T) {
	g, example := NewWithT(t), contents(t, endpointExample+"purchases.yaml")
	_, stderr, status := dpPrints(t, example, "validate", "-f", "-")
	g.Expect(status).To(BeZero(), stderr)

	twin := "\n---\n" + strings.Replace(example[strings.LastIndex(example, "apiVersion"):], "name: purchases", "name: twin", 1)
	for code, broken := range map[string]string{
		"endpoint.validation.path_conflict":         example + twin,
		"endpoint.validation.path_variable_unknown": strings.Replace(example, "{year}", "{customer}", 1),
		"endpoint.pipeline_not_readonly":            strings.Replace(example, "  nodes:\n", "  nodes:\n    - {id: wipe, type: DML, source: shop, sql: DELETE FROM purchases}\n", 1),
		"pipeline.validation.from_caller_invalid":   strings.Replace(example, "type: BIGINTEGER", "type: BIGINTEGER\n      default: 1", 1),
		"spec.cors.origins[0]":                      strings.Replace(example, "example.com", "example.com/", 1),
	} {
		_, stderr, status := dpPrints(t, broken, "validate", "-f", "-")
		g.Expect(stderr).To(ContainSubstring(code))
		g.Expect(status).To(Equal(2))
	}
}

func TestARunFromFilesTakesTheCallerFromItsAttributes(t *testing.T) {
	g, db := NewWithT(t), servers.Postgres.New(t)
	db.Run(t, contents(t, endpointExample+"shop.sql"))
	run := []string{"run", "shop/purchases", "-f", endpointExample, "--datasource", "shop=" + db.URL, "-p", "year=2026", "-o", "csv", "-q"}
	stdout, stderr, _ := dpPrints(t, "", append(run, "--attribute", "customer_id=77")...)
	g.Expect(stdout).To(Equal("id,status,total\n4,paid,1200.00\n"), stderr)
	_, stderr, _ = dpPrints(t, "", run...)
	g.Expect(stderr).To(ContainSubstring("pipeline.execution.caller_value_missing"))
}
