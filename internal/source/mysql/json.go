package mysql

import (
	"bytes"
	"strconv"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
)

// roundedNumber finds a number in a JSON text that MySQL would round. It keeps integers of 64 bits, and
// makes a double of any other. MariaDB's JSON is a text column.
func roundedNumber(text []byte) (number []byte, found bool) {
	quoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case !quoted && (c == '-' || c-'0' <= 9):
			rest := bytes.TrimLeft(text[i:], "0123456789.eE+-")
			if number = text[i : len(text)-len(rest)]; !keepsDigits(number) {
				return number, true
			}
			i += len(number) - 1
		}
	}
	return nil, false
}

func keepsDigits(number []byte) bool {
	if len(number) <= datatype.MaxNumberDigits && !bytes.ContainsAny(number, "eE") {
		return true
	}
	_, signed := strconv.ParseInt(string(number), 10, 64)
	_, unsigned := strconv.ParseUint(string(number), 10, 64)
	f, _ := strconv.ParseFloat(string(number), 64)
	return signed == nil || unsigned == nil || bytes.Equal(significand(number), significand(strconv.AppendFloat(nil, f, 'e', -1, 64)))
}

// significand is a number's digits, without its sign, point, exponent and outer zeros.
func significand(number []byte) []byte {
	digits, _, _ := bytes.Cut(bytes.ToLower(number), []byte("e"))
	return bytes.Trim(bytes.Replace(digits, []byte("."), nil, 1), "-0")
}
