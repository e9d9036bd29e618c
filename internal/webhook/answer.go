package webhook

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
	"github.com/datapipelines-dev/datapipelines/internal/validate"
)

// An answer stays within what an API server passes on.
const (
	maxProblems = 500
	maxWarnings = 15
	maxWarning  = 256
)

// validate fails with all of a document's problems if any is its own. Those that depend on another
// object only warn: Flux dry-runs a whole batch first, so denying them would deadlock a repository.
func (a *Admission) validate(ctx context.Context, w *write) (fault.Problems, error) {
	snapshot, err := a.Reader.For(ctx, w.object)
	if err != nil {
		return nil, err
	}
	problems := validate.Object(w.object, snapshot, snapshot.Workspace.Limits())
	if table, ok := w.object.(*v1alpha1.LakeTable); ok {
		lakes, err := a.Reader.Namesakes(ctx, table.Namespace, lifecycle.TableKey(table))
		if err != nil {
			return nil, err
		}
		problems = lakes.Check(table)
	}
	if workspace, ok := w.object.(*v1alpha1.Workspace); ok {
		_, beyondPolicy := a.Reader.Policy.Apply(&workspace.Spec)
		problems = append(problems, beyondPolicy...)
	}
	if _, frozen := w.old.(v1alpha1.Version); frozen {
		problems = slices.DeleteFunc(problems, func(p fault.Problem) bool { return strings.HasPrefix(p.Path, "spec.definition") })
	}
	if own, _ := problems.Split(); len(own) > 0 {
		return nil, problems
	}
	if recurring, ok := w.object.(v1alpha1.Recurring); ok {
		problems = append(problems, a.releaseProblems(ctx, recurring)...)
	}
	if published, ok := w.object.(*v1alpha1.Endpoint); ok {
		problems = append(problems, a.endpointProblems(ctx, published)...)
	}
	return problems, nil
}

// deny gives each problem as a cause too, which kubectl lists and from which a client reads its code.
func deny(request admission.Request, err error) admission.Response {
	status := metav1.Status{
		Code: http.StatusForbidden, Reason: metav1.StatusReasonForbidden,
		Details: &metav1.StatusDetails{Group: request.Kind.Group, Kind: request.Kind.Kind, Name: request.Name},
	}
	problems, invalid := errors.AsType[fault.Problems](err)
	switch code := fault.CodeOf(err); {
	case invalid:
		status.Code, status.Reason = http.StatusUnprocessableEntity, metav1.StatusReasonInvalid
	case code == fault.Internal:
		return admission.Errored(http.StatusInternalServerError, err)
	default:
		problems = fault.Problems{{Code: code, Message: err.Error()}}
	}
	problems = atMost(problems, maxProblems)
	status.Message = problems.Error()
	for _, problem := range problems {
		path := problem.Path
		problem.Path = ""
		status.Details.Causes = append(status.Details.Causes, metav1.StatusCause{Type: metav1.CauseType(problem.Code), Field: path, Message: problem.String()})
	}
	return admission.Response{AdmissionResponse: admissionv1.AdmissionResponse{Result: &status}}
}

// warningLines makes each problem one line. The API server drops a warning that has a control character.
func warningLines(problems fault.Problems) (lines []string) {
	breaks := func(c rune) bool { return unicode.IsSpace(c) || unicode.IsControl(c) }
	for _, problem := range atMost(problems, maxWarnings) {
		problem.Message = fault.Cut(problem.Message, maxWarning)
		lines = append(lines, strings.Join(strings.FieldsFunc(problem.String(), breaks), " "))
	}
	return lines
}

func atMost(problems fault.Problems, limit int) fault.Problems {
	if len(problems) <= limit {
		return problems
	}
	more := fault.Problem{Code: problems[limit].Code, Path: "spec", Message: fmt.Sprintf("and %d more problems", len(problems)-limit)}
	return append(problems[:limit:limit], more)
}
