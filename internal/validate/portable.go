package validate

import (
	"regexp"
	"slices"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// field is a set of classes of field, each of which may hold more than the one before.
type field uint8

const (
	inDatasources field = 1 << iota // the name of a datasource
	inNames                         // the name of a node or a table
	inValues                        // a parameter's default
	inText                          // SQL and prose
)

// environmentValues are what would tie a definition to one environment, and where each is looked for.
var environmentValues = []struct {
	what    string
	where   field
	pattern *regexp.Regexp
}{
	{"a credential", inDatasources | inNames | inValues | inText,
		regexp.MustCompile(`(?i)[a-z]://[^\s/:@'"]*:[^\s/@'"%]+@|\bdpk_[a-z0-9]+\.[\w-]{16}|\b(host|user|dbname)=\S+.*\bpassword=[^\s:'"{]`)},
	{"a credential", inDatasources | inNames | inValues, regexp.MustCompile(`(?i)\b(password|passwd|pwd|secret|token|api_?key)\s*=|\bdpk_`)},
	{"a URL", inDatasources | inNames | inValues, regexp.MustCompile(`(?i)[a-z0-9]://|^jdbc:`)},
	{"a UUID", inDatasources | inNames | inValues, regexp.MustCompile(`(?i)[0-9a-f]{8}([-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}`)},
	{"a host", inDatasources | inNames | inValues, regexp.MustCompile(
		`(?i)^(localhost|\d{1,3}(\.\d{1,3}){3}|\[[0-9a-f:]+\]|([a-z0-9-]+\.){2,}(com|net|org|io|cloud|internal|local|svc))(:\d+)?(/.*)?$`)},
	{"a host", inDatasources, regexp.MustCompile(`(?i):\d+(/.*)?$|\.(com|net|org|io|internal|local|lan|corp)$`)},
	{"a path", inDatasources | inNames, regexp.MustCompile(`^(/|[a-zA-Z]:\\)`)},
	{"the name of an environment", inDatasources, regexp.MustCompile(`(?i)^(dev|staging|prod|production)$`)},
}

// portable refuses a value that belongs to one environment. The message does not repeat it, since
// it may be a credential.
func (v *validator) portable(path, value string, class field) bool {
	for _, known := range environmentValues {
		if known.where&class != 0 && known.pattern.MatchString(value) {
			advice := "name a Datasource, which holds what differs between environments"
			if class == inValues {
				advice = "give it when the pipeline is run"
			}
			v.refuse(fault.EnvironmentValue, path, "this holds %s, and a definition must mean the same everywhere; %s", known.what, advice)
			return false
		}
	}
	return true
}

func (v *validator) prose(path, displayName, description string) {
	v.portable(path+".displayName", displayName, inText)
	v.portable(path+".description", description, inText)
}

func (v *validator) portableValue(path string, value datatype.Value) bool {
	return value.Type != datatype.String ||
		!slices.ContainsFunc(value.Items(), func(item datatype.Value) bool { return !v.portable(path, item.Text, inValues) })
}
