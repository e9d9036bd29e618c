// Command roles writes the four ClusterRoles, and the table that ends their page of the manual, from
// the permission catalog.
package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/datapipelines-dev/datapipelines/internal/access"
)

const tableHead = "| Role | Permission | May | RBAC resource | Verbs |\n|---|---|---|---|---|\n"

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: roles MANIFEST PAGE")
	}
	if err := writeManifest(os.Args[1]); err != nil {
		log.Fatal(err)
	}
	if err := writeTable(os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func writeManifest(path string) error {
	manifest := []byte("# Generated from internal/access by `make generate`.\n")
	for _, role := range access.Roles {
		document, err := yaml.Marshal(role.ClusterRole())
		if err != nil {
			return err
		}
		manifest = fmt.Appendf(manifest, "---\n%s", document)
	}
	return os.WriteFile(path, manifest, 0o644)
}

func writeTable(path string) error {
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	page, _, _ = bytes.Cut(page, []byte(tableHead))
	page = append(page, tableHead...)
	for _, role := range access.Roles {
		for _, p := range access.Catalog() {
			if p.Role == role {
				page = fmt.Appendf(page, "| `%s` | `%s` | %s | `%s` | %s |\n", role, p.Name, p.Meaning, p.Resource, strings.Join(p.Verbs, ", "))
			}
		}
	}
	return os.WriteFile(path, page, 0o644)
}
