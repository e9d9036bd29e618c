package review

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/explain/business"
	"github.com/datapipelines-dev/datapipelines/internal/explain/words"
)

// phrase has the words for a field, in which $1 and $2 are the names along its path. One that is true
// or false has a sentence for each.
type phrase struct {
	topic   Topic
	subject string
	on, off string
}

func about(topic Topic, subject string) phrase { return phrase{topic: topic, subject: subject} }
func flag(topic Topic, on, off string) phrase  { return phrase{topic, "it", on, off} }

var phrases = map[string]phrase{
	"idempotent":       flag(Setting, "It is now marked as safe to run twice, so a lost run is repeated.", "It is no longer marked as safe to run twice, so a lost run waits for a person."),
	"settings.timeout": about(Setting, "the time that a run may take"),
	"timeout":          about(Setting, "the time that it may take"),
	"source":           about(Input, "the datasource that it runs on"),
	"dependsOn":        about(Setting, "the list of steps that it waits for"),
	"split.column":     about(Setting, "the column by which its rows are fetched in parts"),
	"split.parts":      about(Setting, "the number of parts that its rows are fetched in"),
	"delivery.feed":    about(Input, "the feed whose delivery it reads"),
	"delivery.id":      about(Input, "the delivery that it reads"),
	"retry.attempts":   about(Setting, "the number of times that it is tried"),
	"kind":             about(Formula, "its calculator"),
	"inputs.*":         about(Formula, "its input $1"),
	"contextKey":       about(Formula, "the name of the value that it works out"),
	"strict":           flag(Check, "A row that its script rejects now fails the run.", "A row that its script rejects no longer fails the run."),

	"parameters.*":                   about(Parameter, "the value that it gives for $1"),
	"parameters.*.default":           about(Parameter, "the default of the parameter $1"),
	"parameters.*.type":              about(Parameter, "the type of the parameter $1"),
	"parameters.*.required":          flag(Parameter, "The parameter $1 must now be given.", "The parameter $1 may now be left out."),
	"parameters.*.list":              flag(Parameter, "The parameter $1 now takes several values.", "The parameter $1 now takes just one value."),
	"parameters.*.constraints.min":   about(Parameter, "the least value allowed for $1"),
	"parameters.*.constraints.max":   about(Parameter, "the greatest value allowed for $1"),
	"parameters.*.constraints.oneOf": about(Parameter, "the list of values allowed for $1"),
	"parameters.*.optionsFrom.sql":   about(Parameter, "the query that lists the choices for $1"),
	"parameters.*.defaultFrom.sql":   about(Parameter, "the query that gives the default of $1"),
	"parameters.*.hiddenWhen":        about(Parameter, "the condition that hides $1"),
	"parameters.*.disabledWhen":      about(Parameter, "the condition that locks $1"),
	"parameters.order":               about(Wording, "the order of the parameters"),

	"checks.*.sql":          about(Check, "the query of the check $1"),
	"checks.*.source":       about(Check, "the datasource that the check $1 asks"),
	"checks.*.parameters.*": about(Check, "the value of $2 in the check $1"),
	"checks.*.everyRun":     flag(Check, "The check $1 now guards every run too.", "The check $1 now guards only releases, and no longer every run."),
	"checks.order":          about(Wording, "the order of the checks"),

	"sources.*.parameters.*": about(Parameter, "the value that the source $1 gives for $2"),
	"tiles.*.source":         about(Input, "the source of the tile $1"),
	"tiles.order":            about(Wording, "the order of the tiles"),
	"previewDrafts":          flag(Setting, "Its draft may now show the drafts of pipelines.", "Its draft no longer shows the drafts of pipelines."),
	"kpi.value":              about(Formula, "the column that the figure shows"),
	"kpi.comparison":         about(Formula, "the column that the figure is compared with"),
	"kpi.format":             about(Setting, "the format of the figure"),
	"plotly.splitBy":         about(Formula, "the column that splits the chart into series"),
	"plotly.data.*.type":     about(Setting, "the kind of chart of series $1"),
	"plotly.data.*.xsrc":     about(Formula, "the column that series $1 shows along the bottom"),
	"plotly.data.*.ysrc":     about(Formula, "the column that series $1 shows up the side"),
	"table.columns.order":    about(Wording, "the order of the table's columns"),

	"cron":     about(Setting, "its timetable"),
	"timeZone": about(Setting, "its time zone"),
	"suspend":  flag(Setting, "It is now suspended, and starts no runs.", "It is no longer suspended."),
	"path":     about(Setting, "its address"),

	"create":      flag(Storage, "It now makes the table if that does not exist.", "It no longer makes the table if that does not exist."),
	"onNewColumn": about(Storage, "what it does with a column that the table lacks"),
	"rejects":     about(Storage, "the table of rejected rows"),

	"unique_key":           about(Storage, "the key by which a new row replaces a stored one"),
	"incremental_strategy": about(Storage, "the way that new rows join the stored ones"),
	"partition_by":         about(Storage, "what its table is partitioned by"),
	"schema":               about(Storage, "the schema that it is built in"),
	"alias":                about(Storage, "the name of its table"),
}

