package datatype

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"strings"
	"unicode/utf8"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// Value is one typed value, such as a parameter or a bind. It survives JSON unchanged.
type Value struct {
	Type Type `json:"type"`
	// Null is true for a NULL, which still has its type.
	Null bool `json:"null,omitempty"`
	// List is true for a list of values of the Type. Text then holds them, for Items to read.
	List bool `json:"list,omitempty"`
	// Float is true for a DECIMAL that came from a float. It is bound as a double, so that it equals what it came from.
	Float bool `json:"float,omitempty"`
	// Text is the value's public spelling, as Column.AppendText gives it. A DECIMAL or BIGDECIMAL
	// is finite and has no exponent; a DATE or TIMESTAMP is in the years 1 to 9999, or infinite.
	Text string `json:"text,omitempty"`
}

// InputTypes are the types that a value can be given in: all but NULL.
var InputTypes = []Type{Boolean, Integer, BigInteger, Decimal, BigDecimal, String, Binary, Date, Time, Timestamp}

// IsNumber reports whether the type is one of the four numeric ones.
func (t Type) IsNumber() bool {
	return t == Integer || t == BigInteger || t == Decimal || t == BigDecimal
}

// FromJSON reads a value from any JSON that gives it exactly: a string for every type, a boolean
// for BOOLEAN, and a number where no digit can have been lost on its way here.
func FromJSON(t Type, raw []byte) (Value, error) {
	var decoded any
	if len(raw) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(raw))
		decoder.UseNumber()
		if err := decoder.Decode(&decoded); err != nil {
			return Value{}, fmt.Errorf("not JSON: %w", err)
		}
	}
	switch given := decoded.(type) {
	case nil:
		return Value{Type: t, Null: true}, nil
	case string:
		return FromText(t, given)
	case bool:
		if t == Boolean {
			return FromText(t, string(raw))
		}
	case json.Number:
		if t.IsNumber() {
			return fromNumber(t, string(given))
		}
	default:
		return Value{}, fmt.Errorf("%s is not a single %s", shown(string(raw)), t)
	}
	return Value{}, fmt.Errorf("%s is not a %s; to give it as text, put it in quotes", shown(string(raw)), t)
}

// FromText reads a value from any spelling that gives it exactly.
func FromText(t Type, text string) (Value, error) {
	spelled, err := respell(t, text)
	if err != nil {
		return Value{}, fmt.Errorf("%q is not a valid %s: %w", shown(text), t, err)
	}
	return Value{Type: t, Text: spelled}, nil
}

func respell(t Type, text string) (string, error) {
	if t == String {
		if !utf8.ValidString(text) {
			return "", errors.New("it is not UTF-8")
		}
		return text, nil
	}
	text = strings.TrimSpace(text)
	switch t {
	case Boolean:
		if text = strings.ToLower(text); text != "true" && text != "false" {
			return "", errors.New("write true or false")
		}
		return text, nil
	case Integer, BigInteger:
		return respellInteger(text, t)
	case Decimal, BigDecimal:
		number, err := parseNumber(text)
		return number.String(), err
	case Binary:
		decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "="))
		if err != nil {
			return "", errors.New("write it in base64")
		}
		return base64.StdEncoding.EncodeToString(decoded), nil
	case Date, Timestamp:
		return respellInstant(text, t)
	case Time:
		return respellClock(text)
	default:
		return "", errors.New("the type has no values")
	}
}

// Compare orders two values that are not NULL, and are both numbers or of one type.
func Compare(a, b Value) int {
	if a.Type.IsNumber() {
		return a.Rat().Cmp(b.Rat())
	}
	// The public spellings of the other types sort as their values do, infinities included.
	return strings.Compare(a.Text, b.Text)
}

// Rat returns a number's exact value.
func (v Value) Rat() *big.Rat {
	rat := new(big.Rat)
	rat.SetString(v.Text)
	return rat
}

func shown(text string) string { return fault.Cut(text, 60) }

// Key is the same for two rows exactly when their values are equal. Numbers are equal by value,
// whatever their types and however many zeros they end with.
func Key(row []Value) string {
	var key []byte
	for _, value := range row {
		text := value.Text
		if value.Type.IsNumber() {
			// NaN and the infinities stay as they are spelled.
			if n, err := parseNumber(text); err == nil {
				n.fraction = strings.TrimRight(n.fraction, "0")
				text = n.String()
			}
		}
		if value.Null {
			key = binary.AppendVarint(key, -1)
		} else {
			key = append(binary.AppendVarint(key, int64(len(text))), text...)
		}
	}
	return string(key)
}
