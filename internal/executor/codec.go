package executor

import (
	"errors"

	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// spelling is that of encoding/json, which takes twice as long to read it.
var spelling = json.JoinOptions(jsonv1.DefaultOptionsV1(), jsonv1.ReportErrorsWithLegacySemantics(false),
	// A MicroTime's own method starts a second decoder.
	json.WithUnmarshalers(json.UnmarshalFunc(func(text []byte, at *metav1.MicroTime) error { return at.Time.UnmarshalJSON(text) })))

// During an upgrade, an old executor must not run a plan of which it would pass over a part.
var wholly = json.JoinOptions(spelling, json.RejectUnknownMembers(true))

func decode(text []byte, into any) error { return json.Unmarshal(text, into, spelling) }

func decodeAssignment(text []byte) (*Assignment, error) {
	var assignment Assignment
	if err := json.Unmarshal(text, &assignment, wholly); err != nil || assignment.Plan == nil {
		return nil, errors.New("this executor cannot read the plan")
	}
	return &assignment, nil
}
