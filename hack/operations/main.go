// Command operations writes the manual's page of routes and tools from the table of operations,
// and the web UI's types from the OpenAPI document.
package main

import (
	"fmt"
	"log"
	"os"
	"slices"

	"github.com/datapipelines-dev/datapipelines/internal/app"
	"github.com/datapipelines-dev/datapipelines/internal/rest"
)

const introduction = `# Operations

<!-- Generated from internal/app by make generate. -->

Each operation is a [REST](api.md) route below ` + "`/api/v1`" + `, and an [MCP](mcp.md) tool of the same name if it is
open to ` + "`mcp`" + ` keys. It takes one [permission](roles.md), and a [kind of credential](access.md) that it is open
to. ` + "`/api/v1/openapi.json`" + ` and MCP's ` + "`tools/list`" + ` have the fields.

| Name | Route | Permission | Open to | Changes state | Does |
|---|---|---|---|---|---|
`

const ofProjects = `
## Of a project on disk

These are what [dp serve and dp mcp](proposals.md) offer.

| Name | Route | Open to | Does |
|---|---|---|---|
`

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: operations PAGE TYPES")
	}
	page := []byte(introduction)
	for _, op := range app.Operations() {
		route, writes := "none", "no"
		if op.Route != "" {
			route = "`" + op.Route + "`"
		}
		if op.Writes {
			writes = "yes"
		}
		page = fmt.Appendf(page, "| `%s` | %s | `%s` | %s | %s | %s |\n", op.Name, route, op.Permission.Name, op.Reach, writes, op.Summary)
	}
	page = append(page, ofProjects...)
	for _, op := range app.LocalOperations() {
		open := "anyone"
		if op.Reach&app.Agents == 0 {
			open = "a person"
		} else if op.Reach&app.Programs == 0 {
			open = "a person, an agent"
		}
		page = fmt.Appendf(page, "| `%s` | `%s` | %s | %s |\n", op.Name, op.Route, open, op.Summary)
	}
	if err := os.WriteFile(os.Args[1], page, 0o644); err != nil {
		log.Fatal(err)
	}
	types, err := typeScript(rest.OpenAPI(slices.Concat(app.LocalOperations(), app.Operations())))
	if err == nil {
		err = os.WriteFile(os.Args[2], types, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}
