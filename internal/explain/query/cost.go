package query

import (
	"errors"
	"fmt"
)

// maxWeight bounds a statement as DuckDB's parser writes it out, which no memory limit of its does.
const maxWeight = 4 * MaxBytes

// cost is what pieces take to parse.
type cost struct {
	// weight is their length, with each part counted as often as the parser copies it.
	weight int
	// windows counts each OVER.
	windows int
	// chain is how deep joins and set operations would nest in the parser's tree.
	chain int
	// run is the most tokens in one expression, in which operators would nest.
	run int
}

func refuseCostly(pieces []piece) error {
	switch c := costOf(pieces, false); {
	case c.chain > MaxChain:
		return fmt.Errorf("more than %d joins and set operations follow one another", MaxChain)
	case c.run > MaxRun:
		return fmt.Errorf("an expression has more than %d tokens in a row", MaxRun)
	case c.weight > maxWeight:
		return errors.New("the statement is too large once its CASEs, named windows and grouping sets are written out")
	default:
		return nil
	}
}

func costOf(pieces []piece, isCase bool) cost {
	var total cost
	var clause string
	// The parser copies a CASE's subject for each WHEN, and a named window for each OVER.
	var subject, named, links, run int
	sets := 1
	for i, p := range pieces {
		var inner cost
		if p.inner != nil {
			inner = costOf(p.inner, p.word == "case")
		}
		weight := inner.weight + len(p.Text)
		switch p.word {
		case "select", "from", "where", "group", "order", "window":
			clause = p.word
		case "join", "straight_join", "lateral", "union", "except", "minus", "intersect", "pivot", "unpivot":
			links++
		case ",":
			if clause == "from" {
				links++
			}
		case "over":
			total.windows++
		case "when":
			if isCase {
				subject, isCase = total.weight, false
			}
			weight += subject
		case "cube", "rollup":
			keys := len(split(at(pieces, i+1).inner))
			if sets *= keys + 1; p.word == "cube" {
				sets <<= min(keys, 16)
			}
			sets = min(sets, maxWeight)
			weight += sets * keys
		}
		if clause == "window" {
			named += weight
		}
		if run++; p.is(",", "and", "or", "when", "select", "join") {
			run = 0
		}
		total.weight, total.windows = min(total.weight+weight, maxWeight+1), total.windows+inner.windows
		total.chain, total.run = max(total.chain, inner.chain), max(total.run, inner.run, run)
	}
	total.weight = min(total.weight+min(named, maxWeight)*total.windows, maxWeight+1)
	total.chain += links
	return total
}
