package v1alpha1_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

func hashOf(t *testing.T, document string) string {
	t.Helper()
	var definition v1alpha1.PipelineDefinition
	if err := json.Unmarshal([]byte(document), &definition); err != nil {
		t.Fatal(err)
	}
	return v1alpha1.Hash(&definition)
}

// Every release is known by its hash. If this fails, the change would cut them all off from their bodies.
func TestTheCanonicalFormNeverChanges(t *testing.T) {
	document := `{
		"nodes": [{"type": "DQL", "id": "a", "sql": "SELECT '<é\u2028\\\"'\n\t", "template": {"version": 2, "id": "x/y"}}],
		"settings": {"timeout": "1m", "tempdb": {"config": {}}},
		"parameters": {"b": {"default": 1.50}, "a": {"default": 1e21, "scale": 0}},
		"checks": [{"parameters": {"a": null}, "expected": {"rows": [[null, -0.0, 9007199254740993, 1e-7, false]]}}]
	}`
	canonical := `{"checks":[{"expected":{"rows":[[null,0,9007199254740993,0.0000001,false]]}}],` +
		`"nodes":[{"id":"a","sql":"SELECT '<é` + "\u2028" + `\\\"'\u000a\u0009","template":{"id":"x/y","version":2},"type":"DQL"}],` +
		`"parameters":{"a":{"default":1000000000000000000000,"scale":0},"b":{"default":1.5}},"settings":{"timeout":"1m"}}`
	if got, want := hashOf(t, document), fmt.Sprintf("%x", sha256.Sum256([]byte(canonical))); got != want {
		t.Errorf("the hash is %s, not %s", got, want)
	}
}

func TestBodiesThatMeanDifferentThingsHaveDifferentHashes(t *testing.T) {
	seen := map[string]string{}
	for _, expected := range []string{`{}`, `{"rows":[]}`, `{"rows":[[]]}`, `{"rowCount":0}`, `{"value":0}`, `{"value":"0"}`, `{"value":""}`, `{"value":false}`} {
		hash := hashOf(t, `{"checks":[{"expected":`+expected+`}]}`)
		if other, taken := seen[hash]; taken {
			t.Errorf("%s and %s have the same hash", other, expected)
		}
		seen[hash] = expected
	}
}

func TestAFieldThatIsAddedLaterChangesNoHash(t *testing.T) {
	seen := map[reflect.Type]bool{}
	var check func(reflect.Type)
	check = func(of reflect.Type) {
		if kind := of.Kind(); kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map {
			check(of.Elem())
		}
		if of.Kind() != reflect.Struct || seen[of] || !strings.HasSuffix(of.PkgPath(), "v1alpha1") {
			return
		}
		seen[of] = true
		if text, _ := json.Marshal(reflect.Zero(of).Interface()); string(text) != "{}" {
			t.Errorf("an empty %s is %s: each field needs omitempty or omitzero", of.Name(), text)
		}
		for field := range of.Fields() {
			check(field.Type)
		}
	}
	for _, family := range v1alpha1.Families {
		check(reflect.TypeOf(family.NewWorkingCopy().Definition()))
	}
}

func TestTheStoredFormsOfADashboardsFamiliesNeverChange(t *testing.T) {
	const view = `"kpi":{"comparison":"c","format":{"decimals":0,"percent":true,"prefix":"p","suffix":"s"},"value":"v"},` +
		`"plotly":{"data":[{"xsrc":"x"}],"layout":{"bargap":0.5},"splitBy":"s"},`
	for kind, canonical := range map[string]string{
		v1alpha1.KindVisualization: `{` + view + `"table":{"columns":[{"label":"l","name":"n"}],"pageSize":5}}`,
		v1alpha1.KindParameterSet: `{"parameters":[{"defaultFrom":{"source":"s","sql":"q"},"disabledWhen":"d","hiddenWhen":"h","label":"l","list":true,` +
			`"name":"n","options":[{"label":"l","value":1}],"optionsFrom":{"template":{"id":"a/b","version":1}},"type":"INTEGER"}]}`,
		v1alpha1.KindDashboard: `{"checkWith":{"caller":{"a":"b"},"values":{"c":1}},"parameterSet":{"id":"a/b"},"previewDrafts":true,` +
			`"sources":[{"id":"s","parameters":{"p":1},"pipeline":{"id":"a/c"}}],` +
			`"tiles":[{"column":1,"height":2,"id":"t",` + view + `"row":3,"source":"s","table":{},"title":"t","visualization":{"id":"a/d"},"width":4}]}`,
	} {
		definition := v1alpha1.FamilyOf(kind).NewWorkingCopy().Definition()
		if err := json.Unmarshal([]byte(canonical), definition); err != nil {
			t.Fatal(err)
		}
		if got, want := v1alpha1.Hash(definition), fmt.Sprintf("%x", sha256.Sum256([]byte(canonical))); got != want {
			t.Errorf("the hash of the %s is %s, not %s", kind, got, want)
		}
	}
}
