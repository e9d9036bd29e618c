package jinja

import (
	"slices"
	"strconv"
	"strings"
)

type evaluator = func(*scope) Value

type expression struct {
	evaluate evaluator
	// name is set if the expression is only names with dots between them.
	name string
	// literal expressions need no scope.
	literal bool
	// with is set for a call, and makes it on behalf of {% call %}.
	with func(s *scope, caller *Macro) Value
}

func constant(value Value) expression {
	return expression{evaluate: func(*scope) Value { return value }, literal: true}
}

// list reads items with commas between them, and the mark that closes them.
func (p *parser) list(closer string, item func()) {
	for !p.accept(closer) {
		if item(); !p.sees(closer) {
			p.expect(",")
		}
	}
}

func listOf(items []expression) expression {
	return expression{evaluate: func(s *scope) Value {
		values := make([]Value, len(items))
		for i, item := range items {
			values[i] = item.evaluate(s)
		}
		return NewList(values...)
	}}
}

// tuple reads an expression, or several with commas between them.
func (p *parser) tuple() expression {
	items := []expression{p.expression()}
	if !p.sees(",") {
		return items[0]
	}
	for p.accept(",") && !p.sees(")") && !p.sees("%}") && !p.sees("}}") {
		items = append(items, p.expression())
	}
	list := listOf(items).evaluate
	return expression{evaluate: func(s *scope) Value {
		tuple := list(s).(*List)
		tuple.tuple = true
		return tuple
	}}
}

func (p *parser) expression() expression {
	defer p.restore(p.nesting)
	p.deepen()
	value := p.or()
	for p.accept("if") {
		p.deepen()
		then, condition, otherwise := value, p.or(), constant(Undefined{})
		if p.accept("else") {
			otherwise = p.expression()
		}
		value = expression{evaluate: func(s *scope) Value {
			if s.True(condition.evaluate(s)) {
				return then.evaluate(s)
			}
			return otherwise.evaluate(s)
		}}
	}
	return value
}

func (p *parser) or() expression  { return p.logical("or", true, p.and) }
func (p *parser) and() expression { return p.logical("and", false, p.not) }

// logical reads operands of which the first whose truth is decisive is the result. One that is not
// known leaves the decision to the next.
func (p *parser) logical(word string, decisive bool, operand func() expression) expression {
	value := operand()
	for p.accept(word) {
		p.deepen()
		left, right := value.evaluate, operand().evaluate
		value = expression{evaluate: func(s *scope) Value {
			first := left(s)
			if !isUnknown(first) && s.True(first) == decisive {
				return first
			}
			second := right(s)
			if isUnknown(first) && (isUnknown(second) || s.True(second) != decisive) {
				return first
			}
			return second
		}}
	}
	return value
}

func (p *parser) not() expression {
	if !p.accept("not") {
		return p.comparison()
	}
	p.deepen()
	return negated(p.not())
}

func negated(operand expression) expression {
	return expression{evaluate: func(s *scope) Value {
		value := operand.evaluate(s)
		if isUnknown(value) {
			return value
		}
		return !s.True(value)
	}}
}

// comparison reads a chain, in which a < b < c says that a < b and b < c.
func (p *parser) comparison() expression {
	first := p.arithmetic(0)
	var operators []string
	var operands []expression
	for slices.ContainsFunc([]string{"==", "!=", "<", "<=", ">", ">=", "in", "not"}, p.sees) {
		operator := p.next().text
		if operator == "not" {
			p.expect("in")
		}
		operators, operands = append(operators, operator), append(operands, p.arithmetic(0))
	}
	if operators == nil {
		return first
	}
	return expression{evaluate: func(s *scope) Value {
		left := first.evaluate(s)
		for i, operator := range operators {
			right := operands[i].evaluate(s)
			if holds := s.compare(operator, left, right); holds != true {
				return holds
			}
			left = right
		}
		return true
	}}
}

var precedence = [][]string{{"+", "-"}, {"~"}, {"*", "/", "//", "%"}, {"**"}}

func (p *parser) arithmetic(level int) expression {
	if level == len(precedence) {
		return p.filters(p.signed())
	}
	value := p.arithmetic(level + 1)
	for slices.ContainsFunc(precedence[level], p.sees) {
		p.deepen()
		operator, left, right := p.next().text, value.evaluate, p.arithmetic(level+1).evaluate
		value = expression{evaluate: func(s *scope) Value { return s.calculate(operator, left(s), right(s)) }}
	}
	return value
}

