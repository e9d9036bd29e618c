// Package fault is the error catalog. Every failure that a user can meet has a code of the form
// domain.entity.failure, a message for developers that names the place and the cause, and a
// message for people. A code is never renamed, and never reused for another failure.
package fault

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

//go:generate go run ../../hack/errors ../../docs/errors.md

// Code identifies one kind of failure.
type Code string

// Entry is what the catalog says of a code.
type Entry struct {
	Code Code
	// Status is the HTTP status that the code travels with.
	Status int
	// Meaning tells a developer what the code stands for.
	Meaning string
	// UserMessage is safe to show to anyone: it holds no SQL, names or values.
	UserMessage string
}

var catalog = map[Code]Entry{}

func define(code Code, status int, meaning, userMessage string) Code {
	if _, taken := catalog[code]; taken {
		panic("fault: " + code + " is defined twice")
	}
	catalog[code] = Entry{Code: code, Status: status, Meaning: meaning, UserMessage: userMessage}
	return code
}

// Internal is the code of a failure that has no better one.
var Internal = define("server.internal.error", 500,
	"Something failed that the catalog has no code for.",
	"Something went wrong on our side.")

// Catalog lists every code, in order.
func Catalog() []Entry {
	return slices.SortedFunc(maps.Values(catalog), func(a, b Entry) int { return cmp.Compare(a.Code, b.Code) })
}

// Entry looks the code up. A code from a later release reads as Internal.
func (c Code) Entry() Entry {
	if entry, known := catalog[c]; known {
		return entry
	}
	return catalog[Internal]
}

// Error is a failure with a code.
type Error struct {
	Code    Code
	Message string
	cause   error
}

// Errorf makes a failure of this code. It wraps %w arguments as fmt.Errorf does.
func (c Code) Errorf(format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	return &Error{Code: c, Message: err.Error(), cause: errors.Unwrap(err)}
}

// Default gives err this code, unless it is nil or already has one.
func (c Code) Default(err error) error {
	if _, coded := errors.AsType[coder](err); coded || err == nil {
		return err
	}
	return &Error{Code: c, Message: err.Error(), cause: err}
}

func (e *Error) Error() string { return e.Message }
func (e *Error) Unwrap() error { return e.cause }
func (e *Error) code() Code    { return e.Code }

type coder interface {
	error
	code() Code
}

// CodeOf returns the outermost code in err's chain, Internal if there is none, and "" for nil.
func CodeOf(err error) Code {
	if coded, ok := errors.AsType[coder](err); ok {
		return coded.code()
	}
	if err == nil {
		return ""
	}
	return Internal
}

// Cut shortens a message to at most limit bytes of valid text, and marks the cut.
func Cut(message string, limit int) string {
	const mark = "…"
	message = strings.ReplaceAll(strings.ToValidUTF8(message, "\uFFFD"), "\x00", "\uFFFD")
	if len(message) <= limit {
		return message
	}
	end := max(limit-len(mark), 0)
	for end > 0 && !utf8.RuneStart(message[end]) {
		end--
	}
	return message[:end] + mark
}