// nouns name the members of lists and maps.
var nouns = map[string]phrase{
	"parameters": about(Parameter, "parameter"), "checks": about(Check, "check"), "tests": about(Check, "test"), "invariants": about(Check, "invariant"),
	"tiles": about(Setting, "tile"), "sources": about(Input, "source"), "columns": about(Columns, "column"), "options": about(Parameter, "choice"),
	"data": about(Setting, "series"), "imports": about(Pin, "library"), "inputs": about(Input, "input"),
}

// wording are the fields that change no row and no figure.
var wording = []string{"description", "displayName", "label", "title", "width", "height", "column", "row", "docs", "meta", "tags", "persist_docs"}

// phraseOf has words for any field, if need be made from its path.
func phraseOf(d difference) phrase {
	if known, found := phrases[d.pattern]; found {
		return known
	}
	// A tile's own chart reads as a visualization's does.
	if view, inTile := strings.CutPrefix(d.pattern, "tiles.*."); inTile && phrases[view].subject != "" && strings.Contains(view, ".") {
		return about(phrases[view].topic, "in the tile $1, "+strings.ReplaceAll(phrases[view].subject, "$1", "$2"))
	}
	return pathPhrase(d.pattern)
}

func pathPhrase(pattern string) phrase {
	segments := strings.Split(pattern, ".")
	made, owners, place := about(Setting, ""), "", 0
	var trailing []string
	for i, segment := range segments {
		switch noun := nouns[segment]; {
		case segment == "*":
		case i+1 < len(segments) && segments[i+1] == "*":
			if place++; noun.subject == "" {
				noun = about(Setting, business.Humanize(segment))
			}
			owners, made.topic, trailing = " of the "+noun.subject+" $"+strconv.Itoa(place)+owners, noun.topic, nil
		default:
			trailing = append(trailing, business.Humanize(segment))
		}
	}
	if slices.Contains(wording, segments[len(segments)-1]) || slices.Contains(wording, segments[0]) {
		made.topic = Wording
	}
	switch {
	case len(trailing) == 0:
		made.subject = strings.TrimPrefix(owners, " of ")
	case owners == "" && made.topic != Wording:
		made.subject = "its setting " + pattern
	case owners == "":
		made.subject = "its " + strings.Join(trailing, " ")
	default:
		made.subject = "the " + strings.Join(trailing, " ") + owners
	}
	return made
}

func decode[T any](plain any) *T {
	var typed T
	encoded, _ := json.Marshal(plain)
	_ = json.Unmarshal(encoded, &typed) // It is a T's own JSON.
	return &typed
}

