package words

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
)

// moments are the names for now.
var moments = map[string]string{
	"current_date": "today", "today": "today", "curdate": "today",
	"current_timestamp": "the present moment", "now": "the present moment", "getdate": "the present moment",
	"get_current_timestamp": "the present moment", "current_datetime": "the present moment", "sysdate": "the present moment",
}

// phrases has the words for a function by its name and its number of arguments, which stand at $1, $2 and $3.
var phrases = expand(map[string]string{
	"coalesce/2 ifnull/2 nvl/2 isnull/2":  "$1, or $2 if that is missing",
	"nullif/2":                            "$1, or missing if that is $2",
	"round/1":                             "$1 rounded to a whole number",
	"round/2":                             "$1 rounded to $2 decimal places",
	"floor/1":                             "$1 rounded down",
	"ceil/1 ceiling/1":                    "$1 rounded up",
	"abs/1":                               "$1 without its sign",
	"sign/1":                              "the sign of $1",
	"sqrt/1":                              "the square root of $1",
	"exp/1":                               "e to the power of $1",
	"ln/1":                                "the natural logarithm of $1",
	"power/2 pow/2":                       "$1 to the power of $2",
	"mod/2":                               "the remainder of $1 divided by $2",
	"safe_divide/2":                       "$1 divided by $2, or missing if that is 0",
	"div0/2":                              "$1 divided by $2, or 0 if that is 0",
	"lower/1 lcase/1":                     "$1 in lower case",
	"upper/1 ucase/1":                     "$1 in upper case",
	"initcap/1":                           "$1 with each word capitalised",
	"trim/1":                              "$1 without spaces around it",
	"trim/2":                              "$1 without the characters $2 around it",
	"ltrim/1":                             "$1 without leading spaces",
	"rtrim/1":                             "$1 without trailing spaces",
	"length/1 len/1 char_length/1":        "the length of $1",
	"array_length/1 cardinality/1":        "the number of items in $1",
	"left/2":                              "the first $2 characters of $1",
	"right/2":                             "the last $2 characters of $1",
	"substring/2 substr/2":                "$1 from position $2 on",
	"substring/3 substr/3":                "$3 characters of $1 from position $2",
	"replace/3":                           "$1 with $2 replaced by $3",
	"regexp_replace/3":                    "$1 with the pattern $2 replaced by $3",
	"regexp_extract/2 regexp_substr/2":    "the part of $1 that fits the pattern $2",
	"split_part/3":                        "part $3 of $1, split at $2",
	"split/2 string_split/2":              "$1 split at $2",
	"lpad/3":                              "$1 padded on the left with $3 to $2 characters",
	"rpad/3":                              "$1 padded on the right with $3 to $2 characters",
	"strpos/2 instr/2":                    "the position of $2 in $1",
	"reverse/1":                           "$1 backwards",
	"md5/1 sha1/1 sha256/1 hash/1":        "a fingerprint of $1",
	"farm_fingerprint/1":                  "a numeric fingerprint of $1",
	"to_hex/1 hex/1":                      "$1 in hexadecimal",
	"to_base64/1 base64/1":                "$1 in base64",
	"from_base64/1":                       "$1 decoded from base64",
	"to_json/1 to_json_string/1":          "$1 as JSON",
	"json_value/2 json_extract/2":         "the field $2 of $1",
	"json_extract_scalar/2 json_query/2":  "the field $2 of $1",
	"json_extract_string/2":               "the field $2 of $1",
	"date/1 to_date/1":                    "$1 as a date",
	"timestamp/1 datetime/1":              "$1 as a date and time",
	"time/1":                              "the time of day of $1",
	"date/3 make_date/3":                  "the date with year $1, month $2 and day $3",
	"to_date/2 strptime/2 to_timestamp/2": "$1 read as a date in the format $2",
	"parse_date/2 parse_timestamp/2":      "$2 read as a date in the format $1",
	"parse_datetime/2":                    "$2 read as a date in the format $1",
	"to_char/2 date_format/2":             "$1 written in the format $2",
	"format_date/2 format_timestamp/2":    "$2 written in the format $1",
	"last_day/1":                          "the last day of the month of $1",
	"year/1":                              "the year of $1",
	"quarter/1":                           "the quarter of $1",
	"month/1":                             "the month of $1",
	"day/1":                               "the day of the month of $1",
	"hour/1":                              "the hour of $1",
	"dayname/1":                           "the name of the weekday of $1",
	"monthname/1":                         "the name of the month of $1",
	"date_add/2 timestamp_add/2":          "$1 plus $2",
	"datetime_add/2":                      "$1 plus $2",
	"date_sub/2 timestamp_sub/2":          "$1 minus $2",
	"datetime_sub/2":                      "$1 minus $2",
	"unnest/1 explode/1":                  "each item of $1",
	"random/0 rand/0":                     "a random number",
	"uuid/0 gen_random_uuid/0":            "a random identifier",
	"generate_uuid/0 uuid_string/0":       "a random identifier",
	"timezone/2":                          "$2 in the time zone $1",
	"current_date/1":                      "today in the time zone $1",
	"datetime/2":                          "the date and time made of $1 and $2",
	"timestamp/2":                         "$1 read in the time zone $2",
	"date/2":                              "the date of $1 in the time zone $2",
	"timestamp_seconds/1":                 "the moment $1 seconds after 1970 began",
	"timestamp_millis/1":                  "the moment $1 milliseconds after 1970 began",
	"printf/2":                            "$2 written in the format $1",
	"array_to_string/2":                   "the items of $1 joined into one text with $2 between them",
	"generate_date_array/2":               "the dates from $1 to $2",
	"st_dwithin/3":                        "whether $1 is within $3 of $2",
	"st_geogpoint/2 st_point/2":           "the point at $1 and $2",
	"st_distance/2":                       "the distance between $1 and $2",
})

