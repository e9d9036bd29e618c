package business

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

// ReadWorkspace takes in the glossary and the rules of a Workspace, and returns warnings.
func (b *Book) ReadWorkspace(spec *v1alpha1.WorkspaceSpec) []string {
	var found warnings
	for i, term := range spec.Glossary {
		found.add(b.addTerm(term, fmt.Sprintf("Workspace spec.glossary[%d]", i)))
	}
	for i, rule := range spec.Rules {
		found.add(b.addRule(rule, fmt.Sprintf("Workspace spec.rules[%d]", i)))
	}
	return found
}

// ReadSettings takes in the glossary and the rules of a datapipelines.yml, and returns warnings.
// Its entries beat those of dbt's meta, so it is read first.
func (b *Book) ReadSettings(file string, content []byte) []string {
	var settings struct{ Glossary, Rules yaml.Node }
	if err := yaml.Unmarshal(content, &settings); err != nil {
		return []string{fmt.Sprintf("%s: its glossary and rules cannot be read: %s", file, oneLine(err))}
	}
	var found warnings
	readList(file, "glossary", &settings.Glossary, &found, func(entry termEntry, place string) error {
		return b.addTerm(v1alpha1.Term{Name: entry.Name, Label: entry.Label, Definition: entry.Definition, Aliases: entry.Aliases}, place)
	})
	readList(file, "rules", &settings.Rules, &found, func(entry ruleEntry, place string) error { return b.addRule(entry.rule(), place) })
	return found
}

func readList[T any](file, key string, list *yaml.Node, found *warnings, add func(entry T, place string) error) {
	if list.Kind != yaml.SequenceNode && !list.IsZero() && list.Tag != "!!null" {
		found.add(fmt.Errorf("%s:%d: %s must be a list", file, list.Line, key))
		return
	}
	for _, item := range list.Content {
		var entry T
		place := fmt.Sprintf("%s:%d", file, item.Line)
		if err := item.Decode(&entry); err != nil {
			found.add(fmt.Errorf("%s: this entry of %s cannot be read: %s", place, key, oneLine(err)))
			continue
		}
		found.add(add(entry, place))
	}
}

// ReadMeta takes in the label, the owner and the rules in the meta of a dbt model, or of one of its
// columns, and returns warnings. A rule is written out there, or is the id of one that is defined already.
func (b *Book) ReadMeta(file, model, column string, meta map[string]any) []string {
	if meta["label"] == nil && meta["owner"] == nil && meta["rules"] == nil {
		return nil
	}
	name, scope := model, v1alpha1.RuleScope{Model: model}
	if column != "" {
		name, scope.Columns = model+"."+column, []string{column}
	}
	var found warnings
	if label, given := meta["label"].(string); given && !b.hasTerm(name, cmp.Or(column, model)) {
		found.add(b.addTerm(v1alpha1.Term{Name: name, Label: label}, file))
	}
	if owner := ownerIn(meta); owner != "" && column == "" {
		if b.owners == nil {
			b.owners = map[string]string{}
		}
		b.owners[strings.ToLower(model)] = owner
	}
	entries, isList := meta["rules"].([]any)
	if !isList && meta["rules"] != nil {
		entries = []any{meta["rules"]}
	}
	for _, entry := range entries {
		found.add(b.addMetaRule(entry, scope, fmt.Sprintf("%s (%s)", file, name)))
	}
	return found
}

func (b *Book) hasTerm(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { _, found := b.Term(name); return found })
}

// ownerIn takes an owner as a name, or as dbt writes that of an exposure.
func ownerIn(meta map[string]any) string {
	if details, detailed := meta["owner"].(map[string]any); detailed {
		name, _ := cmp.Or(details["name"], details["email"]).(string)
		return name
	}
	name, _ := meta["owner"].(string)
	return name
}

func (b *Book) addMetaRule(value any, scope v1alpha1.RuleScope, place string) error {
	if id, isID := value.(string); isID {
		rule := b.rule(id)
		if rule == nil {
			return fmt.Errorf("%s: there is no rule %s; define it under rules in datapipelines.yml", place, id)
		}
		rule.AppliesTo = append(rule.AppliesTo, scope)
		return nil
	}
	var node yaml.Node
	var entry ruleEntry
	if err := errors.Join(node.Encode(value), node.Decode(&entry)); err != nil {
		return fmt.Errorf("%s: this entry of meta.rules cannot be read: %s", place, oneLine(err))
	}
	rule := entry.rule()
	scope.Columns = append(scope.Columns, entry.Columns...)
	rule.AppliesTo = append(rule.AppliesTo, scope)
	return b.addRule(rule, place)
}

type termEntry struct {
	Name, Label, Definition string
	Aliases                 names
}

type ruleEntry struct {
	ID, Name, Description, Owner string
	Tags, Columns                names
	AppliesTo                    []scopeEntry `yaml:"applies_to"`
}

func (e *ruleEntry) rule() v1alpha1.BusinessRule {
	rule := v1alpha1.BusinessRule{ID: e.ID, Name: e.Name, Description: strings.TrimSpace(e.Description), Owner: e.Owner, Tags: e.Tags}
	for _, scope := range e.AppliesTo {
		rule.AppliesTo = append(rule.AppliesTo, v1alpha1.RuleScope{Model: scope.Model, Columns: scope.Columns})
	}
	return rule
}

// scopeEntry may be written as just the model's name.
type scopeEntry struct {
	Model   string
	Columns names
}

func (s *scopeEntry) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		return node.Decode(&s.Model)
	}
	type fields scopeEntry
	return node.Decode((*fields)(s))
}

// names may be written as just one.
type names []string

func (n *names) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*n = names{node.Value}
		return nil
	}
	return node.Decode((*[]string)(n))
}

type warnings []string

func (w *warnings) add(err error) {
	if err != nil {
		*w = append(*w, err.Error())
	}
}

func oneLine(err error) string { return strings.Join(strings.Fields(err.Error()), " ") }
