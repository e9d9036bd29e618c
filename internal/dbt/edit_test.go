package dbt_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/datapipelines-dev/datapipelines/internal/dbt"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// In each file, «» encloses what is taken out, and ‹› what is put in.
var edits = []struct{ name, column, text, file string }{
	{"a plain value keeps its comment", "", "New", "# top\nmodels:\n\n  - name: a   # it\n    description:   «Old é»‹New›  # note\n\n    config: {x: 1}\n"},
	{"quotes keep their kind", "", "It's", "models:\n- name: a\n  description: «'Old ''x'''»‹'It''s'› # c\n"},
	{"what YAML would misread is quoted", "", "no", "models:\n- name: a\n  description: «Old\n    and more»‹\"no\"›\n- name: b\n"},
	{"so is a colon", "", "a: b # c", "models:\n- name: a\n  description:‹ \"a: b # c\"›\n"},
	{"a block stays a block", "", "New", "models:\n  - name: a\n    description: >  # c\n        «Old\n\n        # text»‹New›\n\n    # next\n    columns: []\n"},
	{"lines become a block", "", "One\n\nTwo", "models:\n  - name: a\n    description: «Old # c»‹|- # c\n      One\n\n      Two›\n    columns: []\n"},
	{"a description follows the name", "", "New", "models:\n  - name: a # c‹\n    description: New›\n    columns:\n      - name: id\n"},
	{"a template stays text", "", "{{ x }}", "models:\n- name: a‹\n  description: \"{{ \\\"{{\\\" }} x }}\"›\n"},
	{"a model is added as the others are spaced", "", "New", "models:\n  - name: b\n\n  - name: c\n    description: |\n      x‹\n\n  - name: a\n    description: New›\n\n# end\nsources: []\n"},
	{"a section is added", "", "New", "version: 2‹\nmodels:\n  - name: a\n    description: New›"},
	{"a file is begun", "id", "New", "‹models:\n  - name: a\n    columns:\n      - name: id\n        description: New\n›"},
	{"a column is found in any case", "id", "New", "models:\n- name: a\n  columns:\n  - name: ID‹\n    description: New›\n    tests: [unique]\n"},
	{"a column is added", "id", "New", "models:\n- name: a\n  columns:\n  - name: x\n    tests:\n    - unique # c‹\n  - name: id\n    description: New›\n"},
	{"an empty list is filled", "id", "New", "models:\n- name: a\n  columns:« []» # c‹\n    - name: id\n      description: New›\n"},
	{"flow stays flow", "id", "One, two", "models: [{name: a, columns: [{name: x}‹, {name: id, description: \"One, two\"}›]}]\n"},
	{"a shared column is merged in", "id", "New", "models:\n- name: b\n  columns: [&c {name: id, description: Shared}]\n- name: a\n  columns:\n  - ‹<<: ›*c # c‹\n    description: New›\n"},
	{"or was so already", "id", "New", "models:\n- name: b\n  columns: [&c {name: id}]\n- name: a\n  columns:\n  - <<: *c‹\n    description: New›\n"},
	{"an alias is replaced", "", "New", "models:\n- name: b\n  description: &d Shared\n- name: a\n  description: «*d»‹New›\n"},
}

func version(marked, dropOpen, dropClose string) string {
	for strings.Contains(marked, dropOpen) {
		before, rest, _ := strings.Cut(marked, dropOpen)
		_, after, _ := strings.Cut(rest, dropClose)
		marked = before + after
	}
	return strings.NewReplacer("«", "", "»", "", "‹", "", "›", "").Replace(marked)
}

func describe(p loaded, column, text, file string) (string, error) {
	description, columns := &text, map[string]string{}
	if column != "" {
		description, columns[column] = nil, text
	}
	edit, err := p.Describe("a", description, columns)
	if err != nil {
		return "", err
	}
	return edit.Apply(file)
}

func TestAnEditChangesOnlyWhatItIsFor(t *testing.T) {
	p := load(t, files{"models/a.sql": "select 1 as id"})
	for _, c := range edits {
		g, before, after := NewWithT(t), version(c.file, "‹", "›"), version(c.file, "«", "»")
		g.Expect(describe(p, c.column, c.text, before)).To(Equal(after), c.name)
		if strings.Contains(before, "\n") {
			windows := strings.NewReplacer("\n", "\r\n").Replace
			g.Expect(describe(p, c.column, c.text, "\uFEFF"+windows(before))).To(Equal("\uFEFF"+windows(after)), c.name)
		}
	}
}

func TestAnyTextIsReadBackAsItWasGiven(t *testing.T) {
	p := load(t, files{"models/a.sql": "select 1 as id"})
	rapid.Check(t, func(t *rapid.T) {
		parts := rapid.SliceOfN(rapid.SampledFrom([]string{"a", " ", "\n", "\t", ": ", " #", "'", `"`, `\`, "- ", "é", "😀", "\u2028", "\x07", "]", ",", "---", "on", "1"}), 1, 8)
		text := "x" + strings.Join(parts.Draw(t, "parts"), "") + "x"
		for _, c := range edits {
			g := NewWithT(t)
			edited, err := describe(p, "", text, version(c.file, "‹", "›"))
			g.Expect(err).NotTo(HaveOccurred(), c.name)
			var read struct{ Models []map[string]any }
			g.Expect(yaml.Unmarshal([]byte(edited), &read)).To(Succeed())
			g.Expect(read.Models).To(ContainElement(And(HaveKeyWithValue("name", "a"), HaveKeyWithValue("description", BeElementOf(text, text+"\n")))), c.name)
		}
	})
}

func TestAnEditThatWouldReachFurtherIsRefused(t *testing.T) {
	p := load(t, files{"models/a.sql": "select 1 as id"})
	for column, file := range map[string]string{
		"":   "models:\n- name: a\n  description: &d Shared\n- name: b\n  description: *d\n",
		"id": "models:\n- name: b\n  columns: &c [{name: id}, {name: x}]\n- name: a\n  columns: *c\n",
	} {
		_, err := describe(p, column, "New", file)
		NewWithT(t).Expect(fault.CodeOf(err)).To(Equal(fault.EditRefused))
	}
}

func TestAnEditFindsItsFileAndLeavesADocsBlockThatSaysTheSame(t *testing.T) {
	g := NewWithT(t)
	const described = "sources:\n- name: raw\n  tables:\n  - name: events\nmodels:\n- name: b\n  description: '{{ doc(\"b\") }}'\n"
	p := load(t, files{"models/a.sql": "select 1", "models/b.sql": "select 1", "models/b.md": "{% docs b %}Same{% enddocs %}", "models/all.yml": described})
	for node, after := range map[string]string{
		"a":          described + "- name: a\n  description: Same\n",
		"b":          described,
		"raw.events": strings.Replace(described, "events\n", "events\n    description: Same\n", 1),
	} {
		edit, err := p.Describe(node, new("Same"), nil)
		g.Expect(edit, err).To(HaveField("Path", "models/all.yml"))
		g.Expect(edit.Apply(described)).To(Equal(after))
	}
	g.Expect(dbt.DefineTerm("mrr", "Recurring revenue", new("By month.")).Apply("# ours\n")).
		To(Equal("# ours\nglossary:\n  - name: mrr\n    label: Recurring revenue\n    definition: By month.\n"))
}