func expand(grouped map[string]string) map[string]string {
	single := map[string]string{}
	for names, phrase := range grouped {
		for name := range strings.FieldsSeq(names) {
			single[name] = phrase
		}
	}
	return single
}

// treatment starts the words for what is done to one value.
var treatment = regexp.MustCompile(`^(rounded|in|as|without|with|split|padded|written|read|decoded) `)

func (s *Speaker) fill(phrase string, args []query.Expr) string {
	var pairs []string
	if rest, follows := strings.CutPrefix(phrase, "$1, or "); follows {
		return bracketedIf(s.Value(args[0])) + ", or " + s.fill(rest, args)
	}
	if done, follows := strings.CutPrefix(phrase, "$1 "); follows && treatment.MatchString(done) {
		return s.then(args[0], s.fill(done, args))
	}
	for i, arg := range args {
		if mark := "$" + strconv.Itoa(i+1); strings.Contains(phrase, mark) {
			pairs = append(pairs, mark, s.part(arg))
		}
	}
	return strings.NewReplacer(pairs...).Replace(phrase)
}

func (s *Speaker) call(c *query.Call) string {
	if name, isMacro := c.Macro(); isMacro {
		s.Inexact = true
		return "what the macro " + name + " gives" + s.macroArguments(c)
	}
	if c.Over != nil {
		return s.window(c)
	}
	if c.Aggregates() {
		return s.aggregate(c)
	}
	if parts := keyOf(c); parts != nil {
		return "a key made from " + s.Values(parts)
	}
	if strings.HasPrefix(c.Name, "substr") && len(c.Args) == 3 && text(c.Args[1]) == "1" {
		return s.fill("the first $3 characters of $1", c.Args)
	}
	if c.Name == "round" && len(c.Args) == 2 && (text(c.Args[1]) == "0" || text(c.Args[1]) == "1") {
		return s.then(c.Args[0], map[string]string{"0": "rounded to a whole number", "1": "rounded to 1 decimal place"}[text(c.Args[1])])
	}
	if phrase, known := phrases[fmt.Sprint(c.Name, "/", len(c.Args))]; known && c.Names == nil {
		return s.fill(phrase, c.Args)
	}
	if phrase := s.calendar(c); phrase != "" {
		return phrase
	}
	all := func() string { return s.Values(c.Args) }
	switch {
	case moments[c.Name] != "" && len(c.Args) == 0:
		return moments[c.Name]
	case c.Name == "coalesce":
		return "the first of " + all() + " that has a value"
	case c.Name == "greatest":
		return "the " + extreme(c.Args[0], true) + " of " + all()
	case c.Name == "least":
		return "the " + extreme(c.Args[0], false) + " of " + all()
	case c.Name == "concat":
		return s.joinedText(c.Args)
	case c.Name == "concat_ws" && len(c.Args) > 1:
		return s.joinedText(c.Args[1:]) + " with " + s.part(c.Args[0]) + " between them"
	case (c.Name == "if" || c.Name == "iff" || c.Name == "iif") && len(c.Args) == 3:
		return s.cases(&query.Case{Whens: []query.When{{If: c.Args[0], Then: c.Args[1]}}, Else: c.Args[2]})
	case c.Name == "list_value" && len(c.Args) > 0:
		return "a list of " + all()
	case slices.Contains([]string{"struct", "struct_pack", "row"}, c.Name):
		return "a record of " + all()
	default:
		return s.sql(c)
	}
}