func (p *parser) signed() expression {
	if !p.sees("-") && !p.sees("+") {
		return p.postfix(p.primary())
	}
	p.deepen()
	sign, operand := p.next().text, p.signed().evaluate
	return expression{evaluate: func(s *scope) Value { return s.calculate(sign, 0, operand(s)) }}
}

var keywords = map[string]Value{"true": true, "True": true, "false": false, "False": false, "none": nil, "None": nil}

func (p *parser) primary() expression {
	switch first := p.next(); {
	case first.kind == nameToken:
		if value, is := keywords[first.text]; is {
			return constant(value)
		}
		return expression{evaluate: func(s *scope) Value { return s.get(first.text) }, name: first.text}
	case first.kind == stringToken:
		parts := []string{first.text}
		for p.peek().kind == stringToken {
			parts = append(parts, p.next().text)
		}
		return constant(strings.Join(parts, ""))
	case first.kind == numberToken:
		digits := strings.ReplaceAll(first.text, "_", "")
		if whole, err := strconv.Atoi(digits); err == nil {
			return constant(whole)
		}
		if !strings.ContainsAny(digits, ".eE") {
			return constant(Unknown{Origin: digits, Text: digits})
		}
		number, _ := strconv.ParseFloat(digits, 64) // One that is too large is infinite, as in Python.
		return constant(number)
	case first.text == "(":
		if p.accept(")") {
			return listOf(nil)
		}
		inner := p.tuple()
		p.expect(")")
		return inner
	case first.text == "[":
		var items []expression
		p.list("]", func() { items = append(items, p.expression()) })
		return listOf(items)
	case first.text == "{":
		return p.dictionary()
	default:
		p.fail("expected a value, not %.30q", first.text)
		return expression{}
	}
}

func (p *parser) dictionary() expression {
	var keys, values []expression
	p.list("}", func() {
		keys = append(keys, p.expression())
		p.expect(":")
		values = append(values, p.expression())
	})
	return expression{evaluate: func(s *scope) Value {
		dict := &Dict{}
		for i, key := range keys {
			dict.Set(s.key(key.evaluate(s)), values[i].evaluate(s))
		}
		return dict
	}}
}

func (p *parser) postfix(value expression) expression {
	for ; ; p.deepen() {
		switch of := value.evaluate; {
		case p.accept("("):
			value = p.call(value)
		case p.accept("["):
			value = p.subscript(of)
		case !p.accept("."):
			return value
		case p.peek().kind == numberToken:
			index := p.primary().evaluate
			value = expression{evaluate: func(s *scope) Value { return s.item(of(s), index(s)) }}
		default:
			name, path := p.name(), ""
			if value.name != "" {
				path = value.name + "." + name
			}
			value = expression{evaluate: func(s *scope) Value { return attribute(of(s), name) }, name: path}
		}
	}
}

func (p *parser) subscript(of evaluator) expression {
	bounds, sliced := [3]expression{constant(nil), constant(nil), constant(nil)}, false
	for i := range bounds {
		if !p.sees(":") && !p.sees("]") {
			bounds[i] = p.expression()
		}
		if !p.accept(":") {
			break
		}
		sliced = true
	}
	p.expect("]")
	return expression{evaluate: func(s *scope) Value {
		if sliced {
			return s.slice(of(s), bounds[0].evaluate(s), bounds[1].evaluate(s), bounds[2].evaluate(s))
		}
		return s.item(of(s), bounds[0].evaluate(s))
	}}
}

// filters reads the filters and tests that follow a value.
func (p *parser) filters(value expression) expression {
	for ; ; p.deepen() {
		switch {
		case p.accept("|"):
			value = p.filter(value)
		case !p.accept("is"):
			return value
		case p.accept("not"):
			value = negated(p.test(value))
		default:
			value = p.test(value)
		}
	}
}

func (p *parser) filter(subject expression) expression {
	name := p.name()
	var args arguments
	if p.accept("(") {
		args = p.arguments()
	}
	return expression{evaluate: func(s *scope) Value { return args.evaluate(s).filter(name, subject.evaluate(s)) }}
}

func (p *parser) test(subject expression) expression {
	name, operand := p.name(), constant(nil)
	if kind := p.peek().kind; p.sees("(") || p.sees("[") || kind != markToken && !slices.ContainsFunc([]string{"else", "or", "and", "if", "is"}, p.sees) {
		p.deepen()
		operand = p.postfix(p.primary())
	}
	return expression{evaluate: func(s *scope) Value { return s.test(name, subject.evaluate(s), operand.evaluate(s)) }}
}
