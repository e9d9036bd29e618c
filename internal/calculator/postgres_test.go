package calculator_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"pgregory.net/rapid"

	"github.com/datapipelines-dev/datapipelines/test/servers"
)

// twins are calls, each with an expression that has the same answer in PostgreSQL. A word in angle
// brackets stands for the same random value in both.
var twins = [][3]string{
	{"quarter_of_year", `"date": "<a>"`, `extract(quarter FROM date '<a>')`},
	{"iso_week", `"date": "<a>"`, `extract(week FROM date '<a>')`},
	{"iso_year", `"date": "<a>"`, `extract(isoyear FROM date '<a>')`},
	{"day_of_week", `"date": "<a>"`, `extract(isodow FROM date '<a>')`},
	{"day_of_week", `"date": "<a>", "week_start": "sunday"`, `extract(dow FROM date '<a>') + 1`},
	{"days_in_month", `"date": "<a>"`, `extract(day FROM date_trunc('month', timestamp '<a>') + interval '1 month -1 day')`},
	{"add_days", `"date": "<a>", "days": <n>`, `date '<a>' + <n>`},
	{"add_months", `"date": "<a>", "months": <n>`, `(date '<a>' + make_interval(months => <n>))::date`},
	{"date_diff", `"from": "<a>", "to": "<b>", "unit": "day"`, `date '<b>' - date '<a>'`},
	{"date_diff", `"from": "<a>", "to": "<b>", "unit": "week"`, `(date '<b>' - date '<a>') / 7`},
	{"date_diff", `"from": "<a>", "to": "<b>", "unit": "year"`, `extract(year FROM age(timestamp '<b>', timestamp '<a>'))`},
	{
		"date_diff", `"from": "<a>", "to": "<b>", "unit": "month"`,
		`(SELECT 12 * extract(year FROM age) + extract(month FROM age) FROM age(timestamp '<b>', timestamp '<a>'))`,
	},
	{"date_trunc", `"date": "<a>", "unit": "<unit>"`, `date_trunc('<unit>', timestamp '<a>')::date`},
	{"period_start", `"date": "<a>", "unit": "<unit>"`, `date_trunc('<unit>', timestamp '<a>')::date`},
	{"period_end", `"date": "<a>", "unit": "<unit>"`, `(date_trunc('<unit>', timestamp '<a>') + interval '<period>')::date - 1`},
	{"prior_period", `"date": "<a>", "unit": "<unit>", "offset": <n>`, `(date_trunc('<unit>', timestamp '<a>') - interval '<period>' * <n>)::date`},
	{"fiscal_year", `"date": "<a>", "fiscal_start": "<month>-<day>"`, `extract(year FROM <shifted>)`},
	{"fiscal_quarter", `"date": "<a>", "fiscal_start": "<month>-<day>"`, `extract(quarter FROM <shifted>)`},
	{
		"period_start", `"date": "<a>", "unit": "quarter", "mode": "fiscal", "fiscal_start": "<month>-<day>"`,
		`(date_trunc('quarter', <shifted>) + make_interval(months => <month> - 1, days => <day> - 1))::date`,
	},
	{
		"add_business_days", `"date": "<a>", "days": <count>, "holidays": ["<b>"]`,
		`(SELECT date '<a>' + i FROM generate_series(1, 200) i
		  WHERE extract(isodow FROM date '<a>' + i) < 6 AND date '<a>' + i <> '<b>' ORDER BY i OFFSET <count> - 1 LIMIT 1)`,
	},
	{
		"date_format", `"date": "<a>", "format": "yyyy yy MM MMM dd DDD EEE Q YYYY ww e M d MMMM EEEE"`,
		`to_char(timestamp '<a>', 'YYYY YY MM Mon DD DDD Dy Q IYYY IW ID FMMM FMDD FMMonth FMDay')`,
	},
	{"date_parse", `"text": "<day><month>1987", "format": "ddMMyyyy"`, `to_date('<day><month>1987', 'DDMMYYYY')`},
	{"date_parse", `"text": "20<day> <count>", "format": "yyyy D"`, `to_date('20<day> <count>', 'YYYY DDD')`},
	{"date_parse", `"text": "20<day> <month> 3", "format": "YYYY ww e"`, `to_date('20<day> <month> 3', 'IYYY IW ID')`},
	{
		// Where a reading comes twice PostgreSQL takes the later, so an hour before is tried first.
		"tz_shift", `"timestamp": "<instant>", "from_zone": "<from>", "to_zone": "<to>"`,
		`(SELECT to_char(CASE WHEN (later - interval '1 hour') AT TIME ZONE '<to>' = reading THEN later - interval '1 hour' ELSE later END
		                 AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"')
		  FROM timezone('<from>', timestamptz '<instant>') reading, timezone('<to>', reading) later)`,
	},
	{"round", `"value": "<x>", "places": <places>`, `round(<x>, <places>)`},
	{"round", `"value": "<x>", "places": <places>, "mode": "down"`, `trunc(<x>, <places>)`},
	{"round", `"value": "<x>", "places": 0, "mode": "floor"`, `floor(<x>)`},
	{"round", `"value": "<x>", "places": 0, "mode": "ceiling"`, `ceil(<x>)`},
	{"percent_change", `"current": "<x>", "previous": <count>, "places": <places>`, `round((<x> - <count>)::numeric(100, 50) * 100 / <count>, <places>)`},
}

