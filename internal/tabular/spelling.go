package tabular

import (
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
)

// kind is what a value looks like.
type kind uint8

const (
	kindUntold kind = iota
	kindText
	// kindCode is digits with a zero or a plus in front, which a number would lose.
	kindCode
	kindBoolean
	kindNumber
	kindInstant
	kindClock
	kinds
)

// convention is one of the two ways in which countries write numbers, and one of the two for dates.
type convention uint8

const (
	decimalPoint, dayFirst   convention = 0, 0
	decimalComma, monthFirst convention = 1, 1
)

// spelling is what a text could stand for.
type spelling struct {
	kind kind
	// under has the public spelling of a number or an instant under each convention, or "" where it is none.
	under [2]string
}

var (
	clockPattern = regexp.MustCompile(`^\d\d?:\d\d:\d\d(\.\d+)?$`)
	codePattern  = regexp.MustCompile(`^(0\d|\+\d)\d*$|^0\d+\.\d+$`)
)

// guess settles the plainest numbers and dates, of which a file has millions, before the whole rule.
func guess(text string) spelling {
	switch whole, fraction := plainDigits(text); {
	case whole > 0 && fraction == 0:
		return spelling{kindNumber, [2]string{text, text}}
	case whole > 0 && fraction != 3: // With three, the point may set thousands apart.
		return spelling{kindNumber, [2]string{decimalPoint: text}}
	case isDashedYear(text) && text[0] != '0' && validInstant(text) != "":
		return spelling{kindInstant, [2]string{text, text}}
	default:
		return guessByRule(text)
	}
}

// plainDigits counts the digits on each side of the point in a short number that is spelled as
// -?digits(.digits)? with no needless zero or sign in front. Any other text has none.
func plainDigits(text string) (whole, fraction int) {
	digits := strings.TrimPrefix(text, "-")
	whole = leadingDigits(digits)
	if whole == 0 || len(text) > datatype.MaxDecimal64Digits || text[0] == '0' && whole > 1 || text[0] == '-' && digits[0] == '0' {
		return 0, 0
	}
	if rest := digits[whole:]; rest != "" && (rest[0] != '.' || !isDigits(rest[1:])) {
		return 0, 0
	}
	return whole, max(len(digits)-whole-1, 0)
}

// isDashedYear reports a text that starts as 2026-01- does.
func isDashedYear(text string) bool {
	return len(text) > 8 && text[4] == '-' && text[7] == '-' && leadingDigits(text) == 4 && len(text) <= maxValueBytes && text[len(text)-1]-'0' <= 9
}

// maxValueBytes is the longest that anything but a text can be.
const maxValueBytes = 100

func guessByRule(text string) spelling {
	text = strings.TrimSpace(text)
	if strings.EqualFold(text, "true") || strings.EqualFold(text, "false") {
		return spelling{kind: kindBoolean}
	}
	if first, _ := utf8.DecodeRuneInString(text); unicode.IsLetter(first) || !strings.ContainsAny(text, "0123456789") || len(text) > maxValueBytes {
		return spelling{kind: kindText}
	}
	if (text[0] == '0' || text[0] == '+') && codePattern.MatchString(text) {
		return spelling{kind: kindCode}
	}
	if s := (spelling{kindNumber, [2]string{number(text, decimalPoint), number(text, decimalComma)}}); s.under != [2]string{} {
		return s
	}
	if s := (spelling{kindInstant, instants(text)}); s.under != [2]string{} {
		return s
	}
	if _, err := datatype.ParseClock(text); err == nil && clockPattern.MatchString(text) {
		return spelling{kind: kindClock}
	}
	return spelling{kind: kindText}
}

// Thousands are also set apart by apostrophes and by spaces that do not break. Digits around plain
// spaces are more often a telephone number, and 12E345 more often an id.
var numberPatterns = [2]*regexp.Regexp{
	decimalPoint: regexp.MustCompile(`^[-+]?(\d*|[1-9]\d?\d?([,'’\x{a0}\x{202f}]\d{3})+)(\.\d+)?$|^[-+]?\d+(\.\d+[eE][-+]?|[eE][-+])\d+$`),
	decimalComma: regexp.MustCompile(`^[-+]?(\d+|[1-9]\d?\d?([.'’\x{a0}\x{202f}]\d{3})+)(,\d+)?$|^[-+]?\d+(,\d+[eE][-+]?|[eE][-+])\d+$`),
}

