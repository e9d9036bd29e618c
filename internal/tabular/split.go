package tabular

import (
	"errors"
	"io"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

const (
	// sampleBytes is the start of a file, from which its delimiter and its header are told.
	sampleBytes = 256 << 10
	maxRowBytes = 64 << 20
)

// splitter cuts CSV into fields. encoding/csv would not do: it turns a CRLF inside quotes into an LF,
// does not end a line at a CR, and does not tell which spaces were inside quotes.
type splitter struct {
	text       text
	delimiter  byte
	keepSpaces bool
	// start is the line on which the last row began, and ended how many lines have been read.
	start, ended int

	row    []byte
	bounds []bound
	fields []string
}

// bound is the end of a field within its row. One byte separates it from the next.
type bound struct {
	end    int
	quoted bool
}

// split returns the fields of the next row, without the empty ones at its end, and how many there are with them.
func (s *splitter) split() (fields []string, width int, err error) {
	s.start, s.row, s.bounds = s.ended+1, s.row[:0], s.bounds[:0]
	if _, err := s.text.Peek(1); err != nil {
		return nil, 0, err
	}
	for more := !s.plainRow(); more; {
		if more, err = s.field(); err != nil {
			return nil, 0, err
		}
	}
	s.ended++
	row, start, filled := string(s.row), 0, 0
	if err := s.text.check(row, s.start); err != nil {
		return nil, 0, err
	}
	s.fields = s.fields[:0]
	for i, b := range s.bounds {
		field := row[start:b.end]
		if trimmed := strings.TrimSpace(field); !b.quoted && (!s.keepSpaces || trimmed == "") {
			field = trimmed
		}
		if s.fields, start = append(s.fields, field), b.end+1; field != "" {
			filled = i + 1
		}
	}
	return s.fields[:filled], len(s.fields), nil
}

// plainRow is the quick way to read a row that has no quote, and is all in the buffer.
func (s *splitter) plainRow() (read bool) {
	ahead, _ := s.text.Peek(s.text.Buffered())
	for i, c := range ahead {
		switch c {
		case s.delimiter:
			s.bounds = append(s.bounds, bound{end: i})
		case '"':
			s.bounds = s.bounds[:0]
			return false
		case '\n', '\r':
			s.bounds, s.row = append(s.bounds, bound{end: i}), append(s.row, ahead[:i]...)
			if _, _ = s.text.Discard(i + 1); c == '\r' {
				s.skip('\n')
			}
			return true
		}
	}
	s.bounds = s.bounds[:0]
	return false
}

// field reads one field, and reports whether its row has another.
func (s *splitter) field() (more bool, err error) {
	start, blank, quoted := len(s.row), true, false
	for {
		c, err := s.text.ReadByte()
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			return false, err
		case err != nil, c == s.delimiter, c == '\n', c == '\r':
			if c == '\r' {
				s.skip('\n')
			}
			s.bounds, s.row = append(s.bounds, bound{end: len(s.row), quoted: quoted}), append(s.row, s.delimiter)
			return err == nil && c == s.delimiter, nil
		case c == '"' && blank:
			s.row, blank, quoted = s.row[:start], false, true
			if err := s.inQuotes(); err != nil {
				return false, err
			}
		case quoted && c != ' ':
			return false, fault.FileMalformed.Errorf(`line %d has text after a closing quote; a quote within quotes is written ""`, s.ended+1)
		case len(s.row) > maxRowBytes:
			return false, fault.FileMalformed.Errorf("line %d is longer than %d MiB", s.start, maxRowBytes>>20)
		case !quoted:
			s.row, blank = append(s.row, c), blank && c == ' '
		}
	}
}

func (s *splitter) inQuotes() error {
	for previous := byte(0); len(s.row) <= maxRowBytes; {
		c, err := s.text.ReadByte()
		switch {
		case errors.Is(err, io.EOF):
			return fault.FileMalformed.Errorf("a quote in the row at line %d is never closed", s.start)
		case err != nil:
			return err
		case c == '"' && !s.skip('"'):
			return nil
		case c == '\r', c == '\n' && previous != '\r':
			s.ended++
		}
		s.row, previous = append(s.row, c), c
	}
	return fault.FileMalformed.Errorf("a quote in the row at line %d is not closed within %d MiB", s.start, maxRowBytes>>20)
}

func (s *splitter) skip(c byte) bool {
	next, _ := s.text.Peek(1)
	if len(next) == 0 || next[0] != c {
		return false
	}
	_, _ = s.text.Discard(1)
	return true
}