func draw(t *rapid.T) *strings.Replacer {
	number := func(format string, least, most int) string {
		return fmt.Sprintf(format, rapid.IntRange(least, most).Draw(t, "number"))
	}
	// Days near the ends of months are where the mistakes are.
	a := time.Date(rapid.IntRange(200, 9800).Draw(t, "year"), time.Month(rapid.IntRange(1, 12).Draw(t, "month")),
		rapid.IntRange(-15, 15).Draw(t, "day"), 0, 0, 0, 0, time.UTC)
	b := a.AddDate(0, rapid.IntRange(-30, 30).Draw(t, "months"), rapid.IntRange(-5, 5).Draw(t, "days"))
	// These are days on which some of the zones change their clocks.
	change := rapid.SampledFrom([]string{"2021-03-14", "2021-03-28", "2021-04-04", "2021-09-05", "2021-10-31", "2021-11-07"}).Draw(t, "change")
	zones := rapid.SampledFrom([]string{"UTC", "Europe/Berlin", "America/New_York", "America/Santiago", "Asia/Kathmandu", "Australia/Sydney"})
	unit := rapid.SampledFrom([]string{"day", "week", "month", "quarter", "year"}).Draw(t, "unit")
	month, day := number("%02d", 1, 12), number("%02d", 1, 28)
	return strings.NewReplacer(
		"<a>", a.Format(time.DateOnly), "<b>", b.Format(time.DateOnly), "<month>", month, "<day>", day,
		"<n>", number("%d", -150, 150), "<count>", number("%d", 1, 100), "<places>", number("%d", -3, 12),
		"<unit>", unit, "<period>", strings.Replace("1 "+unit, "1 quarter", "3 months", 1),
		"<shifted>", fmt.Sprintf("(date '%s' - (%s - 1) - make_interval(months => %s - 1))", a.Format(time.DateOnly), day, month),
		"<instant>", change+number("T%02d", 0, 23)+number(":%02d:00.000001Z", 0, 59),
		"<from>", zones.Draw(t, "from"), "<to>", zones.Draw(t, "to"),
		"<x>", rapid.StringMatching(`-?[0-9]{1,25}\.[0-9]{0,12}5`).Draw(t, "x"),
	)
}

func TestCalculatorsAgreeWithPostgreSQL(t *testing.T) {
	ctx := t.Context()
	conn, err := pgx.Connect(ctx, servers.Setting(t, "POSTGRES"))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(ctx)
	rapid.Check(t, func(t *rapid.T) {
		values := draw(t)
		for _, twin := range twins {
			inputs, expression := values.Replace("{"+twin[1]+"}"), values.Replace(twin[2])
			var want string
			if err := conn.QueryRow(ctx, "SELECT ("+expression+")::text", pgx.QueryExecModeSimpleProtocol).Scan(&want); err != nil {
				t.Fatalf("%s: %v", expression, err)
			}
			if got, err := calculate(twin[0], inputs); err != nil || got[0].Text != want {
				t.Fatalf("%s %s = %v, %v; PostgreSQL has %s", twin[0], inputs, got, err, want)
			}
		}
	})
}
