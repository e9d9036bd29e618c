package calculator

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// pattern is a format of Java's DateTimeFormatter, as far as it concerns dates. Names are English,
// and weeks are ISO 8601's.
type pattern []piece

// piece is a field, by its letter and how often that stands, or else literal text.
type piece struct {
	letter  byte
	count   int
	literal string
}

type field struct {
	of func(day) int
	// digits is the most that its number has, and longest the most times that its letter may stand.
	digits, longest int
	// name spells a number in short or in full. It is used from namedFrom letters on.
	name      func(n int, full bool) string
	namedFrom int
	// most is the highest number that has a name.
	most int
}

var fields = map[byte]field{
	'y': {of: func(d day) int { return d.time().Year() }, digits: 4, longest: 4},
	'Y': {of: isoYear, digits: 4, longest: 4},
	'w': {of: isoWeek, digits: 2, longest: 2},
	'd': {of: func(d day) int { return d.time().Day() }, digits: 2, longest: 2},
	'D': {of: func(d day) int { return d.time().YearDay() }, digits: 3, longest: 3},
	'M': {of: func(d day) int { return int(d.time().Month()) }, digits: 2, longest: 4, name: monthName, namedFrom: 3, most: 12},
	'Q': {of: day.quarter, digits: 1, longest: 4, name: quarterName, namedFrom: 3, most: 4},
	'e': {of: func(d day) int { return d.sinceWeekStart(time.Monday) + 1 }, digits: 1, longest: 4, name: dayName, namedFrom: 3, most: 7},
}

var synonyms = map[byte]byte{'u': 'y', 'L': 'M', 'q': 'Q', 'E': 'e'}

func monthName(n int, full bool) string { return shortened(time.Month(n).String(), full) }
func dayName(n int, full bool) string   { return shortened(time.Weekday(n%7).String(), full) }

func quarterName(n int, full bool) string {
	if full {
		return []string{"1st", "2nd", "3rd", "4th"}[n-1] + " quarter"
	}
	return "Q" + strconv.Itoa(n)
}

func shortened(name string, full bool) string {
	if full {
		return name
	}
	return name[:3]
}

const maxPatternLength = 200

var literalPattern = regexp.MustCompile(`^(?:''|'(?:[^']|'')+'|[^A-Za-z'\[\]{}#]+)`)

func compile(format string) (pattern, error) {
	if format == "" || len(format) > maxPatternLength {
		return nil, fmt.Errorf("a format has 1 to %d characters", maxPatternLength)
	}
	var p pattern
	for format != "" {
		if literal := literalPattern.FindString(format); literal != "" {
			p, format = append(p, piece{literal: unquoted(literal)}), format[len(literal):]
			continue
		}
		written := format[:len(format)-len(strings.TrimLeft(format, format[:1]))]
		next := piece{letter: written[0], count: len(written)}
		if next.letter == 'E' {
			next.count = max(next.count, 3)
		}
		if letter, found := synonyms[next.letter]; found {
			next.letter = letter
		}
		if next.count > fields[next.letter].longest {
			return nil, fmt.Errorf("%s is not a part of a date, as yyyy, MM, dd and EEE are; put other text between two single quotes", written)
		}
		p, format = append(p, next), format[len(written):]
	}
	return p, nil
}

func unquoted(literal string) string {
	if len(literal) > 2 && literal[0] == '\'' {
		literal = literal[1 : len(literal)-1]
	}
	return strings.ReplaceAll(literal, "''", "'")
}

func (p piece) named() bool {
	return fields[p.letter].name != nil && p.count >= fields[p.letter].namedFrom
}

// shortYear is true for yy, which stands for 2000 to 2099.
func (p piece) shortYear() bool { return p.count == 2 && (p.letter == 'y' || p.letter == 'Y') }

func (p pattern) format(d day) string {
	var text strings.Builder
	for _, piece := range p {
		switch f := fields[piece.letter]; {
		case piece.letter == 0:
			text.WriteString(piece.literal)
		case piece.named():
			text.WriteString(f.name(f.of(d), piece.count == 4))
		case piece.shortYear():
			fmt.Fprintf(&text, "%02d", f.of(d)%100)
		default:
			fmt.Fprintf(&text, "%0*d", piece.count, f.of(d))
		}
	}
	return text.String()
}

func (p pattern) has(letters string) bool {
	return !strings.ContainsFunc(letters, func(letter rune) bool {
		return !slices.ContainsFunc(p, func(piece piece) bool { return rune(piece.letter) == letter })
	})
}

func (p pattern) checkComplete() error {
	if p.has("yMd") || p.has("yD") || p.has("Ywe") {
		return nil
	}
	return errors.New("the format does not give a whole date: it needs y, M and d; or y and D; or Y, w and e")
}

// parse reads a date by a complete pattern. Every field must agree with it.
func (p pattern) parse(text string) (day, bool) {
	var expression strings.Builder
	for _, piece := range p {
		expression.WriteString("(" + piece.expression() + ")")
	}
	matches := regexp.MustCompile("^" + expression.String() + "$").FindStringSubmatch(text)
	if matches == nil {
		return 0, false
	}
	read := map[byte]int{}
	for i, piece := range p {
		read[piece.letter] = piece.number(matches[i+1])
	}
	var d day
	switch fourth := dayOf(read['Y'], time.January, 4); {
	case p.has("yMd"):
		d = dayOf(read['y'], time.Month(read['M']), read['d'])
	case p.has("yD"):
		d = dayOf(read['y'], time.January, read['D'])
	default: // The fourth of January is always in week 1.
		d = fourth + day(7*(read['w']-1)+read['e']-1-fourth.sinceWeekStart(time.Monday))
	}
	for i, piece := range p {
		if piece.letter != 0 && fields[piece.letter].of(d) != piece.number(matches[i+1]) {
			return 0, false
		}
	}
	return d, true
}

func (p piece) expression() string {
	switch {
	case p.letter == 0:
		return regexp.QuoteMeta(p.literal)
	case p.named():
		return "(?i:" + strings.Join(p.names(), "|") + ")"
	case p.shortYear():
		return `\d\d`
	default:
		return fmt.Sprintf(`\d{%d,%d}`, p.count, max(p.count, fields[p.letter].digits))
	}
}

func (p piece) names() []string {
	names := make([]string, fields[p.letter].most)
	for i := range names {
		names[i] = fields[p.letter].name(i+1, p.count == 4)
	}
	return names
}

func (p piece) number(text string) int {
	if p.named() {
		return 1 + slices.IndexFunc(p.names(), func(name string) bool { return strings.EqualFold(name, text) })
	}
	n, _ := strconv.Atoi(text)
	if p.shortYear() {
		n += 2000
	}
	return n
}
