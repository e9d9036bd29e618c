package datatype

// Value is one typed value, such as a parameter or a bind. It survives JSON unchanged.
type Value struct {
	Type Type `json:"type"`
	// Null is true for a NULL, which still has its type.
	Null bool `json:"null,omitempty"`
	// Text is the value's public spelling, as Column.AppendText gives it. A DECIMAL or BIGDECIMAL
	// is finite and has no exponent; a DATE or TIMESTAMP is in the years 1 to 9999, or infinite.
	Text string `json:"text,omitempty"`
}