func keyOf(c *query.Call) []query.Expr {
	if len(c.Args) != 1 {
		return nil
	}
	if inner, is := c.Args[0].(*query.Call); is && c.Name == "to_hex" {
		return keyOf(inner)
	}
	if c.Name != "md5" {
		return nil
	}
	return keyParts(c.Args[0])
}

func (s *Speaker) macroArguments(c *query.Call) string {
	return prefixed(" for ", s.Values(c.Args))
}

// units are the parts of dates and times, each with what it is called when it is taken from one.
var units = map[string]string{
	"year": "year", "quarter": "quarter", "month": "month", "week": "week", "day": "day of the month", "hour": "hour", "minute": "minute",
	"second": "second", "millisecond": "millisecond", "dow": "day of the week", "dayofweek": "day of the week", "doy": "day of the year",
	"dayofyear": "day of the year", "date": "date", "time": "time of day",
}

// calendar has the functions of dates, whose unit is the first argument in some dialects and the last in others.
func (s *Speaker) calendar(c *query.Call) string {
	place := slices.IndexFunc(c.Args, func(arg query.Expr) bool { return units[text(arg)] != "" })
	if place < 0 {
		return ""
	}
	unit, rest := text(c.Args[place]), slices.Delete(slices.Clone(c.Args), place, place+1)
	switch {
	case c.Name == "date_part" && len(rest) == 1:
		return s.fill("the "+units[unit]+" of $1", rest)
	case c.Name == "last_day" && len(rest) == 1:
		return s.fill("the last day of the "+unit+" of $1", rest)
	case strings.HasSuffix(c.Name, "_trunc") && len(rest) == 1:
		return s.fill("the start of the "+unit+" of $1", rest)
	case strings.HasSuffix(c.Name, "diff") && len(rest) == 2 && place == 0:
		return s.fill("the number of "+unit+"s from $1 to $2", rest)
	case strings.HasSuffix(c.Name, "_diff") && len(rest) == 2 && place == 2:
		return s.fill("the number of "+unit+"s from $2 to $1", rest)
	case slices.Contains([]string{"dateadd", "date_add", "timestampadd"}, c.Name) && len(rest) == 2 && place == 0:
		return s.fill("$2 plus $1 "+unit+"s", rest)
	default:
		return ""
	}
}

func extreme(of query.Expr, highest bool) string {
	return map[[2]bool]string{
		{false, false}: "lowest", {false, true}: "highest", {true, false}: "earliest", {true, true}: "latest",
	}[[2]bool{temporal(of), highest}]
}
