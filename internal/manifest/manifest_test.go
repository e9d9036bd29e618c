package manifest_test

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/manifest"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

const header = "apiVersion: datapipelines.dev/v1alpha1\nkind: Pipeline\nmetadata: {name: a.b}\n"

const pipeline = header + `spec:
  displayName: Café 😀 a/b
  parameters:
    day: {type: DATE, default: 2026-01-31}
    flag: {type: BOOLEAN, default: yes}
    price: {type: DECIMAL, default: 1.50}
  nodes:
    - &first
      id: one
      type: DDL
      source: tempdb
      sql: |
        CREATE TABLE t
        AS SELECT 1
    - <<: *first
      id: two
      sql: CHECKPOINT
`

func folder(t *testing.T, files map[string]string) *manifest.Set {
	t.Helper()
	g, dir := NewWithT(t), t.TempDir()
	for name, text := range files {
		g.Expect(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700)).To(Succeed())
		g.Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)).To(Succeed())
	}
	set, err := manifest.Read([]string{dir, dir}, nil)
	g.Expect(err).NotTo(HaveOccurred())
	return set
}

func TestAFileHasTheBodyThatKubectlSendsHoweverItWasSaved(t *testing.T) {
	g := NewWithT(t)
	asJSON, err := yaml.YAMLToJSON([]byte(pipeline))
	g.Expect(err).NotTo(HaveOccurred())
	var sent v1alpha1.Pipeline
	g.Expect(yaml.UnmarshalStrict(asJSON, &sent)).To(Succeed())
	wide, err := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\uFEFF"+pipeline)))
	g.Expect(err).NotTo(HaveOccurred())

	for name, text := range map[string]string{
		"clean.yaml":   pipeline,
		"windows.YML":  "\uFEFF" + strings.ReplaceAll(pipeline, "\n", "\r\n"),
		"utf16.yaml":   string(wide),
		"padded.yaml":  "# title\n---\n---\n\n" + pipeline + "\n---\n# end\n",
		"escaped.json": strings.NewReplacer("😀", `\ud83d\ude00`, "a/b", `a\/b`, `,"`, ",\n\t\"").Replace(string(asJSON)),
		"list.json":    `{"apiVersion": "v1", "kind": "List", "items": [` + string(asJSON) + `]}`,
	} {
		set := folder(t, map[string]string{name: text})
		g.Expect(set.Validate(nil)).To(BeEmpty(), name)
		g.Expect(set.Documents).To(HaveLen(1), name)
		g.Expect(v1alpha1.Hash(set.Documents[0].Object.(v1alpha1.Member).Definition())).To(Equal(v1alpha1.Hash(sent.Definition())), name)
	}
}

func TestOtherPeoplesFilesArePassedOver(t *testing.T) {
	set := folder(t, map[string]string{
		"deep/er/ours.yaml": pipeline,
		"tekton.yaml":       "apiVersion: tekton.dev/v1\nkind: Pipeline\nspec: {tasks: []}",
		"chart.yaml":        "a: {{ .Values.a }}\n{{- end }}",
		"data.json":         "[1, null]",
		"notes.txt":         pipeline,
		".git/old.yaml":     pipeline,
	})
	NewWithT(t).Expect(set.Validate(nil)).To(BeEmpty())
	NewWithT(t).Expect(set.Documents).To(HaveLen(1))
}

func TestAFileThatCannotBeReadAsMeantSaysWhereAndWhy(t *testing.T) {
	levels := []string{"&l0 [x, x, x, x, x, x, x, x]"}
	for level := range 9 {
		levels = append(levels, fmt.Sprintf("&l%d [%s]", level+1, strings.Repeat(fmt.Sprintf("*l%d, ", level), 8)))
	}
	bomb := header + "spec:\n  parameters:\n    p: {type: STRING, default: [" + strings.Join(levels, ", ")
	for text, want := range map[string]string{
		header + "spec:\n\tnodes: []":                                 ":5: found character that cannot start any token",
		pipeline + header:                                             ":21: apiVersion: it is given twice, first on line 1; is a --- missing",
		strings.Replace(pipeline, "v1alpha1", "v1", 1):                ":1: apiVersion: it must be datapipelines.dev/v1alpha1",
		strings.Replace(pipeline, "datapipelines", "datapipeline", 1): ":1: apiVersion: it must be",
		strings.Replace(pipeline, "1.50", "010", 1):                   ":9: spec.parameters.price.default: this must be written without a leading zero",
		header + "spec:\n  nodes: {id: a}":                            ":5: spec.nodes: this must be a list",
		header + "spec: &self\n  <<: *self":                           ":1: with its aliases, the document is larger",
		bomb + "]}":                                                   ":1: with its aliases, the document is larger",
	} {
		problems := folder(t, map[string]string{"p.yaml": text}).Validate(nil)
		NewWithT(t).Expect(problems).NotTo(BeEmpty(), text)
		NewWithT(t).Expect(problems[0].String()).To(ContainSubstring("p.yaml" + want))
	}
}

func TestADatasourceIsReachedByTheCallersURLOrByASecretAmongTheFiles(t *testing.T) {
	g := NewWithT(t)
	datasource := func(name string) string {
		return "{apiVersion: datapipelines.dev/v1alpha1, kind: Datasource, metadata: {name: " + name +
			"}, spec: {dialect: postgres, writes: never, urlSecretRef: {name: " + name + ", key: uri}}}\n---\n"
	}
	workspace := folder(t, map[string]string{"all.yaml": datasource("a") + datasource("b") + datasource("c") +
		"{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {uri: cG9zdGdyZXM6Ly9h}}",
	}).Workspace("", map[string]string{"b": "mysql://b"})

	g.Expect(workspace.Connect([]string{"a", "b"})).To(Equal(map[string]source.Config{
		"a": {Dialect: v1alpha1.Postgres, URL: "postgres://a", Local: true},
		"b": {Dialect: v1alpha1.MySQL, URL: "mysql://b", Local: true},
	}))
	overridden, _ := workspace.Datasource("b")
	g.Expect(overridden.Writes).To(Equal(v1alpha1.WritesNever))
	g.Expect(workspace.Connect([]string{"c"})).Error().To(MatchError(ContainSubstring("give --datasource c=URL")))
}
