package sqltext

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
)

// The bounds of one rendering.
const (
	MaxRenderedBytes = 4 << 20
	maxSteps         = 100_000
	maxRenderTime    = 5 * time.Second
)

// ActionError is the failure of one of a template's actions, which other values might not meet.
// Render's other failures are faults of the SQL that came out.
type ActionError struct{ error }

func (e ActionError) Unwrap() error { return e.error }

// UnknownName is the failure of a rendering that has come to a name for which it has no value.
type UnknownName struct {
	error
	Name string
}

// Unknown is the failure of anything else that needs a name which has no value.
func Unknown(name string) error { return UnknownName{fmt.Errorf("%s has no value", name), name} }

// text/template tells of a missing key in words alone.
var missingKey = regexp.MustCompile(`: map has no entry for key "(\w+)"$`)

func actionError(err error) error {
	if parts := missingKey.FindStringSubmatch(err.Error()); parts != nil {
		return ActionError{UnknownName{plainly(err), parts[1]}}
	}
	return ActionError{plainly(err)}
}

// ErrTooMuchWork is the failure of a rendering that has met one of its bounds.
var ErrTooMuchWork = errors.New("the template does too much")

// Render makes the statement that the template gives for these values.
func (t *Template) Render(dialect v1alpha1.Dialect, values map[string]datatype.Value) (Statement, error) {
	text, slots, err := t.execute(values)
	if err != nil {
		return Statement{}, err
	}
	s := t.latest.Load()
	if s == nil || s.dialect != dialect || s.text != text {
		if s, err = scanStatement(dialect, text); err != nil {
			return Statement{}, err
		}
		t.latest.Store(s)
	}
	return s.assemble(slots, values)
}

// Plain gives the template's text if it has no actions.
func (t *Template) Plain() (text string, plain bool) {
	if nodes := t.main.tree.Root.Nodes; len(nodes) == 1 && nodes[0].Type() == parse.NodeText {
		return string(nodes[0].(*parse.TextNode).Text), true
	}
	return "", false
}

// execute gives the template's text, in which each action that printed has left a slot.
func (t *Template) execute(values map[string]datatype.Value) (string, []printed, error) {
	if text, plain := t.Plain(); plain {
		return text, nil, nil
	}
	r := &rendering{deadline: time.Now().Add(maxRenderTime)}
	set := template.New("").Option("missingkey=error").Funcs(r.functions())
	if err := addReachable(set, t.main); err != nil {
		return "", nil, err
	}
	root := make(map[string]any, len(values))
	for name, value := range values {
		root[name] = toOperand(value)
	}
	if err := set.ExecuteTemplate(r, t.main.id, root); r.exceeded != nil {
		return "", nil, r.exceeded
	} else if err != nil {
		return "", nil, actionError(err)
	}
	return r.text.String(), r.slots, nil
}

func addReachable(set *template.Template, m *macro) error {
	if set.Lookup(m.id) != nil {
		return nil
	}
	if _, err := set.AddParseTree(m.id, m.tree); err != nil {
		return err
	}
	for _, called := range m.calls {
		if err := addReachable(set, called); err != nil {
			return err
		}
	}
	return nil
}

// rendering is the state of one call of Render.
type rendering struct {
	text     strings.Builder
	slots    []printed
	steps    int
	spent    int
	deadline time.Time
	// exceeded is set once a bound is met.
	exceeded error
}

// Write takes the template's output.
func (r *rendering) Write(text []byte) (int, error) {
	if err := r.spend(len(text)); err != nil {
		return 0, err
	}
	return r.text.Write(text)
}

// spend counts bytes that the template has made, whether it prints them or not.
func (r *rendering) spend(bytes int) error {
	if r.spent += bytes; r.spent > MaxRenderedBytes {
		r.exceeded = fmt.Errorf("%w: it makes more than %d MiB of text", ErrTooMuchWork, MaxRenderedBytes>>20)
	}
	return r.exceeded
}

// step is called for each turn of a loop and each call of a macro.
func (r *rendering) step() (string, error) {
	if r.steps++; r.steps > maxSteps {
		r.exceeded = fmt.Errorf("%w: it takes more than %d turns of loops and calls of macros", ErrTooMuchWork, maxSteps)
	} else if time.Now().After(r.deadline) {
		r.exceeded = fmt.Errorf("%w: it takes longer than %s", ErrTooMuchWork, maxRenderTime)
	}
	return "", r.exceeded
}

// bind ends the pipeline of every action that prints.
func (r *rendering) bind(spelling string, operand any) (string, error) {
	var slot printed
	if name, isName := operand.(identifier); isName {
		slot.name = name
	} else {
		value, err := toValue(operand)
		if err != nil {
			return "", err
		}
		slot.use = use{spelling, value}
	}
	r.slots = append(r.slots, slot)
	mark := string(slotMark)
	return mark + strconv.Itoa(len(r.slots)-1) + mark, r.spend(len(slot.value.Text) + len(strings.Join(slot.name, ".")))
}

// identifier is the parts of a name, such as a schema and a table.
type identifier []string

func ident(operands ...any) (identifier, error) {
	var name identifier
	for _, operand := range operands {
		part, isText := operand.(string)
		if !isText || part == "" || strings.IndexByte(part, slotMark) >= 0 {
			return nil, errors.New("a name must be a string that is not empty or NULL, and holds no NUL")
		}
		name = append(name, part)
	}
	if name == nil {
		return nil, errors.New("it takes a name")
	}
	return name, nil
}
