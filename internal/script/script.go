// Package script runs JSONata and JavaScript against a typed contract.
//
// The interpreter has no cap on memory, and cannot be interrupted inside a regular expression. So
// each run of a script is a process: this same binary, which the package's init takes over. The
// parent writes a job and the input tables to it, and reads messages back.
package script

import (
	"maps"
	"slices"
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
)

// Object is the type of a value that is any JSON, which is its Text. Only scripts give and take it.
const Object datatype.Type = "OBJECT"

// The limits of a script.
const (
	// MemoryMb is the most that its process may take. The collector aims at heapMb.
	MemoryMb = 320
	heapMb   = 256
	// maxHeldRows is the most rows that go in, or come out, where all are held at once.
	maxHeldRows   = 100_000
	maxValueBytes = 1 << 20
	// A call may take shortCall for one row or a test, and longCall for whole inputs.
	shortCall = 10 * time.Second
	longCall  = time.Minute
)

// Job is one run of a script whose template has passed validation.
type Job struct {
	Template *v1alpha1.TemplateDefinition `json:"template"`
	// Values has each input of the contract that is not a table.
	Values map[string]datatype.Value `json:"values"`
	// Read has the rows of an input that is a table consumed.
	Read func(input string, consume func(datatype.Rows) error) error `json:"-"`
	// Now is what the script's clock shows, from its start to its end.
	Now time.Time `json:"now"`
	// Strict makes the first rejected row a failure.
	Strict bool `json:"strict"`
	// CallTimeout bounds each call of the script, unless it is 0.
	CallTimeout time.Duration `json:"callTimeout"`
}

// message is one thing that a script has given: a batch, as datatype.AppendBatch writes it, or its value.
type message struct {
	Rows, Rejects []byte
	Value         datatype.Value
}

// rejectColumns are those of a table of rejects. The data is JSON.
var rejectColumns = []v1alpha1.ScriptColumn{
	{Name: "reason", ValueType: v1alpha1.ValueType{Type: string(datatype.String), Required: true}},
	{Name: "data", ValueType: v1alpha1.ValueType{Type: string(datatype.String)}},
}

// Tables names the inputs that are tables, in the order in which they are sent.
func Tables(contract *v1alpha1.Contract) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(contract.Inputs)), func(name string) bool { return !contract.Inputs[name].IsTable() })
}

// Fits reports whether values of one type may be given where a contract has another. Whether a
// number fits is a matter of its digits.
func Fits(given, declared datatype.Type) bool {
	return given == declared || given == datatype.Null || given.IsNumber() && declared.IsNumber()
}
