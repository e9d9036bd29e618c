package datatype

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// MaxInputDigits is how many digits a number may be given with, which is what PostgreSQL can declare.
const MaxInputDigits = 1000

var numberPattern = regexp.MustCompile(`^([+-]?)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+))?$`)

// number is a decimal with its exponent worked in. Its whole part has no leading zeros.
type number struct {
	negative        bool
	whole, fraction string
}

func parseNumber(text string) (number, error) {
	parts := numberPattern.FindStringSubmatch(text)
	if parts == nil || parts[2]+parts[3] == "" {
		return number{}, errors.New("write digits with an optional sign and point, and no separators, such as -1234.5")
	}
	digits, point := parts[2]+parts[3], len(parts[2])
	exponent, err := strconv.ParseInt(cmp.Or(parts[4], "0"), 10, 32)
	if point += int(exponent); err != nil || max(point, len(digits), len(digits)-point) > MaxInputDigits {
		return number{}, fmt.Errorf("it has more than %d digits", MaxInputDigits)
	}
	digits = strings.Repeat("0", max(-point, 0)) + digits + strings.Repeat("0", max(point-len(digits), 0))
	point = max(point, 0)
	return number{
		negative: parts[1] == "-" && strings.Trim(digits, "0") != "",
		whole:    strings.TrimLeft(digits[:point], "0"),
		fraction: digits[point:],
	}, nil
}

func (n number) String() string {
	text := cmp.Or(n.whole, "0")
	if n.negative {
		text = "-" + text
	}
	if n.fraction != "" {
		text += "." + n.fraction
	}
	return text
}

func respellInteger(text string, t Type) (string, error) {
	n, err := parseNumber(text)
	if err != nil {
		return "", err
	}
	if strings.Trim(n.fraction, "0") != "" {
		return "", errors.New("it is not a whole number")
	}
	n.fraction = ""
	if _, err := strconv.ParseInt(n.String(), 10, 32); err != nil && t == Integer {
		return "", errors.New("it does not fit 32 bits; a BIGINTEGER holds more")
	}
	if _, fits := ParseDecimal([]byte(n.String()), 0); !fits {
		return "", errors.New("it does not fit 128 bits; a BIGDECIMAL holds more")
	}
	return n.String(), nil
}

// fromNumber reads a JSON number. On its way it may have been a double, which keeps any 15 digits
// and every whole number below 2^53, and may have changed any other.
func fromNumber(t Type, text string) (Value, error) {
	value, err := FromText(t, text)
	if err != nil {
		return Value{}, err
	}
	n, _ := parseNumber(value.Text)
	n.fraction = strings.TrimRight(n.fraction, "0")
	whole, err := strconv.ParseUint(cmp.Or(n.whole, "0"), 10, 64)
	if err != nil || whole >= 1<<53 || n.fraction != "" && len(strings.TrimLeft(n.whole+n.fraction, "0")) > MaxNumberDigits {
		return Value{}, fmt.Errorf("the number %s has more digits than JSON and YAML are sure to keep; put it in quotes", shown(text))
	}
	return value, nil
}

// Digits returns how many digits a number has before its point, and how many after.
func (v Value) Digits() (whole, fraction int) {
	n, _ := parseNumber(v.Text)
	return len(n.whole), len(n.fraction)
}

// WithScale spells a number with a declared scale. It never rounds.
func (v Value) WithScale(precision, scale int) (Value, error) {
	if v.Null {
		return v, nil
	}
	n, _ := parseNumber(v.Text)
	n.fraction = strings.TrimRight(n.fraction, "0")
	if len(n.fraction) > scale || len(n.whole) > precision-scale {
		return Value{}, fmt.Errorf("%s does not fit %s(%d,%d), which has %d digits before the point and %d after",
			shown(v.Text), v.Type, precision, scale, precision-scale, scale)
	}
	n.fraction += strings.Repeat("0", scale-len(n.fraction))
	return Value{Type: v.Type, Text: n.String()}, nil
}
