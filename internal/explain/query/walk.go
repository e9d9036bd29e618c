package query

import "slices"

// Walk calls visit for an expression and, while that says true, for those within it. It does not
// enter a subquery's Query.
func Walk(e Expr, visit func(Expr) bool) {
	if e != nil && visit(e) {
		for _, operand := range e.Operands() {
			Walk(operand, visit)
		}
	}
}

// Operands implements Expr.
func (*Ref) Operands() []Expr { return nil }

// Operands implements Expr.
func (*Literal) Operands() []Expr { return nil }

// Operands implements Expr.
func (*Param) Operands() []Expr { return nil }

// Operands implements Expr.
func (s *Star) Operands() []Expr { return present(append(itemExprs(s.Replace), s.Pattern)...) }

// Operands implements Expr.
func (o *Operation) Operands() []Expr { return o.Args }

// Operands implements Expr.
func (c *Call) Operands() []Expr {
	if c.Filter == nil && c.OrderBy == nil && c.Over == nil {
		return c.Args
	}
	all := slices.Concat(c.Args, []Expr{c.Filter}, orderExprs(c.OrderBy))
	if w := c.Over; w != nil {
		all = slices.Concat(all, w.PartitionBy, orderExprs(w.OrderBy))
		if w.Frame != nil {
			all = append(all, w.Frame.Start.Offset, w.Frame.End.Offset)
		}
	}
	return present(all...)
}

// Operands implements Expr.
func (c *Case) Operands() []Expr {
	all := make([]Expr, 0, 2*len(c.Whens)+1)
	for _, when := range c.Whens {
		all = append(all, when.If, when.Then)
	}
	return present(append(all, c.Else)...)
}

// Operands implements Expr.
func (c *Cast) Operands() []Expr { return []Expr{c.Expr} }

// Operands implements Expr.
func (s *Subquery) Operands() []Expr { return present(s.Operand) }

// Operands implements Expr.
func (l *Lambda) Operands() []Expr { return []Expr{l.Body} }

func present(exprs ...Expr) []Expr {
	return slices.DeleteFunc(exprs, func(e Expr) bool { return e == nil })
}

func itemExprs(items []Item) []Expr {
	exprs := make([]Expr, len(items))
	for i, item := range items {
		exprs[i] = item.Expr
	}
	return exprs
}

func orderExprs(orders []Order) []Expr {
	exprs := make([]Expr, len(orders))
	for i, order := range orders {
		exprs[i] = order.Expr
	}
	return exprs
}

// contains reports whether an expression, or one within it, is as wanted.
func contains(e Expr, wanted func(Expr) bool) (found bool) {
	Walk(e, func(e Expr) bool {
		found = found || wanted(e)
		return !found
	})
	return found
}
