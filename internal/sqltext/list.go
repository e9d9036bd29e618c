package sqltext

import (
	"fmt"
	"slices"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
)

// expand binds each item of a list in IN (:name). rest is what follows the name.
func (b *binder) expand(spelling string, list datatype.Value, rest []Token) error {
	bracket := b.before(len(b.tokens))
	in := b.before(bracket)
	next := slices.IndexFunc(rest, func(t Token) bool { return t.Kind != Space })
	if in < 0 || !b.tokens[in].Is("in") || !b.tokens[bracket].Is("(") || next < 0 || !rest[next].Is(")") {
		return fmt.Errorf("%s is a list, which is written IN (%[1]s); anywhere else, go through it with range", spelling)
	}
	if len(b.tokens) > maxTokens || len(b.args) > MaxBinds {
		return errTooManyBinds
	}
	items := list.Items()
	if len(items) == 0 {
		b.none(in)
	}
	for i, item := range items {
		if i > 0 {
			b.add(Token{Kind: Symbol, Text: ","})
		}
		b.bind(spelling, item)
	}
	return nil
}

// none stands for an empty list, which SQL cannot write: nothing is in it, and everything is not.
func (b *binder) none(in int) {
	empty := "SELECT NULL WHERE false"
	switch b.dialect {
	case v1alpha1.MySQL:
		empty = "SELECT NULL FROM DUAL WHERE false"
	case v1alpha1.Postgres:
		// A subquery would need the type of the other side. An array's literal takes it on.
		empty, b.tokens[in].Text = "'{}'", "= ANY"
		if not := b.before(in); not >= 0 && b.tokens[not].Is("not") {
			b.tokens[not].Text, b.tokens[in].Text = "<>", "ALL"
		}
	default:
	}
	b.add(Token{Kind: Literal, Text: empty})
}

// before finds the last token before a place that is not Space, or -1.
func (b *binder) before(place int) int {
	for place--; place >= 0 && b.tokens[place].Kind == Space; {
		place--
	}
	return max(place, -1)
}
