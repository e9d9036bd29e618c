package review

import (
	"regexp"
	"slices"
	"strings"
)

var (
	directive = regexp.MustCompile(`(?s)\{#.*?#\}|\{\{-?\s*/\*.*?\*/\s*-?\}\}|\{\{.*?\}\}|\{%.*?%\}`)
	opening   = regexp.MustCompile(`^(if|for|range|with|define|block|macro|call)\b|^set\s+\w+$`)
	closing   = regexp.MustCompile(`^end(if|for|macro|call|with|block|set)?$`)
	// conditional opens a block that a rendering may leave out.
	conditional = regexp.MustCompile(`^(if|with|define|macro|set)\b`)
	// shown are the directives whose whole effect is in the SQL, or in the node's settings, unless they vary.
	shown = regexp.MustCompile(`^(ref|source|config)\s*\(`)
	// varying matches the tokens of a directive that other runs may get another value from.
	varying     = regexp.MustCompile(`(^| )(if|var|env_var|target) `)
	assignment  = regexp.MustCompile(`^(?:set|\$) (\w+) [:=]`)
	inDirective = regexp.MustCompile(`'[^']*'|"[^"]*"|\w+|\S`)
)

// piece is a directive of a template, or some of its text.
type piece struct {
	text string
	// under is the directive that opens the block that it stands in, if there is one: a conditional one, if any is.
	under string
	// after is the last table that the template names before a conditional block, which tells where that stands.
	after string
	// rendered says that the node's SQL shows it.
	rendered bool
}

// pieces cuts a template up. Outside of all blocks, text is always rendered, and is left out.
func (v *version) pieces(template string, all bool) (found []piece) {
	sql := "\x00" + strings.Join(v.tokens(v.SQL), "\x00") + "\x00"
	var blocks []string
	under := func() string {
		innermost := ""
		for _, block := range blocks {
			if conditional.MatchString(block) || !conditional.MatchString(innermost) {
				innermost = block
			}
		}
		return innermost
	}
	addText := func(text string) {
		if tokens := strings.Join(v.tokens(text), "\x00"); tokens != "" && (all || under() != "") {
			found = append(found, piece{text: tokens, under: under(), rendered: strings.Contains(sql, "\x00"+tokens+"\x00")})
		}
	}
	end, table := 0, ""
	for _, at := range directive.FindAllStringIndex(template, -1) {
		addText(template[end:at[0]])
		raw := template[at[0]:at[1]]
		inner := strings.TrimSpace(strings.Trim(raw[2:len(raw)-2], "-+"))
		if end = at[1]; strings.HasPrefix(raw, "{#") || strings.HasPrefix(inner, "/*") {
			continue
		}
		p := piece{text: strings.ReplaceAll(strings.Join(inDirective.FindAllString(inner, -1), " "), `"`, "'"), under: under()}
		if strings.HasPrefix(p.text, "if ") {
			p.after = table
		} else if strings.HasPrefix(p.text, "ref (") || strings.HasPrefix(p.text, "source (") {
			table = p.text
		}
		if all || p.under != "" || !shown.MatchString(inner) || varying.MatchString(p.text) {
			found = append(found, p)
		}
		switch {
		case opening.MatchString(inner):
			blocks = append(blocks, strings.Join(strings.Fields(inner), " "))
		case closing.MatchString(inner) && len(blocks) > 0:
			blocks = blocks[:len(blocks)-1]
		}
	}
	addText(template[end:])
	return found
}

func samePiece(a, b piece) bool { return a.text == b.text && a.after == b.after }

// mayHide reports whether a piece may have an effect that the SQL does not show. It is given all of its template's.
func (p piece) mayHide(all []piece) bool {
	if name := assignment.FindStringSubmatch(p.text); name != nil && slices.ContainsFunc(all, func(other piece) bool {
		return (conditional.MatchString(other.under) || strings.HasPrefix(other.text, "if ")) && slices.Contains(strings.Fields(other.text), name[1])
	}) {
		return true
	}
	return !p.rendered && (strings.HasPrefix(p.text, "if ") || conditional.MatchString(p.under) || varying.MatchString(p.text))
}
