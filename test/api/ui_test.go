package api

import (
	"net/http"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/internal/access"
)

func TestATokenIsTradedForCookiesAndAKeyIsNot(t *testing.T) {
	t.Parallel()
	s := newEmptySite(t)
	response := s.admin.with("Origin", "https://dp.example.com").open("POST //session", "")
	defer response.Body.Close()
	cookies := map[string]*http.Cookie{}
	for _, cookie := range response.Cookies() {
		cookies[cookie.Name] = cookie
	}
	s.Expect(cookies["dp_session"]).To(And(HaveField("HttpOnly", true), HaveField("Secure", true)))

	browser := s.admin.with("Authorization", "").with("Cookie", "dp_session="+cookies["dp_session"].Value)
	const draft = `{"id": "team/one", "definition": {"body": "SELECT 1"}}`
	s.Expect(browser.call("POST /templates", draft)).To(refused(403, "auth.csrf.invalid"))
	s.Expect(browser.with("DP-CSRF-Token", cookies["dp_csrf"].Value).must("POST /templates", draft).text("edited_by.surface")).To(Equal("ui"))

	key, _ := s.key("program", `"kind": "api"`)
	s.Expect(key.call("POST //session")).To(refused(403, "auth.surface.refused"))
}

func TestACallerIsToldExactlyThePermissionsOfTheirRole(t *testing.T) {
	t.Parallel()
	s := newEmptySite(t)
	for _, role := range access.Roles {
		var names []string
		for _, permission := range role.Permissions() {
			names = append(names, permission.Name)
		}
		s.Expect(s.person(string(role)).must("GET /workspace").at("permissions").value).To(ConsistOf(names), role)
	}
}

func TestValidatingListsEveryProblemAndSavesNothing(t *testing.T) {
	t.Parallel()
	s := newEmptySite(t)
	paths := func(node string) string {
		return s.admin.must("POST /pipelines/team.one/validate", `{"definition": {"nodes": [%s]}}`, node).text("problems.*.path")
	}
	s.Expect(paths(`{"id": "a", "type": "DQL", "source": "gone", "sql": "SELECT 1", "depends_on": ["b"], "colour": 1}`)).To(And(
		ContainSubstring(`"definition.nodes[0].colour"`), ContainSubstring(`"definition.nodes[0].source"`), ContainSubstring(`"definition.nodes[0].depends_on[0]"`)))
	s.Expect(paths(`{"id": 7}`)).To(Equal(`["definition.nodes[0].id"]`))
	s.Expect(s.admin.must("POST /pipelines/team.one/validate", `{"definition": {"nodes": [{"id": "a", "type": "DQL", "source": "tempdb", "sql": "SELECT 1"}]}}`).text("problems")).To(Equal("[]"))
	s.Expect(s.admin.call("GET /pipelines/team.one").Status).To(Equal(404))
}

func TestTwoRunsAreComparedOnlyForWhoeverMayReadBoth(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	viewer := s.person("viewer")
	all := s.admin.must("POST /pipelines/sales.by-id/run").text("execution.id")
	some := viewer.must("POST /pipelines/sales.by-id/run", `{"parameters": {"least": 3}}`).text("execution.id")

	difference := s.admin.must("GET /executions/" + all + "/difference?base=" + some)
	s.Expect(difference.text("same")).To(Equal("1"))
	s.Expect(difference.text("sample.rows")).To(Equal(`[["+","1","10.50"],["+","2","20.25"]]`))
	s.Expect(viewer.call("GET /executions/" + some + "/difference?base=" + all)).To(refused(403, "auth.permission.denied"))
	s.Expect(viewer.call("GET /executions/" + all + "/difference?base=" + some)).To(refused(403, "auth.permission.denied"))
}
