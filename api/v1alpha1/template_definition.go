package v1alpha1

// TemplateDefinition is one SQL statement, a library of macros for other templates, or a script.
type TemplateDefinition struct {
	// DisplayName is the name that people see.
	DisplayName string `json:"displayName,omitempty"`
	// Description says what the statement is for.
	Description string `json:"description,omitempty"`
	// Type is sql (the default), or for a script jsonata or javascript.
	Type Language `json:"type,omitempty"`
	// Dialect, when set, confines the template to sources of that dialect: postgres, mysql, sqlite,
	// trino, or duckdb, which tempdb and lakes have too.
	Dialect Dialect `json:"dialect,omitempty"`
	// Library marks a template that holds only macros ({{ define "name" }}), for others to import.
	Library bool `json:"library,omitempty"`
	// Imports are the macro libraries that the body calls, as {{ template "alias.name" . }}.
	Imports []Import `json:"imports,omitempty"`
	// Body is the SQL. A value is written :name and reaches the database as a bind. Structure is
	// written with Go's text/template. A script's is one JSONata expression, or the body of the
	// JavaScript function main(input).
	Body string `json:"body,omitempty"`
	// Contract is what a script takes and gives.
	Contract Contract `json:"contract,omitzero"`
	// Invariants hold after every call of a script, 20 at most.
	Invariants []Invariant `json:"invariants,omitempty"`
	// Tests must pass before a script is released, 50 at most. In one of them no table has rows.
	Tests []ScriptTest `json:"tests,omitempty"`
}

// Import pins a macro library and gives it a short name.
type Import struct {
	Pin `json:",inline"`
	// Alias comes before the names of the library's macros. It defaults to the id's last segment.
	Alias string `json:"alias,omitempty"`
}