var respellers = [2]*strings.Replacer{
	decimalPoint: strings.NewReplacer(",", "", "'", "", "’", "", "\u00a0", "", "\u202f", ""),
	decimalComma: strings.NewReplacer(",", ".", ".", "", "'", "", "’", "", "\u00a0", "", "\u202f", ""),
}

// number spells a number as -?digits(.digits)?, or gives "" if the text is none under the convention.
func number(text string, under convention) string {
	whole, fraction, marked := strings.Cut(strings.TrimPrefix(text, "-"), ".,"[under:under+1])
	_, group, grouped := strings.Cut(whole, ",."[under:under+1])
	switch {
	case isDigits(whole) && (whole[0] != '0' || whole == "0" && text[0] != '-') && (!marked || isDigits(fraction)):
		return strings.Replace(text, ",", ".", 1)
	case grouped && leadingDigits(group) != 3, strings.ContainsAny(fraction, ".,"), strings.ContainsAny(text, ":/ "), strings.Count(text, "-") > 1 && !strings.ContainsAny(text, "eE"):
		return ""
	default:
		return numberByPattern(text, under)
	}
}

// numberByPattern is the whole rule, and slow. number settles the common cases before it.
func numberByPattern(text string, under convention) string {
	if text = strings.Replace(text, "−", "-", 1); !numberPatterns[under].MatchString(text) {
		return ""
	}
	return plainNumber(respellers[under].Replace(text))
}

// jsonNumber is number for one that JSON has, whose exponent needs no sign.
func jsonNumber(text string) string {
	if strings.ContainsAny(text, "eE") {
		return plainNumber(text)
	}
	return number(text, decimalPoint)
}

// plainNumber works an exponent in.
func plainNumber(text string) string {
	value, _ := datatype.FromText(datatype.BigDecimal, text)
	return value.Text
}

func isDigits(text string) bool { return text != "" && leadingDigits(text) == len(text) }

func leadingDigits(text string) (count int) {
	for count < len(text) && text[count]-'0' <= 9 {
		count++
	}
	return count
}

var (
	yearFirstPattern = regexp.MustCompile(`^\d{4}(-\d\d?-|/\d\d?/)\d`)
	yearLastPattern  = regexp.MustCompile(`^(?:(\d\d?)[-/.](\d\d?)[-/.]|(\d\d?)[- ]([A-Za-z]{3,9})[- ])(\d{4})(?:,?[ T](.+))?$`)
)

// instants spells a date or a timestamp with its year first, under each convention.
func instants(text string) (under [2]string) {
	if yearFirstPattern.MatchString(text) {
		text = validInstant(text)
		return [2]string{text, text}
	}
	parts := yearLastPattern.FindStringSubmatch(text)
	if parts == nil {
		return under
	}
	clock := dayClock(parts[6])
	spell := func(month, day string) string {
		return validInstant(strings.TrimSpace(parts[5] + "-" + month + "-" + day + " " + clock))
	}
	if parts[4] != "" {
		text = spell(reformat(parts[4], "1", "Jan", "January"), parts[3])
		return [2]string{text, text}
	}
	if strings.TrimLeft(parts[1], "0") == strings.TrimLeft(parts[2], "0") {
		parts[1] = parts[2]
	}
	return [2]string{dayFirst: spell(parts[2], parts[1]), monthFirst: spell(parts[1], parts[2])}
}

// dayClock respells a time with AM or PM for a clock of 24 hours, and leaves any other.
func dayClock(text string) string {
	if !strings.HasSuffix(text, "M") {
		return text
	}
	return reformat(text, "15:04:05.999999999", "3:04:05 PM", "3:04 PM")
}

// reformat respells a text that has one of the layouts, and leaves any other.
func reformat(text, to string, layouts ...string) string {
	for _, layout := range layouts {
		if read, err := time.Parse(layout, text); err == nil {
			return read.Format(to)
		}
	}
	return text
}

func validInstant(text string) string {
	if _, err := datatype.ParseInstant(text, datatype.Timestamp); err != nil {
		return ""
	}
	return text
}
