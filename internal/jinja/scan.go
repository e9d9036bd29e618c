package jinja

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	textToken
	nameToken
	stringToken
	numberToken
	// markToken is an operator, a bracket or a tag's delimiter.
	markToken
)

type token struct {
	kind tokenKind
	text string
	line int
	// left is how much of the template comes after it.
	left int
}

var (
	rawStart = regexp.MustCompile(`^\{%[-+]?\s*raw\s*(-%\}\s*|%\})`)
	rawEnd   = regexp.MustCompile(`(\s*\{%-|\{%\+?)\s*endraw\s*(-%\}\s*|%\})`)
	numeral  = regexp.MustCompile(`^\d[\d_]*(\.\d+)?([eE][-+]?\d+)?`)
)

type scanner struct {
	rest   string
	line   int
	tokens []token
}

func scan(text string) []token {
	s := &scanner{rest: text, line: 1}
	for s.text(); s.rest != ""; s.text() {
		switch {
		case s.rest[1] == '#':
			s.comment()
		case s.rest[1] == '{':
			s.tag("}}")
		case !s.raw():
			s.tag("%}")
		}
	}
	s.emit(endToken, "")
	return s.tokens
}

func (s *scanner) fail(message string) { panic(&Error{Line: s.line, Message: message}) }

func (s *scanner) emit(kind tokenKind, text string) {
	s.tokens = append(s.tokens, token{kind, text, s.line, len(s.rest)})
}

func (s *scanner) take(n int) string {
	taken := s.rest[:n]
	s.rest, s.line = s.rest[n:], s.line+strings.Count(taken, "\n")
	return taken
}

func (s *scanner) skipSpace() {
	s.take(len(s.rest) - len(strings.TrimLeftFunc(s.rest, unicode.IsSpace)))
}

// text takes all that comes before the next tag.
func (s *scanner) text() {
	end := 0
	for {
		brace := strings.IndexByte(s.rest[end:], '{')
		if brace < 0 || end+brace+1 == len(s.rest) {
			end = len(s.rest)
			break
		}
		if end += brace; strings.IndexByte("{%#", s.rest[end+1]) >= 0 {
			break
		}
		end++
	}
	text := s.take(end)
	if len(s.rest) > 2 && s.rest[2] == '-' {
		text = strings.TrimRightFunc(text, unicode.IsSpace)
	}
	if text != "" {
		s.emit(textToken, text)
	}
}

func (s *scanner) comment() {
	end := strings.Index(s.rest[2:], "#}")
	if end < 0 {
		s.fail("the comment {# is never closed")
	}
	if strings.HasSuffix(s.take(end+4), "-#}") {
		s.skipSpace()
	}
}

func (s *scanner) raw() bool {
	if !strings.HasPrefix(strings.TrimLeft(s.rest[2:], "-+ \t\n"), "raw") || !rawStart.MatchString(s.rest) {
		return false
	}
	s.take(len(rawStart.FindString(s.rest)))
	end := rawEnd.FindStringIndex(s.rest)
	if end == nil {
		s.fail("{% raw %} is never closed")
	}
	s.emit(textToken, s.take(end[1])[:end[0]])
	return true
}

func (s *scanner) tag(closer string) {
	opened := s.line
	s.emit(markToken, s.take(2))
	if strings.HasPrefix(s.rest, "-") || strings.HasPrefix(s.rest, "+") {
		s.take(1)
	}
	// Inside a dictionary, }} closes two of those and not the tag.
	for braces := 0; ; {
		s.skipSpace()
		if s.rest == "" {
			s.line = opened
			s.fail("the tag is never closed with " + closer)
		}
		if braces == 0 && s.close(closer) {
			return
		}
		switch s.rest[0] {
		case '{':
			braces++
		case '}':
			braces = max(braces-1, 0)
		}
		s.word()
	}
}

func (s *scanner) close(closer string) bool {
	sign := s.rest[0]
	switch {
	case strings.HasPrefix(s.rest, closer):
		s.take(2)
	case (sign == '-' || sign == '+') && strings.HasPrefix(s.rest[1:], closer):
		s.take(3)
	default:
		return false
	}
	s.emit(markToken, closer)
	if sign == '-' {
		s.skipSpace()
	}
	return true
}

func inName(c rune) bool { return c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c) }

func (s *scanner) word() {
	switch c := s.rest[0]; {
	case c == '\'' || c == '"':
		s.emit(stringToken, s.quoted(c))
	case '0' <= c && c <= '9':
		s.emit(numberToken, s.take(len(numeral.FindString(s.rest))))
	case len(s.rest) > 1 && (s.rest[1] == '=' && strings.IndexByte("=!<>", c) >= 0 || s.rest[1] == c && (c == '/' || c == '*')):
		s.emit(markToken, s.take(2))
	default:
		if length := len(s.rest) - len(strings.TrimLeftFunc(s.rest, inName)); length > 0 {
			s.emit(nameToken, s.take(length))
		} else {
			s.emit(markToken, s.take(1))
		}
	}
}

// quoted takes a string literal. As in Python, a backslash that escapes nothing stays.
func (s *scanner) quoted(quote byte) string {
	var text strings.Builder
	for rest := s.rest[1:]; rest != ""; {
		switch {
		case rest[0] == quote:
			s.take(len(s.rest) - len(rest) + 1)
			return text.String()
		case rest[0] == '\\' && len(rest) > 1:
			if c, _, tail, err := strconv.UnquoteChar(rest, rest[1]); err == nil {
				text.WriteRune(c)
				rest = tail
				continue
			}
		}
		text.WriteByte(rest[0])
		rest = rest[1:]
	}
	s.fail("a string is never closed")
	return ""
}
