package query

import (
	"slices"
	"strings"
)

// scope is what the names in one SELECT may mean.
type scope struct {
	outer *scope
	// beside says that the inner scope is a subquery of this one's FROM, which seldom looks outside itself.
	beside    bool
	relations []*relation
	// shared are the columns that USING and NATURAL have merged, in order.
	shared []*Ref
	// results are the columns of the select list that may be named here. resultsFirst puts them
	// before the sources' columns.
	results      *heading
	resultsFirst bool
	// selecting is true in the select list.
	selecting bool
	locals    []string
}

// relation is a source with its columns.
type relation struct {
	source *Source
	*heading
	// shared holds the names, in lowercase, for which a merged column stands in.
	shared map[string]bool
	// hidden says that it only filters, as the right side of a SEMI JOIN does.
	hidden bool
}

// sessionValues are the words that stand for a value without being a column.
var sessionValues = set(`current_catalog current_date current_datetime current_role current_schema current_time current_timestamp
	current_user localtime localtimestamp session_user sysdate default`)

func (r *resolver) ref(ref *Ref, s *scope) {
	r.names[ref.last()] = true
	switch first := ref.Name[0]; {
	case ref.Local || ref.Column != nil || r.exhausted():
	case s.isLocal(first) || len(ref.Name) == 1 && sessionValues[fold(first)]:
		ref.Local = true
	case strings.HasPrefix(first, "#") || strings.Contains(ref.last(), LoopMark):
		r.unsure = true
	default:
		r.unsure = r.unsure || s.names(ref.Name)
		if !r.qualified(ref, s) {
			source, column := r.lookUp(first, s)
			if ref.bind(source, column); column != nil && len(ref.Name) > 1 {
				ref.Fields = ref.Name[1:]
			}
			if s.selecting && column != nil && column == s.result(first) {
				_, _, possible := s.holder(first)
				ref.doubtful = possible > 0
			}
		}
	}
}

// names reports whether a name could stand for the whole row of a source, here or around.
func (s *scope) names(name []string) bool {
	return s != nil && (s.relation(name) != nil || s.outer.names(name))
}

func (s *scope) isLocal(name string) bool {
	return s != nil && (hasName(s.locals, name) || s.outer.isLocal(name))
}

// qualified resolves a name whose first parts are those of a source, and reports whether they are.
func (r *resolver) qualified(ref *Ref, s *scope) bool {
	for ; s != nil && len(ref.Name) > 1; s = s.outer {
		for parts := len(ref.Name) - 1; parts > 0; parts-- {
			r.searched += len(s.relations)
			rel := s.relation(ref.Name[:parts])
			if rel == nil {
				continue
			}
			column := rel.find(ref.Name[parts])
			if column == nil && rel.known[fold(ref.Name[0])] != nil {
				return false // a struct with the name of its source
			}
			if ref.bind(rel.source, column); len(ref.Name) > parts+1 {
				ref.Fields = ref.Name[parts+1:]
			}
			return true
		}
	}
	return false
}

// relation finds the source that a name such as o, or public.orders, means.
func (s *scope) relation(name []string) *relation {
	for _, rel := range slices.Backward(s.relations) {
		own := []string{rel.source.Name()}
		if table := rel.source.Table; table != nil && rel.source.Alias == "" {
			own = table.Name
		}
		if len(name) <= len(own) && slices.EqualFunc(name, own[len(own)-len(name):], strings.EqualFold) {
			return rel
		}
	}
	return nil
}

// lookUp finds the column that a bare name means, in a scope or one around it.
func (r *resolver) lookUp(name string, s *scope) (*Source, *Column) {
	if s == nil || r.exhausted() {
		return nil, nil
	}
	r.searched += 1 + len(s.relations) + len(s.shared)
	result := s.result(name)
	if result != nil && s.resultsFirst {
		return nil, result
	}
	if source, column, found := s.known(name); found {
		return source, column
	}
	holder, column, possible := s.holder(name)
	if column != nil {
		if has, _ := column.has(name); has {
			return holder.source, column.member(name)
		}
	}
	if result != nil {
		return nil, result
	}
	// A table of unknown columns may well have one with its own name, but hardly with its alias.
	if rel := s.relation([]string{name}); rel != nil && (possible == 0 || rel.source.Alias != "" || rel.source.Table == nil && len(rel.rests) == 0) {
		return rel.source, r.wholeRow(rel)
	}
	if possible == 0 {
		return r.lookUp(name, s.outer)
	}
	if column == nil || !s.selecting && s.outer.knows(name) {
		return nil, nil
	}
	return holder.source, column.member(name)
}

func (s *scope) result(name string) *Column {
	if s.results == nil {
		return nil
	}
	return s.results.known[fold(name)]
}

// known looks among the columns that the sources are known to have. One that several have is found, and nil.
func (s *scope) known(name string) (source *Source, column *Column, found bool) {
	key := fold(name)
	if shared := sharedAs(s.shared, name); shared != nil {
		return shared.Source, shared.Column, true
	}
	for _, rel := range s.relations {
		switch candidate := rel.known[key]; {
		case candidate == nil || rel.hidden:
		case found:
			return nil, nil, true
		default:
			source, column, found = rel.source, candidate, true
		}
	}
	return source, column, found
}

// holder finds the one Rest that can hold a column, and counts those that might.
func (s *scope) holder(name string) (holder *relation, column *Column, possible int) {
	var rests []*Column
	var owners []*relation
	for _, rel := range s.relations {
		for _, column := range rel.rests {
			if !rel.hidden {
				rests, owners = append(rests, column), append(owners, rel)
			}
		}
	}
	place, possible := holderOf(name, rests)
	if place < 0 {
		return nil, nil, possible
	}
	return owners[place], rests[place], possible
}

// knows reports whether a scope, or one around it, has a column that a subquery might mean.
func (s *scope) knows(name string) bool {
	if s == nil {
		return false
	}
	_, _, found := s.known(name)
	return found && !s.beside || s.outer.knows(name)
}

// wholeRow is the value that a source's own name stands for: a function's value, or a struct of all columns.
func (r *resolver) wholeRow(rel *relation) *Column {
	if call := rel.source.Call; call != nil {
		return &Column{Name: rel.source.Name(), Expr: call}
	}
	row := &Call{Name: "row"}
	if r.columns += len(rel.columns); !r.exhausted() {
		row.Args = each(rel.columns, func(column *Column) Expr { return refTo(rel.source, column) })
	}
	return &Column{Name: rel.source.Name(), Expr: row}
}
