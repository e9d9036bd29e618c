package api

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/app"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

func page(t *testing.T, name string) string {
	t.Helper()
	read, err := app.ReadPage(name)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return read.Text
}

// found joins the groups of each match.
func found(pattern, text string) (matches []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		matches = append(matches, strings.Join(match[1:], " "))
	}
	return matches
}

func TestTheManualListsExactlyTheCodesPermissionsAndOperations(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	var codes, permissions, operations []string
	for _, entry := range fault.Catalog() {
		codes = append(codes, fmt.Sprint(entry.Code, " ", entry.Status))
	}
	for _, permission := range access.Catalog() {
		permissions = append(permissions, fmt.Sprint(permission.Role, " ", permission.Name))
	}
	for _, op := range app.Operations() {
		operations = append(operations, fmt.Sprint(op.Name, " ", op.Route, " ", op.Permission.Name, " ", op.Reach))
	}
	const advice = "run make generate"
	g.Expect(found("(?m)^\\| `(\\S+)` \\| (\\d+) ", page(t, "errors"))).To(ConsistOf(codes), advice)
	g.Expect(found("(?m)^\\| `(\\w+)` \\| `(\\w+\\.\\w+)` ", page(t, "roles"))).To(ConsistOf(permissions), advice)
	g.Expect(found("(?m)^\\| `(\\w+)` \\| (?:`(.+?)`|none) \\| `(\\S+)` \\| (.+?) \\|", page(t, "operations"))).To(ConsistOf(operations), advice)
}

func TestTheManualListsExactlyTheAPIsFlagsWithTheirDefaults(t *testing.T) {
	t.Parallel()
	help := newEmptySite(t).dp("api", "--help")
	flags := found(`(?m)^ {6}(--[\w-]+) .*?(?:\(default "?\[?(.+?)\]?"?\))?$`, help)
	NewWithT(t).Expect(found("(?m)^\\| `(--[\\w-]+)` \\| `?(.*?)`? ?\\|", page(t, "api"))).To(ConsistOf(flags))
}

func TestThePagesOnTheAPINameOnlyCodesAndToolsThatExist(t *testing.T) {
	t.Parallel()
	g, known := NewWithT(t), page(t, "errors")+page(t, "operations")
	for _, name := range []string{"api", "mcp", "access", "skill"} {
		const code = "(?:auth|request|result|record|pipeline|template|server|idempotency|promotion|semantics)\\.\\w+\\.\\w+"
		const tool = "(?:pipelines|templates|datasources|executions|semantics|release_requests|docs|sql)_\\w+"
		for _, word := range found("(`(?:"+code+"|"+tool+")`)", page(t, name)) {
			g.Expect(strings.Contains(known, "| "+word+" |")).To(BeTrue(), "%s.md names %s", name, word)
		}
	}
}

func TestOpenAPIAndTheManualNeedNoCredential(t *testing.T) {
	t.Parallel()
	s := newEmptySite(t)
	anyone := s.admin.with("Authorization", "")
	s.Expect(anyone.must("GET //skill.md").Body).To(Equal(page(t, "skill")))
	s.Expect(anyone.must("GET //skill/kinds/pipeline.md").Body).To(HavePrefix("# Pipeline"))

	update := parse(anyone.must("GET /openapi.json").Body).at("paths./api/v1/pipelines/{id}.put")
	s.Expect(update.text("parameters.*.name")).To(ContainSubstring(`"id","If-Match"`))
	s.Expect(update.text("requestBody.content.application/json.schema.properties.definition.properties.nodes.items.properties.depends_on.type")).To(Equal("array"))
}
