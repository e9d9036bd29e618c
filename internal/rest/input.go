package rest

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/datapipelines-dev/datapipelines/internal/app"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/wire"
)

const bodyTimeout = time.Minute

// The places where REST carries an input's fields.
const (
	inPath   = "path"
	inHeader = "header"
	inQuery  = "query"
	inBody   = "body"
)

func placeOf(op *app.Operation, field wire.Field) string {
	switch {
	case strings.Contains(op.Route, "{"+field.Wire+"}"):
		return inPath
	case field.Tag.Get("header") != "":
		return inHeader
	case takesBody(op):
		return inBody
	default:
		return inQuery
	}
}

func takesBody(op *app.Operation) bool {
	method, _ := routeOf(op)
	return method == http.MethodPost || method == http.MethodPut
}

// readBody reads a request's body, within the limits of size and time.
func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	// A deadline that stayed would end the stream that may follow.
	connection := http.NewResponseController(w)
	_ = connection.SetReadDeadline(time.Now().Add(bodyTimeout))
	body, err := io.ReadAll(r.Body)
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, fault.BodyTooLarge.Errorf("the body may have %d bytes", tooLarge.Limit)
	}
	if err != nil {
		return nil, fault.BodyMalformed.Errorf("the body did not arrive whole")
	}
	_ = connection.SetReadDeadline(time.Time{})
	if !utf8.Valid(body) {
		return nil, fault.BodyMalformed.Errorf("the body is not UTF-8")
	}
	return body, nil
}

func readInput(op *app.Operation, r *http.Request, body []byte, input any) (problems fault.Problems) {
	if takesBody(op) && len(bytes.TrimSpace(body)) > 0 {
		problems = wire.Unmarshal(body, input)
	}
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		problems.Add(fault.FieldInvalid, "", "the query cannot be read: %v", err)
	}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		switch field, known := wire.Find(op.Input, name, name, &problems); {
		case !known:
			return problems
		case len(query[name]) > 1:
			problems.Add(fault.FieldUnknown, name, "it is given twice")
		case placeOf(op, field) == inPath || takesBody(op):
			problems.Add(fault.FieldUnknown, name, "it goes in the %s, not in the query", placeOf(op, field))
		default:
			problems = append(problems, wire.SetText(input, field, query.Get(name))...)
		}
	}
	for _, field := range wire.Fields(op.Input) {
		switch header := field.Tag.Get("header"); {
		case placeOf(op, field) == inPath:
			problems = append(problems, setFromPath(input, field, r.PathValue(field.Wire))...)
		case header != "" && r.Header.Get(header) != "":
			// An entity tag, as If-Match has it, is in quotes.
			problems = append(problems, wire.SetText(input, field, strings.Trim(r.Header.Get(header), `"`))...)
		}
	}
	return problems
}

// setFromPath refuses a body that names something else than the path does.
func setFromPath(input any, field wire.Field, text string) fault.Problems {
	value := reflect.ValueOf(input).Elem().FieldByIndex(field.Index)
	unset, given := value.IsZero(), value.Interface()
	problems := wire.SetText(input, field, text)
	if !unset && given != value.Interface() {
		problems.Add(fault.FieldInvalid, field.Wire, "the path says it already: leave it out of the body")
	}
	return problems
}
