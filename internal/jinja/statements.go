package jinja

import (
	"fmt"
	"slices"
	"strings"
)

// maxNesting bounds the stack that one template's statements and expressions need.
const maxNesting = 1000

// statement writes to its scope's output, and leaves in its flow how it ended.
type statement func(*scope)

// parser turns tokens straight into the functions that evaluate them.
type parser struct {
	text     string
	tokens   []token
	at       int
	nesting  int
	template *Template
}

func (p *parser) peek() token { return p.tokens[p.at] }

func (p *parser) next() token {
	taken := p.peek()
	p.at = min(p.at+1, len(p.tokens)-1)
	return taken
}

// sees reports whether a mark or a keyword comes next.
func (p *parser) sees(text string) bool {
	next := &p.tokens[p.at]
	return next.text == text && (next.kind == markToken || next.kind == nameToken)
}

func (p *parser) accept(text string) bool {
	seen := p.sees(text)
	if seen {
		p.at++
	}
	return seen
}

func (p *parser) fail(format string, args ...any) {
	panic(&Error{Line: p.peek().line, Message: fmt.Sprintf(format, args...)})
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.fail("expected %s, not %.30q", text, p.peek().text)
	}
}

func (p *parser) name() string {
	if p.peek().kind != nameToken {
		p.fail("expected a name, not %.30q", p.peek().text)
	}
	return p.next().text
}

func (p *parser) deepen() {
	if p.nesting++; p.nesting > maxNesting {
		p.fail("the template is nested more than %d deep", maxNesting)
	}
}

func (p *parser) restore(nesting int) { p.nesting = nesting }

// body reads statements up to one of the tags, and takes that tag's name.
func (p *parser) body(ends ...string) (_ statement, end string) {
	defer p.restore(p.nesting)
	p.deepen()
	var statements []statement
	for end == "" {
		first := p.next()
		if first.kind == endToken && len(ends) > 0 {
			p.fail("{%% %s %%} is missing", ends[len(ends)-1])
		}
		switch {
		case first.kind == endToken:
			return sequence(statements), ""
		case first.kind == textToken:
			statements = append(statements, func(s *scope) { s.write(first.text) })
		case first.text == "{{":
			statements = append(statements, p.print())
		case slices.Contains(ends, p.peek().text):
			end = p.name()
		default:
			tag := p.tag(p.name())
			statements = append(statements, func(s *scope) {
				s.line = first.line
				tag(s)
			})
		}
	}
	return sequence(statements), end
}

func sequence(statements []statement) statement {
	return func(s *scope) {
		s.Spend(len(statements))
		for _, next := range statements {
			if next(s); s.flow != onward {
				return
			}
		}
	}
}

// until ends the opening tag, and reads a body and the tag that closes it.
func (p *parser) until(end string) statement {
	p.expect("%}")
	body, _ := p.body(end)
	p.expect("%}")
	return body
}

func (p *parser) print() statement {
	value := p.counted(p.tuple)
	p.expect("}}")
	return func(s *scope) {
		if v := value(s); s.flow == onward {
			s.write(s.Text(v))
		}
	}
}

// counted reads the expression of a tag, which pays for its tokens each time that it is evaluated.
func (p *parser) counted(read func() expression) evaluator {
	pay, value := p.priced(read)
	return func(s *scope) Value {
		pay(s)
		return value.evaluate(s)
	}
}

// priced reads an expression, and gives what pays for one evaluation of it.
func (p *parser) priced(read func() expression) (pay statement, _ expression) {
	start, first := p.at, p.peek()
	value := read()
	work := p.at - start + (len(first.text)+first.left-p.peek().left)/bytesPerToken
	return func(s *scope) {
		s.line = first.line
		s.Spend(work)
	}, value
}

