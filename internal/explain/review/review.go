// Package review says what changed in meaning between two versions of a project, and what that reaches.
//
// It errs on one side only. Two versions are called the same when their normal forms are equal, which
// proves it. Any other difference is put in words, or else is said to be indescribable and is shown.
package review

import (
	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/explain"
)

// Review is the difference between two versions of a project.
type Review struct {
	Summary string   `json:"summary"`
	Changes []Change `json:"changes,omitempty"`
	// Affected are the nodes that did not change themselves, but may give other rows now.
	Affected []Reached    `json:"affected,omitempty" doc:"What did not change itself, but reads something that did."`
	Rules    []RuleImpact `json:"rules,omitempty" doc:"The business rules that the changes touch or may affect."`
	Owners   []string     `json:"owners,omitempty" doc:"Who should know."`
	// Definitions are sentences.
	Definitions []string   `json:"definitions,omitempty" doc:"Changes to the rules and to the glossary themselves."`
	Warnings    []string   `json:"warnings,omitempty" doc:"Those that the new version has and the old one had not."`
	Retold      *Retelling `json:"retold,omitempty" doc:"A model's summary, if one was asked for."`
}

// Retelling is a model's summary of a review, and what it thinks worth checking.
type Retelling struct {
	Model string   `json:"model"`
	Lines []string `json:"lines"`
}

// Status is what became of a node.
type Status string

// The statuses. A node that was only reformatted has no Change at all.
const (
	Added    Status = "added"
	Modified Status = "modified"
	Removed  Status = "removed"
)

// Change is all that changed in one node.
type Change struct {
	Node     string       `json:"node"`
	Kind     explain.Kind `json:"kind"`
	Path     string       `json:"path,omitempty"`
	Status   Status       `json:"status" doc:"added, modified or removed."`
	Findings []Finding    `json:"findings"`
	Affects  []string     `json:"affects,omitempty" doc:"The nodes that it reaches."`
}

// Topic is the sort of thing that a Finding is about.
type Topic string

// The topics.
const (
	Filter     Topic = "filter"
	Join       Topic = "join"
	Grain      Topic = "grain"
	Formula    Topic = "formula"
	Duplicates Topic = "duplicates"
	Order      Topic = "order"
	Limit      Topic = "limit"
	Union      Topic = "union"
	Columns    Topic = "columns"
	Input      Topic = "input"
	Storage    Topic = "storage"
	Parameter  Topic = "parameter"
	Check      Topic = "check"
	Pin        Topic = "pin"
	Setting    Topic = "setting"
	// Whole is for a node that was added or removed.
	Whole Topic = "whole"
	// Wording is for descriptions, labels and owners, which change no row.
	Wording Topic = "wording"
	// Undescribed is a change that could not be put in words. It comes with a Diff.
	Undescribed Topic = "undescribed"
)

// Finding is one change of meaning.
type Finding struct {
	Topic Topic  `json:"topic"`
	Text  string `json:"text" doc:"Plain sentences."`
	// Columns, if there are any, are the only columns that it changes.
	Columns []string `json:"columns,omitempty"`
	Diff    string   `json:"diff,omitempty" doc:"The lines that differ, where words are not enough."`

	// moved is the version that a pin left, and the one that it moved to.
	moved *[2]v1alpha1.Ref
}

// Reached is a node that a change flows into.
type Reached struct {
	Node   string       `json:"node"`
	Kind   explain.Kind `json:"kind"`
	Pinned bool         `json:"pinned,omitempty" doc:"It pins another version, so the change reaches it only once that pin moves."`
}

// RuleImpact is a business rule that a change bears on.
type RuleImpact struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Owner   string `json:"owner,omitempty"`
	Place   string `json:"place" doc:"Where the rule is written."`
	Touched bool   `json:"touched" doc:"What carries it out has changed. Otherwise only something upstream has."`
	Reason  string `json:"reason"`
}
