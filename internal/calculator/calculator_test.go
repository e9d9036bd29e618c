package calculator_test

import (
	"encoding/json"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/datapipelines-dev/datapipelines/internal/calculator"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

var context = map[string]datatype.Value{
	"fiscal_start": {Type: datatype.String, Text: "04-06"},
	"week_start":   {Type: datatype.String, Text: "monday"},
	"day":          {Type: datatype.Date, Text: "2026-08-14"},
	"never":        {Type: datatype.Date, Null: true},
	"forever":      {Type: datatype.Date, Text: "infinity"},
	"count":        {Type: datatype.BigInteger, Text: "3"},
	"huge":         {Type: datatype.BigInteger, Text: "9007199254740993"},
	"real":         {Type: datatype.Decimal, Float: true, Text: "0.10000000149011612"},
	"nothing":      {Type: datatype.Integer, Null: true},
	"closed":       datatype.ListOf(datatype.Date, []datatype.Value{{Type: datatype.Date, Text: "2026-08-17"}}),
}

func calculate(name, inputs string) ([]datatype.Value, error) {
	kind, err := calculator.Find(name)
	if err != nil {
		return nil, err
	}
	var written map[string]apiextensionsv1.JSON
	if err := json.Unmarshal([]byte(inputs), &written); err != nil {
		return nil, err
	}
	call, problems := kind.Bind(written, func(key string) datatype.Value { return context[key] })
	if len(problems) > 0 {
		return nil, problems
	}
	return call.Run()
}

func texts(values []datatype.Value) []string {
	spelled := make([]string, len(values))
	for i, value := range values {
		if spelled[i] = value.Text; value.Null {
			spelled[i] = "NULL"
		}
	}
	return spelled
}

func TestEveryExampleOfTheCatalogHolds(t *testing.T) {
	g := NewWithT(t)
	g.Expect(calculator.Catalog()).To(HaveLen(24))
	for _, kind := range calculator.Catalog() {
		g.Expect(calculate(kind.Name, kind.Example.Inputs)).To(WithTransform(texts, Equal(kind.Example.Outputs)), kind.Name)
	}
}

func TestEdgesHaveTheDocumentedAnswers(t *testing.T) {
	for _, c := range [][3]string{
		{"fiscal_year", `{"date": "2026-04-05"}`, "INTEGER 2025"},
		{"fiscal_year", `{"date": "2026-04-06"}`, "INTEGER 2026"},
		{"fiscal_year", `{"date": "2027-02-28", "fiscal_start": "02-29"}`, "INTEGER 2027"},
		{"fiscal_year", `{"date": "2028-02-28", "fiscal_start": "02-29"}`, "INTEGER 2027"},
		{"fiscal_quarter", `{"date": "0001-01-01", "fiscal_start": "12-31"}`, "INTEGER 1"},
		{"period_start", `{"date": "2027-03-01", "unit": "quarter", "mode": "fiscal", "fiscal_start": "08-31"}`, "DATE 2027-02-28"},
		{"period_end", `{"date": "2027-03-01", "unit": "quarter", "mode": "fiscal", "fiscal_start": "08-31"}`, "DATE 2027-05-30"},
		{"period_start", `{"date": "$day", "unit": "MONTH", "mode": "fiscal"}`, "DATE 2026-08-01"},
		{"period_end", `{"date": "9999-12-01", "unit": "year"}`, "DATE 9999-12-31"},
		{"prior_period", `{"date": "$day", "unit": "year", "mode": "fiscal", "offset": "$count"}`, "DATE 2023-04-06"},
		{"trailing_periods", `{"date": "$day", "unit": "week", "week_start": "Sunday"}`, "DATE 2026-08-02 2026-08-08"},
		{"trailing_periods", `{"date": "$never", "unit": "week"}`, "DATE NULL NULL"},
		{"add_business_days", `{"date": "2026-08-15", "days": 0}`, "DATE 2026-08-15"},
		{"add_business_days", `{"date": "$day", "days": 1, "holidays": ["$closed", "2026-08-18"]}`, "DATE 2026-08-19"},
		{"add_business_days", `{"date": "$day", "days": 1, "weekend_days": []}`, "DATE 2026-08-15"},
		{"date_format", `{"date": "$day", "format": "EEEE, d MMMM ''yy 'o''clock' QQQ QQQQ é"}`, "STRING Friday, 14 August '26 o'clock Q3 3rd quarter é"},
		{"date_parse", `{"text": "4 AUG 26", "format": "d MMM yy"}`, "DATE 2026-08-04"},
		{"date_parse", `{"text": "2026-W53-5", "format": "YYYY-'W'ww-e"}`, "DATE 2027-01-01"},
		{"tz_shift", `{"timestamp": "2027-03-28T02:30:00Z", "from_zone": "UTC", "to_zone": "Europe/Berlin"}`, "TIMESTAMP 2027-03-28T01:30:00.000000Z"},
		{"tz_shift", `{"timestamp": "2027-10-31T02:30:00Z", "from_zone": "UTC", "to_zone": "Europe/Berlin"}`, "TIMESTAMP 2027-10-31T00:30:00.000000Z"},
		{"tz_shift", `{"timestamp": "2027-03-14T02:30:00Z", "from_zone": "UTC", "to_zone": "America/New_York"}`, "TIMESTAMP 2027-03-14T07:30:00.000000Z"},
		{"tz_shift", `{"timestamp": "2027-11-07T01:30:00Z", "from_zone": "UTC", "to_zone": "America/New_York"}`, "TIMESTAMP 2027-11-07T05:30:00.000000Z"},
		{"round", `{"value": 2.345, "mode": "half_even"}`, "DECIMAL 2.34"},
		{"round", `{"value": -2.355, "mode": "half_even"}`, "DECIMAL -2.36"},
		{"round", `{"value": -2.345, "mode": "half_down"}`, "DECIMAL -2.34"},
		{"round", `{"value": -2.341, "mode": "up"}`, "DECIMAL -2.35"},
		{"round", `{"value": -0.001}`, "DECIMAL 0.00"},
		{"round", `{"value": "$huge", "places": -1}`, "BIGDECIMAL 9007199254740990"},
		{"coalesce", `{"values": ["$never", "2026/1/2"]}`, "DATE 2026-01-02"},
		{"coalesce", `{"values": ["$nothing"]}`, "INTEGER NULL"},
		{"if_null", `{"value": "$nothing", "default": 1.5}`, "DECIMAL 1.5"},
		{"if_null", `{"value": "$$5", "default": "none"}`, "STRING $5"},
		{"map", `{"value": "$count", "from": [1, 3.0], "to": [false, true]}`, "BOOLEAN true"},
		{"map", `{"value": "$nothing", "from": [0, null], "to": ["zero", "none"]}`, "STRING none"},
		{"map", `{"value": 2, "from": [1], "to": ["2026-01-01"], "default": "$day"}`, "DATE 2026-08-14"},
		{"map", `{"value": 2, "from": [1], "to": ["one"]}`, "STRING NULL"},
	} {
		values, err := calculate(c[0], c[1])
		if err != nil {
			t.Errorf("%s %s: %v", c[0], c[1], err)
		} else if got := string(values[0].Type) + " " + strings.Join(texts(values), " "); got != c[2] {
			t.Errorf("%s %s = %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestAKeyFromAFloatIsStillBoundAsOneAfterItIsChosen(t *testing.T) {
	NewWithT(t).Expect(calculate("if_null", `{"value": "$real", "default": 0}`)).To(HaveExactElements(context["real"]))
}

func TestMistakesAreRefusedByName(t *testing.T) {
	for _, c := range []struct {
		kind, inputs string
		code         fault.Code
		says         string
	}{
		{"add_day", `{}`, fault.CalculatorUnknown, `did you mean "add_days"`},
		{"add_days", `{"date": "$day"}`, fault.CalculatorInputMissing, "inputs.days"},
		{"iso_week", `{"date": "$day", "dat": 1}`, fault.CalculatorInputUnknown, `did you mean "date"`},
		{"iso_week", `{"date": "$count"}`, fault.CalculatorInputMismatch, "$count is BIGINTEGER"},
		{"iso_week", `{"date": "$closed"}`, fault.CalculatorInputMismatch, "is a list"},
		{"iso_week", `{"date": "2026-02-30"}`, fault.CalculatorInputMismatch, "no such day"},
		{"round", `{"value": "$day"}`, fault.CalculatorInputMismatch, "$day is DATE"},
		{"round", `{"value": 1, "places": 1000000}`, fault.CalculatorInputMismatch, "inputs.places"},
		{"coalesce", `{"values": ["$day", "$count"]}`, fault.CalculatorInputMismatch, "inputs.values[1]"},
		{"date_trunc", `{"date": "$day", "unit": "hour"}`, fault.CalculatorInputMismatch, "not one of day"},
		{"fiscal_year", `{"date": "$day", "fiscal_start": "02-30"}`, fault.CalculatorInputMismatch, "such as 04-01"},
		{"date_format", `{"date": "$day", "format": "yyyy-mm-dd"}`, fault.CalculatorInputMismatch, "mm is not a part of a date"},
		{"date_format", `{"date": "$day", "format": "yyyy 'open"}`, fault.CalculatorInputMismatch, "single quotes"},
		{"date_parse", `{"text": "x", "format": "YYYY-MM-dd"}`, fault.CalculatorInputMismatch, "whole date"},
		{"tz_shift", `{"timestamp": "2026-01-01", "from_zone": "Local", "to_zone": "UTC"}`, fault.CalculatorInputMismatch, "name of a time zone"},
		{"date_parse", `{"text": "20260230", "format": "yyyyMMdd"}`, fault.CalculatorFailed, "not a date"},
		{"date_parse", `{"text": "Mon 2026-08-14", "format": "E yyyy-MM-dd"}`, fault.CalculatorFailed, "not a date"},
		{"iso_week", `{"date": "$forever"}`, fault.CalculatorFailed, "infinity"},
		{"add_days", `{"date": "$day", "days": "$huge"}`, fault.CalculatorFailed, "32 bits"},
		{"add_months", `{"date": "$day", "months": -2147483648}`, fault.CalculatorFailed, "years 1 to 9999"},
		{"prior_period", `{"date": "$day", "unit": "year", "offset": 2147483647}`, fault.CalculatorFailed, "years 1 to 9999"},
		{"add_business_days", `{"date": "$day", "days": 2147483647}`, fault.CalculatorFailed, "years 1 to 9999"},
		{"percent_change", `{"current": 1, "previous": "0.00"}`, fault.CalculatorFailed, "previous is zero"},
		{"map", `{"value": 1, "from": [1, 2], "to": [1]}`, fault.CalculatorFailed, "pairs"},
	} {
		if _, err := calculate(c.kind, c.inputs); fault.CodeOf(err) != c.code || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s %s: got %v, want %s with %q", c.kind, c.inputs, err, c.code, c.says)
		}
	}
}
