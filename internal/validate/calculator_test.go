package validate_test

import "testing"

func TestOneMistakeInACalculatorIsOneProblem(t *testing.T) {
	const (
		week   = "{id: a, type: CALCULATOR, kind: iso_week, inputs: {date: $current_date}, "
		window = "{id: a, type: CALCULATOR, kind: trailing_periods, inputs: {date: $current_date, unit: day}, "
		reader = "{id: b, type: CALCULATOR, kind: iso_year, inputs: {date: $k}, contextKey: y, "
	)
	for nodes, want := range map[string]string{
		"{id: a, type: CALCULATOR, kind: iso_weak, contextKey: k}, " + reader + "}":                `spec.nodes[0].kind: there is no calculator "iso_weak"; did you mean`,
		"{id: a, type: CALCULATOR, kind: iso_week, contextKey: k}":                                 "spec.nodes[0].inputs.date: it is missing",
		"{id: a, type: CALCULATOR, kind: iso_week, inputs: {date: 3}, contextKey: k}":              "spec.nodes[0].inputs.date: 3 is not a DATE",
		"{id: a, type: CALCULATOR, kind: if_null, inputs: {value: $k, default: 1}, contextKey: k}": "spec.nodes[0].dependsOn: a uses the key k",
		reader + "}":                        "spec.nodes[0].inputs: it uses the parameter k",
		week + "}":                          "spec.nodes[0].contextKey: iso_week gives one value",
		week + "contextKey: time_zone}":     "spec.nodes[0].contextKey: time_zone is already",
		week + "contextKey: k, source: pg}": "spec.nodes[0].source: a CALCULATOR node has no source",
		week + "contextKey: k, output: {target: caller}}":            "spec.nodes[0].output: a CALCULATOR node has no rows",
		window + "contextKeys: {start: k}}":                          "spec.nodes[0].contextKeys: trailing_periods gives start and end",
		window + "contextKeys: {start: k, end: k}}":                  "spec.nodes[0].contextKeys.end: k is already",
		window + "contextKeys: {start: k, end: l}}, " + reader + "}": "spec.nodes[1].dependsOn: b uses the key k, but does not depend on a",
		reader + "dependsOn: [a]}, " + week + "contextKey: k}":       "spec.nodes[0].inputs.date: $k is INTEGER, and DATE is needed",
		"{" + query + "sql: SELECT 1, contextKey: k}":                "spec.nodes[0].contextKey: a DQL node has no contextKey",
	} {
		expectOneProblem(t, document("Pipeline", "test.p", "nodes: ["+nodes+"]"), want)
	}
}