// special tells the differences that need more than a phrase, and reports whether this is one.
func (c *comparison) special(d difference) bool {
	field := d.pattern[strings.LastIndex(d.pattern, ".")+1:]
	switch {
	case slices.Contains([]string{"template", "pipeline", "parameterSet", "visualization"}, field):
		c.pin(d, words.Capital(field))
	case d.pattern == "when":
		c.find(Filter, "It now "+runsWhen(d.new)+"; it used to "+strings.Replace(runsWhen(d.old), "runs", "run", 1)+".")
	case d.pattern == "checks.*.expected":
		was, is := words.Expectation(decode[v1alpha1.Expectation](d.old)), words.Expectation(decode[v1alpha1.Expectation](d.new))
		if was == is {
			return false
		}
		c.find(Check, "The check "+d.names[0]+" now expects "+is+"; it used to expect "+was+".")
	case d.pattern == "parameters.*.fromCaller":
		c.find(Parameter, "The parameter "+d.names[0]+" is now "+origin(d.new)+"; it was "+origin(d.old)+". That changes which rows a caller can see.")
	case d.pattern == "checks.*.sql" && slices.Equal(c.old.tokens(longText(d.old)), c.new.tokens(longText(d.new))):
	case field == "*" && (d.old == nil || d.new == nil):
		return c.member(d)
	default:
		return false
	}
	return true
}

func runsWhen(condition any) string {
	if text, _ := condition.(string); text != "" {
		return "runs only if " + words.When(text)
	}
	return "runs every time"
}

func origin(fromCaller any) string {
	if fromCaller == nil {
		return "chosen by the caller"
	}
	return "fixed by " + decode[v1alpha1.FromCaller](fromCaller).String()
}

func (c *comparison) pin(d difference, kind string) {
	user := "It"
	if len(d.names) > 0 {
		list, _, _ := strings.Cut(d.pattern, ".")
		user = "The " + nouns[list].subject + " " + d.names[0]
	}
	was, is := decode[v1alpha1.Pin](d.old), decode[v1alpha1.Pin](d.new)
	switch {
	case d.old == nil:
		c.find(Pin, user+" now uses "+words.Pinned(*is)+".")
	case d.new == nil:
		c.find(Pin, user+" no longer uses "+words.Pinned(*was)+".")
	case words.Pinned(*was) != words.Pinned(*is):
		finding := Finding{Topic: Pin, Text: user + " now uses " + words.Pinned(*is) + ", instead of " + strings.TrimSuffix(words.Pinned(*was), " of "+v1alpha1.ID(is.ID)) + "."}
		// A node has its template's statement, which is compared as its own.
		if kind != v1alpha1.KindTemplate && v1alpha1.ID(was.ID) == v1alpha1.ID(is.ID) {
			finding.moved = &[2]v1alpha1.Ref{was.Ref(kind), is.Ref(kind)}
		}
		c.add(finding)
	}
}

// member tells of a parameter, a check, a tile or the like that came or went.
func (c *comparison) member(d difference) bool {
	value := d.new
	if value == nil {
		value = d.old
	}
	if _, isObject := value.(map[string]any); !isObject {
		return false
	}
	phrase := pathPhrase(d.pattern)
	subject := d.named(phrase.subject)
	var detail string
	switch d.pattern {
	case "parameters.*":
		detail = ": " + words.Parameter(decode[v1alpha1.Parameter](value))
	case "checks.*":
		detail = ": " + words.Check(decode[v1alpha1.Check](value))
	case "sources.*":
		detail = ", which runs " + words.Pinned(decode[v1alpha1.Source](value).Pipeline)
	case "tiles.*":
		detail = ", on the source " + decode[v1alpha1.Tile](value).Source
	}
	if d.new == nil {
		c.find(phrase.topic, "Loses "+subject+".")
	} else {
		c.find(phrase.topic, "Gains "+subject+detail+".")
	}
	return true
}
