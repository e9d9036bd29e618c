package v1alpha1

// TemplateDefinition is one SQL statement, or a library of macros for other templates.
type TemplateDefinition struct {
	// DisplayName is the name that people see.
	DisplayName string `json:"displayName,omitempty"`
	// Description says what the statement is for.
	Description string `json:"description,omitempty"`
	// Dialect, when set, confines the template to sources of that dialect: postgres, mysql, or
	// duckdb for tempdb.
	Dialect Dialect `json:"dialect,omitempty"`
	// Library marks a template that holds only macros ({{ define "name" }}), for others to import.
	Library bool `json:"library,omitempty"`
	// Imports are the macro libraries that the body calls, as {{ template "alias.name" . }}.
	Imports []Import `json:"imports,omitempty"`
	// Body is the SQL. A value is written :name and reaches the database as a bind. Structure is
	// written with Go's text/template.
	Body string `json:"body,omitempty"`
}

// Import pins a macro library and gives it a short name.
type Import struct {
	Pin `json:",inline"`
	// Alias comes before the names of the library's macros. It defaults to the id's last segment.
	Alias string `json:"alias,omitempty"`
}
