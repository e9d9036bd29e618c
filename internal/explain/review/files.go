package review

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
)

// Some of what a dbt project does is in no node: hooks, singular tests, variables and macros that only some
// runs use, the versions of packages. This file compares what the nodes leave over of its files.

// File is the kind of a Change to one of those.
const File explain.Kind = "file"

const projectFile = "dbt_project.yml"

var (
	settingsFiles = []string{projectFile, "datapipelines.yml", "packages.yml", "package-lock.yml", "dependencies.yml", "selectors.yml"}
	// folders has each setting that names some, with its default.
	folders = map[string]string{
		"model-paths": "models", "macro-paths": "macros", "test-paths": "tests", "analysis-paths": "analyses", "seed-paths": "seeds", "snapshot-paths": "snapshots",
	}
	// sections of a properties file describe nodes, which have the toldKeys of their entries.
	sections = []string{"models", "seeds", "snapshots", "sources", "exposures"}
	toldKeys = []string{"description", "meta", "tags", "label", "owner", "depends_on", "schema", "identifier"}
)

// Folder is one version of a dbt project.
type Folder struct {
	Graph *explain.Graph
	Files fs.FS
}

// Folders is Compare for two versions of a dbt project, and compares the rest of their files too.
func Folders(base, head Folder) *Review {
	before, after := sourcesOf(base.Files), sourcesOf(head.Files)
	r := compare(base.Graph, head.Graph)
	owned, macros := map[string]bool{}, map[string]bool{}
	for _, node := range slices.Concat(base.Graph.Nodes(), head.Graph.Nodes()) {
		owned[node.Path] = true
		for _, text := range node.Macros {
			macros[text] = true
		}
	}
	all := maps.Clone(before)
	maps.Copy(all, after)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		var c comparison
		switch old, updated := before[name], after[name]; {
		case old == updated:
		case isYAML(name):
			c.properties(name, old, updated)
		case !owned[name]:
			c.unusedSQL(without(old, macros), without(updated, macros))
		}
		if len(c.findings) > 0 {
			r.Changes = append(r.Changes, Change{Node: name, Kind: File, Path: name, Status: Modified, Findings: c.findings})
		}
	}
	r.Summary = r.summary(nothingChanged)
	return r.Review
}

func isYAML(name string) bool { return path.Ext(name) == ".yml" || path.Ext(name) == ".yaml" }

// sourcesOf reads the SQL and the YAML that dbt would, by path. A profile, which may hold a password, is not among them.
func sourcesOf(files fs.FS) map[string]string {
	texts := map[string]string{}
	// What cannot be read counts as empty, and the loader warns of it.
	read := func(root string) {
		_ = fs.WalkDir(files, root, func(name string, _ fs.DirEntry, _ error) error {
			if (isYAML(name) || path.Ext(name) == ".sql") && path.Base(name) != "profiles.yml" {
				content, _ := fs.ReadFile(files, name)
				texts[name] = strings.ReplaceAll(strings.TrimPrefix(string(content), "\uFEFF"), "\r\n", "\n")
			}
			return nil
		})
	}
	for _, name := range settingsFiles {
		read(name)
	}
	settings, _ := parsed(texts[projectFile])
	for setting, otherwise := range folders {
		dirs, named := settings[setting].([]any)
		if !named {
			dirs = []any{otherwise}
		}
		for _, dir := range dirs {
			name, _ := dir.(string)
			read(path.Clean(cmp.Or(name, otherwise)))
		}
	}
	return texts
}

func parsed(text string) (document map[string]any, err error) {
	err = yaml.Unmarshal([]byte(text), &document, func(d *json.Decoder) *json.Decoder { d.UseNumber(); return d })
	if document == nil {
		document = map[string]any{}
	}
	return document, err
}

func without(text string, macros map[string]bool) string {
	for macro := range macros {
		text = strings.ReplaceAll(text, macro, "")
	}
	return text
}

// unusedSQL compares a test, an analysis, or macros that no node calls.
func (c *comparison) unusedSQL(before, after string) {
	if v := (&version{Node: &explain.Node{Dialect: query.Postgres}}); !slices.EqualFunc(v.pieces(before, true), v.pieces(after, true), samePiece) {
		c.add(Finding{
			Topic: Undescribed, Diff: lineDiff(before, after),
			Text: "SQL that is part of no model changed, such as a test, or a macro that dbt or a hook runs. What that does is not worked out.",
		})
	}
}

// properties compares a YAML file, but for what is told of its nodes, its rules and its glossary.
func (c *comparison) properties(name, before, after string) {
	old, oldErr := parsed(before)
	updated, err := parsed(after)
	if oldErr != nil || err != nil {
		c.undescribed("It", before, after)
		return
	}
	ofNodes := !slices.Contains(settingsFiles, name)
	for _, document := range []map[string]any{old, updated} {
		for key, value := range document {
			if slices.Contains([]string{"version", "glossary", "rules", "macros"}, key) {
				delete(document, key)
			} else if ofNodes && slices.Contains(sections, key) {
				pruneEntries(value)
			}
		}
	}
	for _, d := range differences(difference{old: old, new: updated}) {
		section, _, _ := strings.Cut(d.pattern, ".")
		cameOrWent := strings.HasSuffix(d.pattern, ".*") && ofNodes && slices.Contains(sections, section)
		// Hooks and the like run in the order that they are listed in.
		onlyReordered := ofNodes && strings.HasSuffix(d.pattern, ".order")
		if !cameOrWent && !onlyReordered && !d.empty() {
			c.phrased(d, about(Setting, "its setting "+numbered(d.pattern)))
		}
	}
}

// pruneEntries takes out of a list of nodes, or of their columns, all that the nodes themselves have.
func pruneEntries(list any) {
	entries, _ := list.([]any)
	for _, item := range entries {
		entry, _ := item.(map[string]any)
		for key, value := range entry {
			switch {
			case key == "config" || slices.Contains(toldKeys, key):
				delete(entry, key)
			case key == "tests" || key == "data_tests":
				delete(entry, key)
				keepTestConfigs(entry, value)
			case key == "tables" || key == "columns" || key == "versions":
				pruneEntries(value)
			}
		}
	}
}

// keepTestConfigs puts into an entry what a node's tests lack: their severities, and which rows they look at.
func keepTestConfigs(entry map[string]any, list any) {
	tests, _ := list.([]any)
	for _, item := range tests {
		test, _ := item.(map[string]any)
		for name, value := range test {
			if given, _ := value.(map[string]any); given["config"] != nil {
				key := "test " + name
				for entry[key] != nil {
					key += " again"
				}
				entry[key] = given["config"]
			}
		}
	}
}