func (p *parser) tag(name string) statement {
	switch name {
	case "if":
		return p.conditional()
	case "for":
		return p.loop()
	case "set":
		return p.assignment()
	case "macro":
		return p.macro()
	case "call":
		return p.callBlock()
	case "with":
		return p.with()
	case "filter":
		var body statement
		filtered := p.counted(func() expression {
			return p.filters(p.filter(expression{evaluate: func(s *scope) Value { return s.capture(body, s) }}))
		})
		body = p.until("endfilter")
		return func(s *scope) { s.write(s.Text(filtered(s))) }
	case "do":
		value := p.counted(p.tuple)
		p.expect("%}")
		return func(s *scope) { value(s) }
	case "break", "continue":
		p.expect("%}")
		ends := map[string]flow{"break": broken, "continue": continued}[name]
		return func(s *scope) { s.flow = ends }
	case "snapshot", "docs", "test", "data_test", "materialization":
		return p.block(name)
	}
	p.fail("{%% %s %%} is not expected here", name)
	return nil
}

func (p *parser) conditional() statement {
	defer p.restore(p.nesting)
	p.deepen()
	condition := p.counted(p.tuple)
	p.accept(":")
	p.expect("%}")
	then, end := p.body("elif", "else", "endif")
	otherwise := sequence(nil)
	switch end {
	case "elif":
		otherwise = p.conditional()
	case "else":
		p.accept(":")
		otherwise = p.until("endif")
	default:
		p.expect("%}")
	}
	return func(s *scope) {
		if s.True(condition(s)) {
			then(s)
		} else {
			otherwise(s)
		}
	}
}

// target is the names that a value is assigned to. More than one unpack it.
type target []string

func (p *parser) target() (names target) {
	bracketed := p.accept("(")
	for more := true; more; more = p.accept(",") {
		names = append(names, p.name())
	}
	if bracketed {
		p.expect(")")
	}
	return names
}

func (t target) assign(s *scope, value Value) {
	if _, unknown := value.(Unknown); unknown || len(t) == 1 {
		for _, name := range t {
			s.set(name, value)
		}
		return
	}
	items := s.Items(value)
	if len(items) != len(t) {
		s.Fail("%d values cannot be assigned to %s", len(items), strings.Join(t, ", "))
	}
	for i, name := range t {
		s.set(name, items[i])
	}
}

func (p *parser) assignment() statement {
	names, member := p.target(), ""
	if p.accept(".") {
		member = p.name()
	}
	var value evaluator
	if p.accept("=") {
		value = p.counted(p.tuple)
		p.expect("%}")
	} else {
		var body statement
		value = p.counted(func() expression {
			return p.filters(expression{evaluate: func(s *scope) Value { return s.capture(body, s.inner()) }})
		})
		body = p.until("endset")
	}
	if member == "" {
		return func(s *scope) { names.assign(s, value(s)) }
	}
	return func(s *scope) {
		namespace, ok := s.get(names[0]).(*Dict)
		if !ok {
			s.Fail("%s is no namespace()", names[0])
		}
		s.change(namespace.frozen)
		namespace.Set(member, value(s))
	}
}

func (p *parser) with() statement {
	var statements []statement
	for more := !p.sees("%}"); more; more = p.accept(",") {
		name := p.name()
		p.expect("=")
		value := p.counted(p.expression)
		statements = append(statements, func(s *scope) { s.set(name, value(s.outer)) })
	}
	body := sequence(append(statements, p.until("endwith")))
	return func(s *scope) { body(s.inner()) }
}

// apart reads a part of the text that has mentions of its own.
func (p *parser) apart(read func() statement) *Template {
	outer, part := p.template, &Template{}
	p.template = part
	part.body = read()
	p.template = outer
	return part
}

func (p *parser) block(tag string) statement {
	name := p.name()
	for !p.sees("%}") && p.peek().kind != endToken {
		p.next()
	}
	part := p.apart(func() statement { return p.until("end" + tag) })
	p.template.Blocks = append(p.template.Blocks, Block{tag, name, part})
	return sequence(nil)
}
