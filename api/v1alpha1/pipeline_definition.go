package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// Scratch is the source that names a run's private DuckDB database.
const Scratch = "tempdb"

// PipelineDefinition is a graph of SQL statements.
type PipelineDefinition struct {
	// DisplayName is the name that people see.
	DisplayName string `json:"displayName,omitempty"`
	// Description says what the pipeline is for.
	Description string `json:"description,omitempty"`
	// Idempotent says that running it twice with the same values leaves what running it once would.
	// A Schedule or a Backfill then repeats a run that was lost.
	Idempotent bool `json:"idempotent,omitempty"`
	// Settings are the limits that a run works within.
	Settings Settings `json:"settings,omitzero"`
	// Parameters are the values that a run takes, by name.
	Parameters map[string]Parameter `json:"parameters,omitempty"`
	// Nodes are the statements, 1,000 at most. They run in the order that dependsOn gives.
	Nodes []Node `json:"nodes,omitempty"`
	// Checks must pass before a version is released, 20 at most.
	Checks []Check `json:"checks,omitempty"`
}

// Settings are the limits that a run works within.
type Settings struct {
	// Timeout bounds the whole run. The default is 10m.
	Timeout Duration `json:"timeout,omitempty"`
	// NodeTimeout bounds each node that sets no timeout of its own. It defaults to the run's.
	NodeTimeout Duration `json:"nodeTimeout,omitempty"`
	// StatementTimeout bounds each statement whose node sets none. It defaults to the datasource's,
	// and then to the node's timeout.
	StatementTimeout Duration `json:"statementTimeout,omitempty"`
	// MaxParallelNodes is how many nodes may run at once, from 1 to 64. The default is 4.
	MaxParallelNodes int32 `json:"maxParallelNodes,omitempty"`
	// Tempdb sizes the run's scratch database.
	Tempdb    Tempdb `json:"tempdb,omitzero"`
	Placement `json:",inline"`
}

// Executor says which pod runs a pipeline.
type Executor string

// The choices of pod.
const (
	ExecutorPool      Executor = "pool"
	ExecutorDedicated Executor = "dedicated"
)

// Placement says where a run takes place.
type Placement struct {
	// Executor is pool (the default), a warm pod shared with other runs, or dedicated, a pod of its own.
	Executor Executor `json:"executor,omitempty"`
	// Resources are what a dedicated pod requests.
	Resources Resources `json:"resources,omitzero"`
}

// Resources size a pod.
type Resources struct {
	// CPU is a Kubernetes quantity, such as "2" or 500m.
	CPU string `json:"cpu,omitempty"`
	// Memory is a Kubernetes quantity, such as 4Gi.
	Memory string `json:"memory,omitempty"`
}

// Tempdb describes a run's scratch database.
type Tempdb struct {
	// Config holds its limits.
	Config TempdbConfig `json:"config,omitzero"`
	// KeepAllColumns stages every column of a datasource's query, also those that no later node uses.
	KeepAllColumns bool `json:"keepAllColumns,omitempty"`
}

// TempdbConfig holds the limits of a scratch database.
type TempdbConfig struct {
	// MaxMemoryMb is the memory, in MiB, that it may use before it spills to disk. The default is 512.
	MaxMemoryMb int32 `json:"maxMemoryMb,omitempty"`
	// MaxSpillMb is the disk, in MiB, that it may spill to. The default is 8192.
	MaxSpillMb int32 `json:"maxSpillMb,omitempty"`
	// Threads is how many threads a statement may use. The default is the executor's cores, 4 at most.
	Threads int32 `json:"threads,omitempty"`
}

// Parameter declares a value that a run takes.
type Parameter struct {
	// Type is BOOLEAN, INTEGER, BIGINTEGER, DECIMAL, BIGDECIMAL, STRING, BINARY, DATE, TIME or TIMESTAMP.
	Type string `json:"type,omitempty"`
	// Description says what the value means.
	Description string `json:"description,omitempty"`
	// Required refuses a run that gives no value. Otherwise a missing value is the default, or NULL.
	Required bool `json:"required,omitempty"`
	// Default is the value of a run that gives none.
	Default *apiextensionsv1.JSON `json:"default,omitempty"`
	// Precision is how many digits a decimal may have in all. It goes with scale.
	Precision *int32 `json:"precision,omitempty"`
	// Scale is how many of those digits follow the point.
	Scale *int32 `json:"scale,omitempty"`
	// List makes the value a list of that type, which is bound as IN (:name).
	List bool `json:"list,omitempty"`
	// Constraints narrow what a run may give. They hold for each item of a list.
	Constraints Constraints `json:"constraints,omitzero"`
	// FromCaller fills the value from whoever the run is for. No request can give it, and a caller
	// who lacks it is refused.
	FromCaller *FromCaller `json:"fromCaller,omitempty"`
}

