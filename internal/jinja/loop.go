package jinja

import "slices"

// eachPrefix begins the name that stands for every item of a list that is not known.
const eachPrefix = "__each__"

func (p *parser) loop() statement {
	names := p.target()
	p.expect("in")
	sequenceOf := p.counted(p.or)
	var condition evaluator
	if p.accept("if") {
		condition = p.counted(p.expression)
	}
	p.accept(":")
	p.expect("%}")
	body, end := p.body("else", "endfor")
	otherwise := sequence(nil)
	if end == "else" {
		otherwise = p.until("endfor")
	} else {
		p.expect("%}")
	}
	return func(s *scope) {
		items, turn := s.turns(sequenceOf(s), names[0]), s.inner()
		if condition != nil {
			items = slices.DeleteFunc(slices.Clone(items), func(item Value) bool {
				names.assign(turn, item)
				return !s.True(condition(turn))
			})
		}
		if len(items) == 0 {
			otherwise(s)
		}
		(&loop{items: items}).run(turn, names, body)
	}
}

func (r *run) turns(over Value, name string) []Value {
	if unknown, is := over.(Unknown); is {
		r.assume(unknown)
		return []Value{Unknown{Origin: unknown.Origin, Text: eachPrefix + name}}
	}
	return r.Items(over)
}

// loop is the value of that name in a loop's body.
type loop struct {
	items []Value
	at    int
}

func (l *loop) run(turn *scope, names target, body statement) {
	for l.at = range l.items {
		turn.variables = append(turn.variables[:0], variable{"loop", l})
		names.assign(turn, l.items[l.at])
		switch body(turn); turn.flow {
		case returned:
			return
		case broken:
			turn.flow = onward
			return
		default:
			turn.flow = onward
		}
	}
}

func (l *loop) Attr(name string) (Value, bool) {
	last := len(l.items) - 1
	switch {
	case name == "index":
		return l.at + 1, true
	case name == "index0":
		return l.at, true
	case name == "revindex":
		return last - l.at + 1, true
	case name == "revindex0":
		return last - l.at, true
	case name == "first":
		return l.at == 0, true
	case name == "last":
		return l.at == last, true
	case name == "length":
		return len(l.items), true
	case name == "previtem" && l.at > 0:
		return l.items[l.at-1], true
	case name == "nextitem" && l.at < last:
		return l.items[l.at+1], true
	case name == "cycle":
		return Func(func(c *Call) Value { return c.Arg(l.at%max(len(c.Positional), 1), "") }), true
	}
	return nil, false
}
