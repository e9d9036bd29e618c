// Package story tells in plain words what a model, a node or a whole pipeline does. A story is worked
// out from the structure of the SQL, so it is the same every time. What cannot be read is said to be
// unknown, and is never guessed.
package story

// Story is what one node of a graph does.
type Story struct {
	Node string `json:"node"`
	// Title is what the story calls the node.
	Title       string `json:"title"`
	Description string `json:"description,omitempty" doc:"What the author wrote."`
	Summary     string `json:"summary"`
	// Grain is a sentence, and GrainColumns has the columns in it where they identify a row.
	Grain        string   `json:"grain,omitempty" doc:"What one row stands for."`
	GrainColumns []string `json:"grainColumns,omitempty"`
	ReadsFrom    []string `json:"readsFrom,omitempty"`
	Parameters   []string `json:"parameters,omitempty" doc:"A sentence for each value that a run takes."`
	Steps        []Step   `json:"steps,omitempty"`
	Filters      []string `json:"filters,omitempty" doc:"Each condition that leaves rows out."`
	Columns      []Column `json:"columns,omitempty"`
	Writes       []string `json:"writes,omitempty" doc:"Where the rows go."`
	Checks       []string `json:"checks,omitempty"`
	Rules        []Rule   `json:"rules,omitempty" doc:"The business rules that are carried out here."`
	Unknown      bool     `json:"unknown,omitempty" doc:"The SQL could not be read. The warnings say why."`
	Warnings     []string `json:"warnings,omitempty"`
}

// Step is a named part of a query, its final SELECT, or a node of a pipeline.
type Step struct {
	Name string `json:"name"`
	// Node is the graph's name for a step of a pipeline.
	Node      string   `json:"node,omitempty"`
	Sentences []string `json:"sentences"`
}

// Column says how a column of the result is made.
type Column struct {
	Name string `json:"name"`
	// Label is what the story calls the column.
	Label      string `json:"label"`
	How        string `json:"how"`
	FromStep   string `json:"fromStep,omitempty" doc:"The step that works it out, unless it is only passed on."`
	Definition string `json:"definition,omitempty" doc:"From the glossary."`
	Inexact    bool   `json:"inexact,omitempty" doc:"Part of it could not be put in words, and is shown as SQL."`
}

// Rule is a business rule that a node carries out.
type Rule struct {
	ID      string   `json:"id"`
	Name    string   `json:"name"`
	Owner   string   `json:"owner,omitempty"`
	Columns []string `json:"columns,omitempty"`
}
