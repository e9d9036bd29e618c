// Command errors writes the manual's page of error codes from the catalog.
package main

import (
	"fmt"
	"log"
	"os"
	"path"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

const introduction = `# Error codes

<!-- Generated from internal/fault by make generate. -->

Every failure has a code of the form ` + "`domain.entity.failure`" + `, and a message that names the place and
the cause. A code is never renamed, and never reused for another failure. The status is the HTTP
status that it travels with; ` + "`dp`" + ` exits with 2 for 400 and 404, and otherwise with 1.
`

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: errors PAGE")
	}
	page, section := []byte(introduction), ""
	for _, entry := range fault.Catalog() {
		code := string(entry.Code)
		if prefix := strings.TrimSuffix(code, path.Ext(code)); prefix != section {
			section = prefix
			page = fmt.Appendf(page, "\n## %s\n\n| Code | Status | Meaning |\n|---|---|---|\n", section)
		}
		page = fmt.Appendf(page, "| `%s` | %d | %s |\n", code, entry.Status, entry.Meaning)
	}
	if err := os.WriteFile(os.Args[1], page, 0o644); err != nil {
		log.Fatal(err)
	}
}
