package manifest

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// kinds are the types of this API's documents, by name.
var kinds = func() map[string]reflect.Type {
	scheme := runtime.NewScheme()
	utilruntime.Must(v1alpha1.AddToScheme(scheme))
	known := maps.Clone(scheme.KnownTypes(v1alpha1.GroupVersion))
	maps.DeleteFunc(known, func(_ string, t reflect.Type) bool {
		return !reflect.PointerTo(t).Implements(reflect.TypeFor[v1alpha1.Object]())
	})
	return known
}()

// JSON is YAML, but for two of its escapes: \/, and a character beyond U+FFFF as a pair of \u.
var jsonEscape = regexp.MustCompile(`\\u[dD][89abAB]..\\u....|\\.`)

func (s *Set) parse(file string, data []byte) error {
	if json.Valid(bytes.TrimPrefix(data, []byte("\uFEFF"))) {
		data = jsonEscape.ReplaceAllFunc(data, func(escape []byte) []byte {
			var character string
			if len(escape) == 2 && escape[1] != '/' || json.Unmarshal([]byte(`"`+string(escape)+`"`), &character) != nil {
				return escape
			}
			return []byte(character)
		})
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var root yaml.Node
		if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		s.add(file, root.Content[0])
	}
}

var yamlError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)

func syntaxProblem(file string, err error) Problem {
	parts := yamlError.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	return Problem{File: file, Line: max(line, 1), Problem: fault.Problem{Code: fault.SyntaxInvalid, Message: parts[2]}}
}

func child(node *yaml.Node, key string) *yaml.Node {
	for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		if node.Content[i].Value == key {
			return node.Content[i+1]
		}
	}
	return &yaml.Node{Line: node.Line}
}

// add takes in one document, or a list of them.
func (s *Set) add(file string, node *yaml.Node) {
	apiVersion, kind := child(node, "apiVersion"), child(node, "kind")
	group, _, _ := strings.Cut(apiVersion.Value, "/")
	refuse := func(at *yaml.Node, path, message string) {
		s.unreadable = append(s.unreadable, Problem{File: file, Line: at.Line, Problem: fault.Problem{Code: fault.KindUnknown, Path: path, Message: message}})
	}
	ours := fault.Closest(group, maps.Keys(map[string]bool{v1alpha1.GroupVersion.Group: true})) != ""
	switch {
	case node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			s.add(file, item)
		}
	case strings.HasSuffix(kind.Value, "List"):
		s.add(file, child(node, "items"))
	case apiVersion.Value == "v1" && kind.Value == "Secret":
		s.addSecret(node)
	case !ours && (kinds[kind.Value] == nil || strings.Contains(apiVersion.Value, "/") || apiVersion.Value == "v1"):
	case apiVersion.Value != v1alpha1.GroupVersion.String():
		refuse(apiVersion, "apiVersion", "it must be "+v1alpha1.GroupVersion.String())
	case kinds[kind.Value] == nil:
		refuse(kind, "kind", "there is no kind "+strconv.Quote(kind.Value)+fault.Suggest(kind.Value, maps.Keys(kinds)))
	default:
		s.Documents = append(s.Documents, decode(file, node, kinds[kind.Value]))
	}
}

// addSecret keeps a Secret's values for `dp run -f`. What is wrong with one is for Kubernetes to say.
func (s *Set) addSecret(node *yaml.Node) {
	metadata := child(node, "metadata")
	for _, field := range []string{"data", "stringData"} {
		var values map[string]string
		_ = child(node, field).Decode(&values)
		for key, value := range values {
			if field == "data" {
				decoded, _ := base64.StdEncoding.DecodeString(value)
				value = string(decoded)
			}
			s.secrets[secretKey{child(metadata, "namespace").Value, child(metadata, "name").Value, key}] = value
		}
	}
}