// FromCaller says where a parameter's value comes from. With both fields, it serves keys and people.
type FromCaller struct {
	// Attribute is the one of a key's attributes that holds the value.
	Attribute string `json:"attribute,omitempty"`
	// Claim is the one that holds it in the ID token of a person who has signed in with OIDC.
	Claim string `json:"claim,omitempty"`
}

func (f *FromCaller) String() string {
	attribute, claim := "the key's attribute "+f.Attribute, "the sign-in's claim "+f.Claim
	switch {
	case f.Claim == "":
		return attribute
	case f.Attribute == "":
		return claim
	default:
		return attribute + " or " + claim
	}
}

// Needed reports whether a run must have a value for the parameter.
func (p *Parameter) Needed() bool { return p.Required || p.FromCaller != nil }

// Constraints narrow the values of a parameter. One that breaks them is refused, never adjusted.
type Constraints struct {
	// Min is the least number, date or time.
	Min *apiextensionsv1.JSON `json:"min,omitempty"`
	// Max is the greatest.
	Max *apiextensionsv1.JSON `json:"max,omitempty"`
	// MinLength is the fewest characters of a string.
	MinLength int32 `json:"minLength,omitempty"`
	// MaxLength is the most.
	MaxLength int32 `json:"maxLength,omitempty"`
	// Pattern is a regular expression, in RE2's syntax, that the whole of a string matches.
	Pattern string `json:"pattern,omitempty"`
	// OneOf lists the only values that are allowed.
	OneOf []apiextensionsv1.JSON `json:"oneOf,omitempty"`
}

// NodeType is the kind of work that a node does.
type NodeType string

// The node types.
const (
	NodeDQL        NodeType = "DQL"
	NodeDML        NodeType = "DML"
	NodeDDL        NodeType = "DDL"
	NodePipeline   NodeType = "PIPELINE"
	NodeCalculator NodeType = "CALCULATOR"
	NodeScript     NodeType = "SCRIPT"
)

// Node is one statement, and where its rows go.
type Node struct {
	// ID names the node: lowercase letters, digits and underscores, 63 at most.
	ID string `json:"id,omitempty"`
	// Description says what the node is for.
	Description string `json:"description,omitempty"`
	// Type is DQL (a query), DML (INSERT, UPDATE, DELETE or MERGE), DDL (a change of structure),
	// PIPELINE (a run of another pipeline), CALCULATOR (a value worked out from others) or SCRIPT.
	Type NodeType `json:"type,omitempty"`
	// Source is the Datasource that runs the statement, or tempdb for the run's scratch database.
	Source string `json:"source,omitempty"`
	// Template pins the statement, in place of sql, or the script.
	Template *Pin `json:"template,omitempty"`
	// SQL is the statement itself, written as a Template's body is.
	SQL string `json:"sql,omitempty"`
	// Imports are the macro libraries that sql calls.
	Imports []Import `json:"imports,omitempty"`
	// Delivery makes a query on a lake read one delivery of a feed, as the table delivery. Each table
	// that the pipeline appends to then takes that delivery once, however often it is run.
	Delivery *Delivery `json:"delivery,omitempty"`
	// Pipeline pins what a PIPELINE node runs.
	Pipeline *Pin `json:"pipeline,omitempty"`
	// Parameters are that pipeline's values. Each is a literal, or "${key}" for one of this run's.
	Parameters map[string]apiextensionsv1.JSON `json:"parameters,omitempty"`
	// Kind names the calculator that a CALCULATOR node calls, such as period_start.
	Kind string `json:"kind,omitempty"`
	// Inputs are what a calculator or a script takes. Each is a literal, "$key" for one of this run's
	// values, or for a script's table the name of a scratch table.
	Inputs map[string]apiextensionsv1.JSON `json:"inputs,omitempty"`
	// ContextKey is the key under which later nodes bind the node's value.
	ContextKey string `json:"contextKey,omitempty"`
	// ContextKeys names a key for each output of a calculator that has several.
	ContextKeys map[string]string `json:"contextKeys,omitempty"`
	// Strict makes a SCRIPT node fail at the first row that it rejects.
	Strict bool `json:"strict,omitempty"`
	// Output says where the rows go. Without it a query's or a script's go to the caller, and a PIPELINE node's nowhere.
	Output *Output `json:"output,omitempty"`
	// DependsOn lists the nodes that must succeed before this one starts.
	DependsOn []string `json:"dependsOn,omitempty"`
	// When skips the node unless it holds. It is written as the condition of a template's if, such as
	// gt .changed 0. A node that needs a skipped one's table or keys is skipped too.
	When string `json:"when,omitempty"`
	// Retry runs the node again after a failure that is known to have changed nothing.
	Retry Retry `json:"retry,omitzero"`
	// Split reads a large query on PostgreSQL in several parts at once. The rows then come in no order.
	Split Split `json:"split,omitzero"`
	// Timeout bounds each attempt of the node, from connecting to its last row written.
	Timeout Duration `json:"timeout,omitempty"`
	// StatementTimeout bounds the node's statement, or each call of its script.
	StatementTimeout Duration `json:"statementTimeout,omitempty"`
}

