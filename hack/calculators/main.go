// Command calculators writes the catalog into the manual's page on calculators, below its marker.
package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/calculator"
)

const marker = "<!-- The rest is generated from internal/calculator by make generate. -->\n"

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: calculators PAGE")
	}
	page, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	page, _, _ = bytes.Cut(page, []byte(marker))
	page = append(page, marker...)
	group := ""
	for _, kind := range calculator.Catalog() {
		if kind.Group != group {
			group = kind.Group
			page = fmt.Appendf(page, "\n## %s\n", group)
		}
		page = appendKind(page, kind)
	}
	if err := os.WriteFile(os.Args[1], page, 0o644); err != nil {
		log.Fatal(err)
	}
}

func appendKind(page []byte, kind calculator.Kind) []byte {
	page = fmt.Appendf(page, "\n### %s\n\n%s\n\n| Input | Type | Default | Meaning |\n|---|---|---|---|\n", kind.Name, kind.Description)
	for _, input := range kind.Inputs {
		typeName, fallback, meaning := string(input.Type), "required", input.Description
		if input.List {
			typeName = "list of " + typeName
		}
		if input.Default != "" {
			fallback = "`" + strings.ReplaceAll(input.Default, `"`, "") + "`"
		} else if input.Optional {
			fallback = "none"
		}
		if input.Choices != nil {
			meaning += " One of `" + strings.Join(input.Choices, "`, `") + "`."
		}
		page = fmt.Appendf(page, "| `%s` | %s | %s | %s |\n", input.Name, typeName, fallback, meaning)
	}
	outputs := make([]string, len(kind.Outputs))
	for i, output := range kind.Outputs {
		if outputs[i] = fmt.Sprintf("`%s` (%s)", kind.Example.Outputs[i], output.Type); len(outputs) > 1 {
			outputs[i] = fmt.Sprintf("`%s` = %s", output.Name, outputs[i])
		}
	}
	return fmt.Appendf(page, "\n`%s` gives %s.\n", kind.Example.Inputs, strings.Join(outputs, " and "))
}
