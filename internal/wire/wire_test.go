package wire_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"pgregory.net/rapid"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/wire"
)

func TestFieldsAreRenamedAndKeysAndValuesAreNot(t *testing.T) {
	g := NewWithT(t)
	const text = `{"display_name":"a < b","parameters":{"startDate":{"default":{"keepMe":0.10000000000000000001}}},` +
		`"checks":[{"expected":{"row_count":0}},{"expected":{"rows":[]}}]}`
	var definition v1alpha1.PipelineDefinition
	g.Expect(wire.Unmarshal([]byte(text), &definition)).To(BeEmpty())
	g.Expect(string(wire.Marshal(definition))).To(Equal(text))
	g.Expect(json.Marshal(definition)).To(And(ContainSubstring(`"displayName"`), ContainSubstring(`"rowCount":0`)))

	path, _ := wire.Path(reflect.TypeFor[v1alpha1.PipelineDefinition](), "parameters.startDate.constraints.oneOf[2]")
	g.Expect(path).To(Equal("parameters.startDate.constraints.one_of[2]"))
}

func TestABodyKeepsItsHashThroughTheWire(t *testing.T) {
	text := rapid.StringMatching(`[^\x00]{0,8}`)
	rapid.Check(t, func(t *rapid.T) {
		value, _ := json.Marshal(text.Draw(t, "value"))
		sent := &v1alpha1.PipelineDefinition{
			Description: text.Draw(t, "description"),
			Settings:    v1alpha1.Settings{MaxParallelNodes: rapid.Int32().Draw(t, "parallel")},
			Parameters:  map[string]v1alpha1.Parameter{text.Draw(t, "name"): {Default: &apiextensionsv1.JSON{Raw: value}, Scale: rapid.Ptr(rapid.Int32(), true).Draw(t, "scale")}},
			Nodes:       []v1alpha1.Node{{DependsOn: rapid.SliceOf(text).Draw(t, "after"), Output: &v1alpha1.Output{}}},
		}
		received := &v1alpha1.PipelineDefinition{}
		if problems := wire.Unmarshal(wire.Marshal(sent), received); len(problems) > 0 || v1alpha1.Hash(received) != v1alpha1.Hash(sent) {
			t.Fatalf("%s became %s: %v", wire.Marshal(sent), wire.Marshal(received), problems)
		}
	})
}

func TestEveryMistakeIsListedWithItsPath(t *testing.T) {
	problems := wire.Unmarshal([]byte(`{"nodes": [{"id": 1, "dependsOn": []}, 7], "settings": {"max_parallel_nodes": 1.5}}`), &v1alpha1.PipelineDefinition{})
	NewWithT(t).Expect(problems).To(HaveExactElements(
		HaveField("Path", "nodes[0].dependsOn"), HaveField("Path", "nodes[0].id"), HaveField("Path", "nodes[1]"), HaveField("Path", "settings.max_parallel_nodes")))
}

func TestAListOfTooManyObjectsIsRefusedBeforeRoomIsMadeForIt(t *testing.T) {
	g := NewWithT(t)
	var definition v1alpha1.PipelineDefinition
	problems := wire.Unmarshal([]byte(`{"nodes": [`+strings.Repeat("{},", 50_000)+`{}]}`), &definition)
	g.Expect(problems).To(HaveExactElements(HaveField("Path", "nodes")))
	g.Expect(definition.Nodes).To(BeNil())
}