// HasStatement reports whether the node runs SQL, as one of an unknown type is taken to.
func (n *Node) HasStatement() bool {
	return n.Type != NodePipeline && n.Type != NodeCalculator && n.Type != NodeScript
}

// Retry says how often a node is tried.
type Retry struct {
	// Attempts is how many times in all, from 1 to 10.
	Attempts int32 `json:"attempts,omitempty"`
	// Backoff is the first wait, which doubles each time. The default is 1s.
	Backoff Duration `json:"backoff,omitempty"`
}

// Split cuts a query into ranges of a key, which are read from one snapshot.
type Split struct {
	// Column is one of the query's that holds integers, and should have an index.
	Column string `json:"column,omitempty"`
	// Parts is how many ranges there are, from 2 to 16.
	Parts int32 `json:"parts,omitempty"`
}

// Target is where rows go.
type Target string

// The targets.
const (
	TargetScratch    Target = Scratch
	TargetDatasource Target = "datasource"
	TargetCaller     Target = "caller"
	TargetContext    Target = "context"
)

// Target is where the node's rows go, or "" for a node that has none.
func (n *Node) Target() Target {
	switch {
	case n.Output != nil && n.Type != NodeDML && n.Type != NodeDDL && n.Type != NodeCalculator:
		return n.Output.Target
	case n.Type == NodeDQL, n.Type == NodeScript && n.ContextKey == "":
		return TargetCaller
	default:
		return ""
	}
}

// WriteMode says what becomes of the rows that a table already has.
type WriteMode string

// The write modes.
const (
	WriteReplace WriteMode = "replace"
	WriteAppend  WriteMode = "append"
	WriteMerge   WriteMode = "merge"
)

// NewColumn says what becomes of a column that the rows have and their table lacks.
type NewColumn string

// The choices.
const (
	NewColumnFail   NewColumn = "fail"
	NewColumnIgnore NewColumn = "ignore"
	NewColumnAdd    NewColumn = "add"
)

// Output says where a node's rows go.
type Output struct {
	// Target is tempdb, datasource, caller (for one node at most) or context, which makes the columns
	// of a query's one row into values that later nodes bind.
	Target Target `json:"target,omitempty"`
	// Table is the scratch table to make, or the datasource's table to fill. The latter is read as
	// that database's SQL reads it, schema and quotes included.
	Table string `json:"table,omitempty"`
	// Rejects is the scratch table to make of the rows that a script rejects.
	Rejects string `json:"rejects,omitempty"`
	// Datasource is the Datasource to write to.
	Datasource string `json:"datasource,omitempty"`
	// Mode is append; replace, which first deletes the table's rows; or merge, which updates the rows
	// that have the same keys and inserts the others. Each is one transaction.
	Mode WriteMode `json:"mode,omitempty"`
	// Keys are the columns that identify a row, for a merge.
	Keys []string `json:"keys,omitempty"`
	// Where confines a replace to the rows that meet this condition, in the datasource's SQL and with
	// binds. Every row that is written must meet it too.
	Where string `json:"where,omitempty"`
	// Create makes the table if it does not exist.
	Create bool `json:"create,omitempty"`
	// OnNewColumn is fail (the default), ignore or add, for a column that the table lacks.
	OnNewColumn NewColumn `json:"onNewColumn,omitempty"`
}
