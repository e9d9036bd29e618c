// Package explain says what a project's SQL does without running it: which nodes feed which, where
// each column comes from, and what a change reaches. A loader makes a Project, of pipelines or of
// a dbt project, and everything else works on that.
package explain

import (
	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/explain/business"
	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
)

// Project is what a loader found. Nothing changes it once it is loaded.
type Project struct {
	Name  string
	Nodes []*Node
	// Business is the glossary, the rules and the owners.
	Business business.Book
	// Warnings are about what was passed over, or is known only in part.
	Warnings []Warning
}

// Warning is a fault that did not stop the rest from being read.
type Warning struct {
	Node    string `json:"node,omitempty"`
	Path    string `json:"path,omitempty"`
	Message string `json:"message"`
}

// Kind is what a node stands for.
type Kind string

// The kinds of node.
const (
	Source     Kind = "source" // a table that the project only reads
	Seed       Kind = "seed"   // a file of rows that the project holds
	Model      Kind = "model"  // one statement: a dbt model, or a node of a pipeline
	Snapshot   Kind = "snapshot"
	Script     Kind = "script"
	Calculator Kind = "calculator"
	Child      Kind = "child"    // a node that runs another pipeline
	Table      Kind = "table"    // a datasource's table that pipelines write
	Pipeline   Kind = "pipeline" // a pipeline as a whole, whose columns are those of its result
	Endpoint   Kind = "endpoint"
	Schedule   Kind = "schedule"
	Dashboard  Kind = "dashboard"
	Exposure   Kind = "exposure" // what dbt is told reads its models

	Template      Kind = "template"
	ParameterSet  Kind = "parameter_set"
	Visualization Kind = "visualization"
)

// Consumes reports whether nodes of the kind are where data leaves the project, or is asked for.
func (k Kind) Consumes() bool {
	return k == Endpoint || k == Schedule || k == Dashboard || k == ParameterSet || k == Exposure
}

// Node is something that has rows, makes them or reads them.
type Node struct {
	// Name is unique in the project: stg_orders, ecom.raw_orders, finance/revenue/monthly:orders.
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	// Short is what the node is called in a sentence, where that is not its Name: orders.
	Short string `json:"short,omitempty"`
	// Group is the pipeline that it is part of, its datasource, or its dbt source or package.
	Group string `json:"group,omitempty"`
	// Label is a name for people, if the author gave one.
	Label       string `json:"label,omitempty"`
	Description string `json:"description,omitempty"`
	// Path is the file that defines it, and DocsPath the one that describes it, if that is another.
	Path     string `json:"path,omitempty"`
	DocsPath string `json:"docsPath,omitempty"`

	// Text is the statement or script as its author wrote it.
	Text string `json:"text,omitempty"`
	// SQL is Text with no template left in it. It may hold :name binds, and calls of functions
	// whose names start with query.MacroPrefix.
	SQL     string        `json:"sql,omitempty"`
	Dialect query.Dialect `json:"dialect,omitempty"`
	// Varies says that Text has branches, of which SQL shows one way through.
	Varies bool `json:"varies,omitempty"`
	// Unreadable says why a node that should have SQL has none.
	Unreadable string `json:"-"`
	// Tables gives the node that each table in SQL stands for. A key is the name's parts in
	// lowercase, without quotes, joined by dots. A name that is no key is tried again without its first part.
	Tables map[string]string `json:"-"`
	// Binds has the column behind each value that the node takes from another, by the value's name.
	Binds map[string]ColumnID `json:"-"`
	// Copies are the nodes whose rows arrive here as they are, in a node without SQL.
	Copies []string `json:"-"`
	// Parents are the nodes that it is declared to need. The graph adds those that SQL reads, and Copies.
	Parents []string `json:"-"`
	// Reads has the columns that a node without SQL takes from each parent, where that is known.
	Reads map[string][]string `json:"-"`

	// Columns are those that the author documented or declared.
	Columns []Column `json:"-"`
	// Complete says that Columns are all that it has, in order, as a seed's header is.
	Complete bool `json:"-"`
	// Output is how its rows are kept: view, table, incremental, "appended to warehouse.orders".
	Output string         `json:"output,omitempty"`
	Owners []string       `json:"owners,omitempty"`
	Tags   []string       `json:"tags,omitempty"`
	Meta   map[string]any `json:"-"`

	// A review compares these too, since they decide the rows as much as SQL does.

	// Spec is the part of a manifest that the node stands for: a *v1alpha1.Node, a definition or a spec.
	Spec any `json:"-"`
	// Template is the one that a pipeline's node pins.
	Template *v1alpha1.TemplateDefinition `json:"-"`
	// Macros has the text of each macro or library that Text calls, directly or not, by name.
	Macros map[string]string `json:"-"`
	// Settings are a dbt node's config, its tests under "tests", and a digest of a seed's rows under "rows".
	Settings map[string]any `json:"-"`
}

// Column is what an author says of a column.
type Column struct {
	Name        string         `json:"name"`
	Label       string         `json:"label,omitempty"`
	Description string         `json:"description,omitempty"`
	Type        string         `json:"type,omitempty"`
	Meta        map[string]any `json:"-"`
}
