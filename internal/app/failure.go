package app

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
	"github.com/datapipelines-dev/datapipelines/internal/project"
	"github.com/datapipelines-dev/datapipelines/internal/wire"
)

const (
	maxCauses  = 16
	maxMessage = 16 << 10
)

// Failure is an error as every surface gives it.
type Failure struct {
	Code        fault.Code `json:"code"`
	Message     string     `json:"message" doc:"What is wrong, where, and what to do."`
	UserMessage string     `json:"user_message" doc:"Safe to show to anyone."`
	Details     Details    `json:"details"`
	CausedBy    []string   `json:"caused_by" doc:"The causes, from the outermost to the root."`
	DocURL      string     `json:"doc_url"`
}

// Details is what a client needs to act on a failure.
type Details struct {
	Problems  fault.Problems         `json:"problems,omitempty" doc:"Every problem of the input."`
	Execution *Execution             `json:"execution,omitempty" doc:"The run that failed, or that is still under way."`
	Current   *Document              `json:"current,omitempty" doc:"After a conflict, the working copy as it is now."`
	Checks    []v1alpha1.CheckResult `json:"checks,omitempty" doc:"What a release's checks observed."`
	Roots     []string               `json:"roots,omitempty" doc:"The top-level folders that there are."`
	// ChangedFiles come from a project.Stale.
	ChangedFiles []string `json:"changed_files,omitempty" doc:"The files that have changed since they were read."`
}

// detailed is an error that has Details.
type detailed struct {
	error
	Details
}

func (d detailed) Unwrap() error { return d.error }

// ours reports whether a failure's message may name the installation's hosts and users.
func ours(code fault.Code) bool {
	return slices.Contains([]fault.Code{fault.Internal, fault.ClusterUnavailable, fault.RecordUnavailable, fault.RequestTimeout}, code)
}

// Describe makes an error fit to leave the pod.
func Describe(err error) Failure {
	err = classify(err)
	entry := fault.CodeOf(err).Entry()
	failure := Failure{Code: entry.Code, Message: entry.Meaning, UserMessage: entry.UserMessage, DocURL: "/skill/errors.md"}
	if with, ok := errors.AsType[detailed](err); ok {
		failure.Details = with.Details
	}
	if ours(entry.Code) {
		return failure
	}
	failure.Message = fault.Cut(err.Error(), maxMessage)
	failure.Details.ChangedFiles, _ = errors.AsType[project.Stale](err)
	failure.Details.Problems, _ = errors.AsType[fault.Problems](err)
	// A cause that the message does not quote was left out of it on purpose.
	for said, cause := err.Error(), errors.Unwrap(err); cause != nil && len(failure.CausedBy) < maxCauses; cause = errors.Unwrap(cause) {
		if text := cause.Error(); text != said && strings.Contains(said, text) {
			failure.CausedBy, said = append(failure.CausedBy, fault.Cut(text, maxMessage)), text
		}
	}
	return failure
}

// classify gives a code to what Kubernetes or a deadline has made fail.
func classify(err error) error {
	if fault.CodeOf(err) != fault.Internal {
		return err
	}
	err = lifecycle.Refusal(err)
	status, answered := errors.AsType[*apierrors.StatusError](err)
	_, unreachable := errors.AsType[*url.Error](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fault.RequestTimeout.Default(err)
	case apierrors.IsInvalid(err), apierrors.IsBadRequest(err):
		return fault.FieldInvalid.Default(err)
	case apierrors.IsRequestEntityTooLargeError(err), answered && strings.Contains(status.Error(), "request is too large"):
		return fault.BodyTooLarge.Errorf("the object is larger than Kubernetes stores")
	case unreachable, answered && status.ErrStatus.Code >= http.StatusTooManyRequests:
		return fault.ClusterUnavailable.Default(err)
	default:
		return err
	}
}

// explain classifies an error, and turns the paths of a manifest's problems into those of the input.
func (op *Operation) explain(err error) error {
	err = classify(err)
	problems, listed := errors.AsType[fault.Problems](err)
	if !listed {
		return err
	}
	problems = slices.Clone(problems)
	for i := range problems {
		problems[i].Path = op.rename(problems[i].Path)
	}
	return problems
}

func (op *Operation) rename(path string) string {
	inSpec, ofManifest := strings.CutPrefix(path, "spec.")
	switch {
	case path == "metadata.name" && op.Definition != nil:
		return "id"
	case path == "metadata.name":
		return "name"
	case !ofManifest:
		return path
	case op.Definition != nil:
		if renamed, found := wire.Path(op.Definition, strings.TrimPrefix(inSpec, "definition.")); found {
			return "definition." + renamed
		}
	}
	renamed, _ := wire.Path(op.Input, inSpec)
	return renamed
}
