package sqltext

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// The functions that the linker adds calls to. A template cannot call them itself.
const (
	bindFunction = "_bind"
	stepFunction = "_step"
)

// linker rewrites a macro's tree so that what it prints is bound, its loops and calls are counted,
// and its calls name their targets' ids.
type linker struct {
	from    *macro
	own     map[string]*macro
	imports map[string]*Template
}

func (l linker) list(list *parse.ListNode) error {
	if list == nil {
		return nil
	}
	var linked []parse.Node
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.ActionNode:
			if len(node.Pipe.Decl) == 0 {
				spelling := node.Pipe.String()
				quoted := &parse.StringNode{NodeType: parse.NodeString, Pos: node.Pos, Quoted: strconv.Quote(spelling), Text: spelling}
				node.Pipe.Cmds = append(node.Pipe.Cmds, l.command(bindFunction, node.Pos, quoted))
			}
		case *parse.TemplateNode:
			target, err := l.resolve(node)
			if err != nil {
				return err
			}
			linked = append(linked, l.step(node.Pos))
			if target == nil {
				continue
			}
			node.Name, l.from.calls[target.id] = target.id, target
		}
		if branch := branchOf(node); branch != nil {
			if err := cmp.Or(l.list(branch.List), l.list(branch.ElseList)); err != nil {
				return err
			}
			if branch.NodeType == parse.NodeRange {
				branch.List.Nodes = slices.Insert(branch.List.Nodes, 0, l.step(branch.Pos))
			}
		}
		linked = append(linked, node)
	}
	list.Nodes = linked
	return nil
}

func (l linker) resolve(call *parse.TemplateNode) (*macro, error) {
	if target, defined := l.own[call.Name]; defined {
		return target, nil
	}
	alias, name, _ := strings.Cut(call.Name, ".")
	library, imported := l.imports[alias]
	switch {
	case !imported:
		return nil, fmt.Errorf("line %d: no macro is named %q (an imported one is \"alias.name\")%s",
			call.Line, call.Name, fault.Suggest(call.Name, maps.Keys(l.own)))
	case library == nil:
		return nil, nil
	case library.macros[name] == nil:
		return nil, fmt.Errorf("line %d: %s has no macro %q%s", call.Line, library.name, name, fault.Suggest(name, maps.Keys(library.macros)))
	default:
		return library.macros[name], nil
	}
}

func (l linker) command(function string, at parse.Pos, args ...parse.Node) *parse.CommandNode {
	name := parse.NewIdentifier(function).SetTree(l.from.tree).SetPos(at)
	return &parse.CommandNode{NodeType: parse.NodeCommand, Pos: at, Args: append([]parse.Node{name}, args...)}
}

func (l linker) step(at parse.Pos) parse.Node {
	return &parse.ActionNode{NodeType: parse.NodeAction, Pos: at, Pipe: &parse.PipeNode{
		NodeType: parse.NodePipe, Pos: at, Cmds: []*parse.CommandNode{l.command(stepFunction, at)},
	}}
}

func branchOf(node parse.Node) *parse.BranchNode {
	switch node := node.(type) {
	case *parse.IfNode:
		return &node.BranchNode
	case *parse.RangeNode:
		return &node.BranchNode
	case *parse.WithNode:
		return &node.BranchNode
	default:
		return nil
	}
}

// refuseRecursion finds a macro that calls itself, directly or through others.
func refuseRecursion(macros []*macro) error {
	finished := map[*macro]bool{}
	var visit func(*macro) error
	visit = func(m *macro) error {
		if done, seen := finished[m]; done {
			return nil
		} else if seen {
			return fmt.Errorf("macro %q calls itself, directly or through others", m.tree.Name)
		}
		finished[m] = false
		for _, id := range slices.Sorted(maps.Keys(m.calls)) {
			if err := visit(m.calls[id]); err != nil {
				return err
			}
		}
		finished[m] = true
		return nil
	}
	for _, m := range macros {
		if err := visit(m); err != nil {
			return err
		}
	}
	return nil
}
