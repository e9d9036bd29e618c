// Package business holds what a business says about its data: its words for tables and columns, its
// rules, and who owns what. A bad entry is passed over with a warning, and never fails a project.
package business

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

// Book is a project's glossary, rules and owners. The zero value is empty and ready for use.
// Of two entries with one name, the one that was read first stays.
type Book struct {
	Terms []Term `json:"terms,omitempty"`
	Rules []Rule `json:"rules,omitempty"`

	// terms has each term's place under its name and its aliases, and owners each model's owner, in lower case.
	terms  map[string]int
	owners map[string]string
}

// Term is an entry of the glossary.
type Term struct {
	v1alpha1.Term
	// Place is where it is written.
	Place string `json:"place"`
}

// Rule is a business rule.
type Rule struct {
	v1alpha1.BusinessRule
	// Place is where it is written.
	Place string `json:"place"`
}

// Title is the rule's name, or else its id.
func (r *Rule) Title() string { return cmp.Or(r.Name, r.ID) }

// Term looks a name up, in any letter case.
func (b *Book) Term(name string) (Term, bool) {
	i, found := b.terms[strings.ToLower(name)]
	if !found {
		return Term{}, false
	}
	return b.Terms[i], true
}

// Owner is who owns a model, or "".
func (b *Book) Owner(model string) string { return b.owners[strings.ToLower(model)] }

// RulesOf lists the rules that are carried out in a model, which may go by several names.
func (b *Book) RulesOf(names ...string) []Rule {
	return slices.DeleteFunc(slices.Clone(b.Rules), func(rule Rule) bool { return len(rule.Scopes(names...)) == 0 })
}

// Scopes lists the places of the rule that are in a model, which may go by several names.
func (r *Rule) Scopes(names ...string) []v1alpha1.RuleScope {
	return slices.DeleteFunc(slices.Clone(r.AppliesTo), func(scope v1alpha1.RuleScope) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return sameModel(scope.Model, name) })
	})
}

// sameModel accepts both spellings of an id.
func sameModel(a, b string) bool {
	return strings.EqualFold(v1alpha1.ID(a), v1alpha1.ID(b))
}

func (b *Book) addTerm(term v1alpha1.Term, place string) error {
	term.Name, term.Label = strings.TrimSpace(term.Name), strings.TrimSpace(term.Label)
	if term.Name == "" || term.Label == "" {
		return fmt.Errorf("%s: a glossary entry needs a name and a label", place)
	}
	if first, taken := b.Term(term.Name); taken {
		return fmt.Errorf("%s: %s is already in the glossary, at %s; the first stays", place, term.Name, first.Place)
	}
	if b.terms == nil {
		b.terms = map[string]int{}
	}
	for _, name := range append([]string{term.Name}, term.Aliases...) {
		if _, taken := b.Term(name); !taken {
			b.terms[strings.ToLower(name)] = len(b.Terms)
		}
	}
	b.Terms = append(b.Terms, Term{term, place})
	return nil
}

func (b *Book) rule(id string) *Rule {
	if i := slices.IndexFunc(b.Rules, func(rule Rule) bool { return strings.EqualFold(rule.ID, id) }); i >= 0 {
		return &b.Rules[i]
	}
	return nil
}

func (b *Book) addRule(rule v1alpha1.BusinessRule, place string) error {
	rule.ID = strings.TrimSpace(cmp.Or(rule.ID, rule.Name))
	switch first := b.rule(rule.ID); {
	case rule.ID == "":
		return fmt.Errorf("%s: a rule needs an id or a name", place)
	case first != nil:
		return fmt.Errorf("%s: the rule %s is already defined, at %s; the first stays", place, rule.ID, first.Place)
	case slices.ContainsFunc(rule.AppliesTo, func(scope v1alpha1.RuleScope) bool { return scope.Model == "" }):
		return fmt.Errorf("%s: each place that the rule %s applies to needs a model", place, rule.ID)
	}
	b.Rules = append(b.Rules, Rule{rule, place})
	return nil
}

// Check warns of the rules that no change could ever touch, since they name what the project lacks.
// columnsOf gives a model's columns, which are nil where they are not all known.
func (b *Book) Check(columnsOf func(model string) (columns []string, found bool)) (warnings []string) {
	for _, rule := range b.Rules {
		if len(rule.AppliesTo) == 0 {
			warnings = append(warnings, fmt.Sprintf("%s: the rule %s applies to nothing; name a model for it", rule.Place, rule.ID))
		}
		for _, scope := range rule.AppliesTo {
			columns, found := columnsOf(scope.Model)
			if !found {
				warnings = append(warnings, fmt.Sprintf("%s: the rule %s applies to %s, which does not exist", rule.Place, rule.ID, scope.Model))
			}
			for _, wanted := range scope.Columns {
				if columns != nil && !slices.ContainsFunc(columns, func(column string) bool { return strings.EqualFold(column, wanted) }) {
					warnings = append(warnings, fmt.Sprintf("%s: the rule %s applies to %s, which is not a column of %s", rule.Place, rule.ID, wanted, scope.Model))
				}
			}
		}
	}
	return warnings
}
