package sqltext

import (
	"maps"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

// Survey is what a template may use, whichever of its branches are taken.
type Survey struct {
	// Parameters are the names that it binds or reads, sorted.
	Parameters []string
	Tables     Tables
	// Columns are the names that its outermost SELECT gives, as they are written.
	Columns []string
	// Literals are the strings in its actions, among which are the values that its branches test for.
	Literals []string
	// Branches says that it has an if, a range or a with, so that its SQL may differ from run to run.
	Branches bool
}

// Survey reads every branch of the template, and of the macros that it calls. It does so once,
// and its callers share the lists.
func (t *Template) Survey(dialect v1alpha1.Dialect) Survey {
	survey, done := t.surveys.Load(dialect)
	if !done {
		survey, _ = t.surveys.LoadOrStore(dialect, t.survey(dialect))
	}
	return survey.(Survey)
}

func (t *Template) survey(dialect v1alpha1.Dialect) Survey {
	s := surveyor{names: map[string]bool{}, visited: map[visit]bool{}}
	s.macro(t.main, shape{root: true})
	// An open string is reported when the template is rendered. What precedes it still counts.
	tokens, _ := Scan(dialect, s.text.String())
	for _, token := range tokens {
		if token.Kind == Bind {
			s.names[token.Text[1:]] = true
		}
	}
	// Both arms of FROM {{if}}a{{else}}b{{end}} are tables, and those of {{if}}a{{else}}b{{end}} AS c one column.
	var joined []Token
	listed := significant(tokens)
	for i, word := range listed {
		if word.Kind == slot {
			listed[i] = Token{Kind: Symbol, Text: ","}
		} else {
			joined = append(joined, word)
		}
	}
	return Survey{Parameters: slices.Sorted(maps.Keys(s.names)), Tables: tablesOf(listed), Columns: columnsOf(joined), Literals: s.literals, Branches: s.branches}
}

// betweenArms stands where an else did. It is an empty slot, which no SQL can hold.
const betweenArms = "\n" + string(slotMark) + string(slotMark) + " "

// shape is what is known of an operand before rendering: whether it is the parameters themselves,
// or a dict that holds them under some keys.
type shape struct {
	root bool
	// rootKeys is a list of those keys, each followed by a space.
	rootKeys string
}

// scope holds the shapes of the variables, and of dot under ".".
type scope map[string]shape

type visit struct {
	macro *macro
	dot   shape
}

type surveyor struct {
	// text is the SQL of all branches, end to end.
	text     strings.Builder
	names    map[string]bool
	visited  map[visit]bool
	literals []string
	branches bool
}

func (s *surveyor) macro(m *macro, dot shape) {
	if key := (visit{m, dot}); !s.visited[key] && s.text.Len() < MaxRenderedBytes {
		s.visited[key] = true
		s.list(m, m.tree.Root, scope{".": dot, "$": dot})
	}
}

func (s *surveyor) list(m *macro, list *parse.ListNode, variables scope) {
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.TextNode:
			s.text.Write(node.Text)
			continue
		case *parse.ActionNode:
			s.pipe(node.Pipe, variables)
			if len(node.Pipe.Decl) == 0 && node.Pipe.Cmds[0].String() != stepFunction {
				s.text.WriteString(" 0")
			}
		case *parse.TemplateNode:
			s.macro(m.calls[node.Name], s.pipe(node.Pipe, variables))
		default:
			if branch := branchOf(node); branch != nil {
				s.branch(m, branch, variables)
			}
		}
		s.text.WriteByte(' ')
	}
}

func (s *surveyor) branch(m *macro, branch *parse.BranchNode, outer scope) {
	inner := maps.Clone(outer)
	s.branches = true
	switch operand := s.pipe(branch.Pipe, inner); branch.NodeType {
	case parse.NodeWith:
		inner["."] = operand
	case parse.NodeRange:
		inner["."] = shape{}
	default:
	}
	s.text.WriteByte(' ')
	s.list(m, branch.List, inner)
	if branch.ElseList != nil {
		s.text.WriteString(betweenArms)
		inner["."] = outer["."]
		s.list(m, branch.ElseList, inner)
	}
}

func (s *surveyor) pipe(pipe *parse.PipeNode, variables scope) shape {
	if pipe == nil {
		return shape{}
	}
	var result shape
	for _, command := range pipe.Cmds {
		result = s.command(command.Args, variables)
	}
	for _, variable := range pipe.Decl {
		variables[variable.Ident[0]] = result
	}
	return result
}

func (s *surveyor) command(words []parse.Node, variables scope) shape {
	function, isCall := words[0].(*parse.IdentifierNode)
	if isCall && function.Ident == bindFunction {
		return shape{}
	}
	shapes := make([]shape, len(words))
	for i, word := range words {
		shapes[i] = s.operand(word, variables)
	}
	if !isCall {
		return shapes[0]
	}
	var result shape
	for i, word := range words {
		key, isText := word.(*parse.StringNode)
		switch {
		case !isText:
		case function.Ident == "index" && i == 2:
			result = s.fields(shapes[1], []string{key.Text})
		case function.Ident == "dict" && i%2 == 1 && i+1 < len(words) && shapes[i+1].root:
			result.rootKeys += key.Text + " "
		}
	}
	return result
}

func (s *surveyor) operand(node parse.Node, variables scope) shape {
	switch node := node.(type) {
	case *parse.DotNode:
		return variables["."]
	case *parse.FieldNode:
		return s.fields(variables["."], node.Ident)
	case *parse.VariableNode:
		return s.fields(variables[node.Ident[0]], node.Ident[1:])
	case *parse.ChainNode:
		return s.fields(s.operand(node.Node, variables), node.Field)
	case *parse.PipeNode:
		return s.pipe(node, variables)
	case *parse.StringNode:
		s.literals = append(s.literals, node.Text)
	}
	return shape{}
}

// fields follows a chain such as .a.b, and notes the name that it reads from the parameters.
func (s *surveyor) fields(from shape, names []string) shape {
	for _, name := range names {
		if from.root {
			s.names[name] = true
		}
		from = shape{root: slices.Contains(strings.Fields(from.rootKeys), name)}
	}
	return from
}
