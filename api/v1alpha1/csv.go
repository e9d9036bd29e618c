package v1alpha1

// DateOrder says what comes first in a date that ends with its year.
type DateOrder string

// The orders.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
)

// CSVOptions settle what a CSV file leaves in doubt. Most files need none.
type CSVOptions struct {
	// Delimiter is the one character between fields. A comma, a semicolon, a tab or a | is found without it.
	Delimiter string `json:"delimiter,omitempty"`
	// HeaderLine is the line that names the columns, counted from 1. Titles above it are passed over without it.
	HeaderLine int32 `json:"headerLine,omitempty"`
	// Decimal is "." or ",": the mark before a number's fraction.
	Decimal string `json:"decimal,omitempty"`
	// DateOrder is dmy or mdy, for dates such as 01/02/2026.
	DateOrder DateOrder `json:"dateOrder,omitempty"`
	// Nulls are texts that stand for no value, such as n/a. An empty field always does.
	Nulls []string `json:"nulls,omitempty"`
	// Encoding is that of a file with no byte order mark, such as windows-1252. The default is utf-8.
	Encoding string `json:"encoding,omitempty"`
}
