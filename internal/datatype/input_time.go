package datatype

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Only spellings with the year first are read: 01/02/2026 is a different day in different countries.
var (
	instantPattern = regexp.MustCompile(`^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[t ]([\d:.]+) ?(?:z|utc|([+-])(\d\d)(?::?(\d\d))?)?)?$`)
	clockPattern   = regexp.MustCompile(`^(\d\d?):([0-5]\d)(?::([0-5]\d)(?:\.(\d{1,6})0*)?)?$`)
)

func respellInstant(text string, t Type) (string, error) {
	n, err := ParseInstant(text, t)
	if t == Date {
		return string(AppendDate(nil, n)), err
	}
	return string(AppendTimestamp(nil, n)), err
}

// ParseInstant reads a Date as days, and a Timestamp as microseconds.
func ParseInstant(text string, t Type) (int64, error) {
	// A file has millions of the plainest spellings, and the pattern is slow.
	const midnight = "0001-01-01T00:00:00Z"
	var whole [len(midnight)]byte
	if size := len(text); size == 10 || t == Timestamp && (size == 16 || size == 19 || size == 20) {
		// Filled up to RFC 3339, they take the standard library's quick way.
		copy(whole[copy(whole[:], text):], midnight[size:])
		if whole[10] == ' ' {
			whole[10] = 'T'
		}
		var read time.Time
		if read.UnmarshalText(whole[:]) == nil && text[:4] != "0000" && whole[13] == ':' {
			if t == Date {
				return read.Unix() / 86400, nil
			}
			return read.UnixMicro(), nil
		}
	}
	return parseInstantByPattern(text, t)
}

func parseInstantByPattern(text string, t Type) (int64, error) {
	infinity := int64(InfiniteMicros)
	if t == Date {
		infinity = InfiniteDays
	}
	switch text = strings.ToLower(text); text {
	case "infinity":
		return infinity, nil
	case "-infinity":
		return -infinity, nil
	}
	parts := instantPattern.FindStringSubmatch(text)
	if parts == nil {
		return 0, errors.New("write the year first, such as 2026-01-31 or 2026-01-31T08:05:00Z")
	}
	month, day := time.Month(atoi(parts[2])), atoi(parts[3])
	midnight := time.Date(atoi(parts[1]), month, day, 0, 0, 0, 0, time.UTC)
	if midnight.Month() != month || midnight.Day() != day {
		return 0, errors.New("there is no such day")
	}
	var clock int64
	if parts[4] != "" {
		var err error
		if clock, err = ParseClock(parts[4]); err != nil {
			return 0, err
		}
	}
	hours, minutes := atoi(parts[6]), atoi(parts[7])
	if hours > 23 || minutes > 59 {
		return 0, errors.New("there is no such offset from UTC")
	}
	offset := int64(hours*60+minutes) * 60e6
	if parts[5] == "-" {
		offset = -offset
	}
	micros := midnight.UnixMicro() + clock - offset
	switch year := time.UnixMicro(micros).UTC().Year(); {
	case year < 1 || year > 9999:
		return 0, errors.New("the year is not from 1 to 9999")
	case t == Timestamp:
		return micros, nil
	case clock != 0 || offset != 0:
		return 0, errors.New("it has a time of day or an offset, which a DATE would lose")
	default:
		return micros / MicrosPerDay, nil
	}
}

func respellClock(text string) (string, error) {
	micros, err := ParseClock(text)
	return string(AppendClock(nil, micros)), err
}

// ParseClock reads a time of day as microseconds.
func ParseClock(text string) (int64, error) {
	parts := clockPattern.FindStringSubmatch(text)
	if parts == nil {
		return 0, errors.New("write the time as 08:05, 08:05:00 or 08:05:00.000000, to the microsecond at most")
	}
	seconds := (atoi(parts[1])*60+atoi(parts[2]))*60 + atoi(parts[3])
	micros := int64(seconds)*1e6 + int64(atoi((parts[4] + "000000")[:6]))
	if micros > MicrosPerDay {
		return 0, errors.New("there is no such time of day")
	}
	return micros, nil
}

// atoi reads digits that a pattern has matched. None are zero.
func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
