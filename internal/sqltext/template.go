package sqltext

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"text/template/parse"
)

// MaxBodyBytes is how long a template's body may be.
const MaxBodyBytes = 256 << 10

// Template is a parsed body, linked to the macros that it calls. It is safe for concurrent use.
type Template struct {
	name string
	main *macro
	// macros are those that the body itself defines.
	macros map[string]*macro
	// surveys holds a Survey for each dialect that was asked for.
	surveys sync.Map
	// latest is the text that was last rendered. Other values mostly give the same.
	latest atomic.Pointer[scanned]
}

// macro is a template's body, or one of its {{ define }} blocks.
type macro struct {
	// id is unique among all that a template links. Calls are rewritten to it.
	id    string
	tree  *parse.Tree
	calls map[string]*macro
}

// Parse reads a body. name is empty for a statement, and identifies a library in messages. imports
// holds the libraries by alias; a nil one is not at hand, and calls into it give nothing.
func Parse(name, body string, imports map[string]*Template) (*Template, error) {
	switch {
	case len(body) > MaxBodyBytes:
		return nil, fmt.Errorf("the body has %d bytes; the most is %d", len(body), MaxBodyBytes)
	case strings.IndexByte(body, slotMark) >= 0:
		return nil, errors.New("the body holds a NUL character")
	}
	const mainName = ""
	trees, err := parse.Parse(mainName, keepArrays(keepCommentEnds(strings.TrimPrefix(body, "\uFEFF"))), "", "", functionNames)
	if err != nil {
		return nil, plainly(err)
	}
	t := &Template{name: name, macros: map[string]*macro{}}
	var all []*macro
	for _, own := range slices.Sorted(maps.Keys(trees)) {
		trees[own].ParseName = name
		t.macros[own] = &macro{id: name + " " + own, tree: trees[own], calls: map[string]*macro{}}
		all = append(all, t.macros[own])
	}
	t.main = t.macros[mainName]
	delete(t.macros, mainName)
	for _, m := range all {
		if err := (linker{from: m, own: t.macros, imports: imports}).list(m.tree.Root); err != nil {
			return nil, err
		}
	}
	if err := refuseRecursion(all); err != nil {
		return nil, err
	}
	return t, nil
}

var (
	// nestedArray matches a literal such as '{{1,2},{3,4}}', and also an action between two quotes.
	nestedArray = regexp.MustCompile(`'\{\{[^'\n]*\}\}'`)
	actionStart = regexp.MustCompile(`^'\{\{(?:[\s.$(/]|-\s|(?:if|else|end|range|with|define|template|block|break|continue|ident)[\s}])`)
)

// keepArrays makes text of the braces of PostgreSQL's nested arrays, by putting an empty comment
// after each.
func keepArrays(body string) string {
	return nestedArray.ReplaceAllStringFunc(body, func(literal string) string {
		if actionStart.MatchString(literal) {
			return literal
		}
		return strings.ReplaceAll(literal, "{", "{ {{- /**/}}")
	})
}

// These match a trim marker that would take away the line break after a comment.
var (
	trimBelowComment = regexp.MustCompile(`((?:--|#).*\n\s*\{\{)-\s`)
	trimInComment    = regexp.MustCompile(`((?:--|#).*)\s-(\}\}[ \t\r]*\n)`)
)

// keepCommentEnds drops those markers. The comment would otherwise take in the next line, which may be a WHERE.
func keepCommentEnds(body string) string {
	if !strings.Contains(body, "{{-") && !strings.Contains(body, "-}}") {
		return body
	}
	return trimInComment.ReplaceAllString(trimBelowComment.ReplaceAllString(body, "$1"), "$1$2")
}

// HasMacros reports whether the body defines any macro.
func (t *Template) HasMacros() bool { return len(t.macros) > 0 }

// HasStatement reports whether the body has anything but comments outside its macros.
func (t *Template) HasStatement() bool {
	return slices.ContainsFunc(t.main.tree.Root.Nodes, func(node parse.Node) bool {
		text, isText := node.(*parse.TextNode)
		if !isText {
			return true
		}
		tokens, err := Scan("", string(text.Text))
		return err != nil || len(significant(tokens)) > 0
	})
}

var templateError = regexp.MustCompile(`(?s)^template: ([^:]*):(\d+)(?::\d+)?: (?:executing ".*?" at <.*?>: )?(?:error calling (?:_\w+: )?)?(.*)$`)

// plainly rewrites text/template's errors in the words of this package's own.
func plainly(err error) error {
	parts := templateError.FindStringSubmatch(err.Error())
	switch {
	case parts == nil:
		return err
	case parts[1] == "":
		return fmt.Errorf("line %s: %s", parts[2], parts[3])
	default:
		return fmt.Errorf("%s, line %s: %s", parts[1], parts[2], parts[3])
	}
}
