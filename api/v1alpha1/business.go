package v1alpha1

// Term gives a table or a column the name that the business knows it by.
type Term struct {
	// Name is the name in SQL, in any letter case. A column may be narrowed to one table, as table.column.
	Name string `json:"name,omitempty"`
	// Label is what stories and reviews call it.
	Label string `json:"label,omitempty"`
	// Definition says what it means.
	Definition string `json:"definition,omitempty"`
	// Aliases are other names in SQL for the same thing.
	Aliases []string `json:"aliases,omitempty"`
}

// BusinessRule is something that the business relies on. A review names its owner when a change touches it.
type BusinessRule struct {
	// ID names the rule.
	ID string `json:"id,omitempty"`
	// Name states the rule in a few words.
	Name string `json:"name,omitempty"`
	// Description states it in full.
	Description string `json:"description,omitempty"`
	// Owner is the person or the team that answers for it.
	Owner string `json:"owner,omitempty"`
	// Tags group rules.
	Tags []string `json:"tags,omitempty"`
	// AppliesTo says where the rule is carried out.
	AppliesTo []RuleScope `json:"appliesTo,omitempty"`
}

// RuleScope is a place where a business rule is carried out.
type RuleScope struct {
	// Model is the id of a pipeline or of another document, one node as id:node, or the name of a dbt model.
	Model string `json:"model,omitempty"`
	// Columns narrow the rule to these. Without any it covers the whole model.
	Columns []string `json:"columns,omitempty"`
}
