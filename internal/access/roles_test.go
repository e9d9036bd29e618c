package access_test

import (
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/datapipelines-dev/datapipelines/internal/access"
)

func TestTheRolesAndTheirPageFollowTheCatalog(t *testing.T) {
	g := NewWithT(t)
	manifest, err := os.ReadFile("../../config/rbac/workspace_roles.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	page, err := os.ReadFile("../../docs/roles.md")
	g.Expect(err).NotTo(HaveOccurred())

	for _, role := range access.Roles {
		document, err := yaml.Marshal(role.ClusterRole())
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(strings.Split(string(manifest), "---\n")).To(ContainElement(string(document)), "run make generate")
	}
	for _, permission := range access.Catalog() {
		g.Expect(string(page)).To(ContainSubstring("| `%s` | `%s` | %s |", permission.Role, permission.Name, permission.Meaning), "run make generate")
	}
}

func TestNoRoleIsAggregatedOrReachesAStatusOrAnotherGroup(t *testing.T) {
	g := NewWithT(t)
	for _, role := range access.Roles {
		g.Expect(role.ClusterRole().Labels).To(BeEmpty())
		for _, rule := range role.ClusterRole().Rules {
			g.Expect(rule.APIGroups).To(ConsistOf("datapipelines.dev"))
			g.Expect(rule.Resources).NotTo(ContainElement(Or(HaveSuffix("/status"), ContainSubstring("*"))))
		}
	}
}
