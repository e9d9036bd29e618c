package v1alpha1

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
)

// Hash is the SHA-256 of a body's canonical JSON, in hexadecimal.
//
// Releases are known by it for good, so the canonical form never changes, and every field of a
// definition is left out when it is empty: a field that is added later changes no earlier hash.
func Hash(definition Definition) string { return hash(definition) }

func hash(document any) string {
	sum := sha256.Sum256(canonical(document))
	return hex.EncodeToString(sum[:])
}

// canonical is JSON with no spaces, sorted keys and the least escaping. It also forgets what an API
// server forgets, so that a file and the object that is made from it give the same text: members
// that are null, and how a number was spelled.
func canonical(document any) []byte {
	text, err := json.Marshal(document)
	if err != nil {
		panic(fmt.Sprintf("v1alpha1: a document that was decoded from JSON cannot be encoded: %v", err))
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var tree any
	_ = decoder.Decode(&tree) // It was valid a moment ago.
	forgetNulls(tree)
	return appendValue(make([]byte, 0, len(text)), tree)
}

// forgetNulls removes the members that are null, and the objects that had no others. It reports
// whether the value itself is to go.
func forgetNulls(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		had := len(value)
		maps.DeleteFunc(value, func(_ string, member any) bool { return forgetNulls(member) })
		return had > 0 && len(value) == 0
	case []any:
		for _, element := range value {
			forgetNulls(element)
		}
	}
	return value == nil
}

func appendValue(out []byte, value any) []byte {
	switch value := value.(type) {
	case map[string]any:
		out = append(out, '{')
		for i, key := range slices.Sorted(maps.Keys(value)) {
			out = appendValue(append(appendString(separate(out, i), key), ':'), value[key])
		}
		return append(out, '}')
	case []any:
		out = append(out, '[')
		for i, element := range value {
			out = appendValue(separate(out, i), element)
		}
		return append(out, ']')
	case string:
		return appendString(out, value)
	case json.Number:
		return appendNumber(out, value)
	case bool:
		return strconv.AppendBool(out, value)
	default:
		return append(out, "null"...)
	}
}

func separate(out []byte, position int) []byte {
	if position == 0 {
		return out
	}
	return append(out, ',')
}

func appendString(out []byte, text string) []byte {
	out = append(out, '"')
	for _, c := range []byte(text) {
		switch {
		case c == '"' || c == '\\':
			out = append(out, '\\', c)
		case c < ' ':
			out = fmt.Appendf(out, `\u%04x`, c)
		default:
			out = append(out, c)
		}
	}
	return append(out, '"')
}

// appendNumber reads a number as Kubernetes does, as an int64 or else a float64, and writes the
// fewest digits that read back the same, with no exponent.
func appendNumber(out []byte, number json.Number) []byte {
	if whole, err := number.Int64(); err == nil {
		return strconv.AppendInt(out, whole, 10)
	}
	float, _ := number.Float64()
	switch {
	case math.IsInf(float, 0):
		return append(out, number...)
	case float == 0:
		return append(out, '0')
	default:
		return strconv.AppendFloat(out, float, 'f', -1, 64)
	}
}
