package manifest_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/manifest"
)

func TestAnEncodedBodyKeepsItsHashThroughKubectlAndThroughRead(t *testing.T) {
	piece := rapid.SampledFrom([]string{" ", "\n", "\t", "\r", "#", ": ", "- ", "n", "on", "null", "~", "1", "0", ".", "e", "_", "x", "2026-01-01", "'", `"`, "---", "<<", "=", "é", "\u0085", "\x7f"})
	text := rapid.Map(rapid.SliceOfN(piece, 0, 5), func(pieces []string) string { return strings.Join(pieces, "") })
	value := rapid.OneOf(text.AsAny(), rapid.Int64().AsAny(), rapid.Float64().AsAny(), rapid.Bool().AsAny())
	rapid.Check(t, func(t *rapid.T) {
		raw, _ := json.Marshal(value.Draw(t, "value"))
		written := &v1alpha1.Pipeline{}
		written.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(v1alpha1.KindPipeline))
		written.Spec.Nodes = []v1alpha1.Node{{SQL: text.Draw(t, "sql"), DependsOn: []string{text.Draw(t, "item")}}}
		written.Spec.Parameters = map[string]v1alpha1.Parameter{text.Draw(t, "key"): {Default: &apiextensionsv1.JSON{Raw: raw}}}
		encoded, err := manifest.Encode(written)
		if err != nil {
			t.Fatal(err)
		}

		var byKubectl v1alpha1.Pipeline
		asJSON, err := yaml.YAMLToJSON(encoded)
		if err != nil || json.Unmarshal(asJSON, &byKubectl) != nil {
			t.Fatalf("%v\n%s", err, encoded)
		}
		set, _ := manifest.Read([]string{"-"}, bytes.NewReader(encoded))
		for _, read := range []v1alpha1.Member{&byKubectl, set.Documents[0].Object.(v1alpha1.Member)} {
			if v1alpha1.Hash(read.Definition()) != v1alpha1.Hash(written.Definition()) {
				t.Fatalf("%+v was read from\n%s", read.Definition(), encoded)
			}
		}
	})
}
