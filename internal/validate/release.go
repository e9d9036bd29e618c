package validate

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

const (
	maxNoteLength  = 2000
	maxTokenLength = 100
)

var hashPattern = regexp.MustCompile(`^[0-9a-f]{64}$`)

// versionRequest checks what a version asks for, beside its own number and body.
func (v *validator) versionRequest(kind string, request *v1alpha1.VersionRequest) {
	code := fault.RequestInvalid.In(kind)
	v.reviewed(code, "spec", request.Dependencies, request.Members)
	if action := request.Action; action != nil {
		oneOf(v, code, "spec.action.type", action.Type,
			v1alpha1.ActionDiscard, v1alpha1.ActionRestore, v1alpha1.ActionSwitch, v1alpha1.ActionRelease)
		v.atMost(code, "spec.action.token", action.Token, maxTokenLength)
	}
}

func (v *validator) reviewed(code fault.Code, path string, dependencies []v1alpha1.Digest, members []v1alpha1.Ref) {
	hashed := map[v1alpha1.Ref]bool{}
	for i, dependency := range dependencies {
		v.digest(code, item(path+".dependencies", i), dependency)
		if hashed[dependency.Normal()] {
			v.refuse(code, item(path+".dependencies", i), "%s is listed twice", dependency.Normal())
		}
		hashed[dependency.Normal()] = true
	}
	for i, member := range members {
		if !hashed[member.Normal()] {
			v.refuse(code, item(path+".members", i), "%s is not among the dependencies, which hold its hash", member.Normal())
		}
	}
}

func (v *validator) digest(code fault.Code, path string, digest v1alpha1.Digest) {
	kinds := make([]string, len(v1alpha1.Families))
	for i, family := range v1alpha1.Families {
		kinds[i] = family.Kind
	}
	oneOf(v, code, path+".kind", digest.Kind, kinds...)
	v.pin(path, digest.Pin)
	if !hashPattern.MatchString(digest.Hash) {
		v.refuse(code, path+".hash", "give the 64 hexadecimal digits of the body's status.hash")
	}
}

func (v *validator) releaseRequest(spec *v1alpha1.ReleaseRequestSpec) {
	code := fault.ReleaseRequestInvalid
	if strings.TrimSpace(spec.Note) == "" {
		v.refuse(code, "spec.note", "it is missing; tell the releaser what changed, and why")
	}
	v.atMost(code, "spec.note", spec.Note, maxNoteLength)
	v.digest(code, "spec.draft", spec.Draft)
	v.reviewed(code, "spec", spec.Dependencies, spec.Members)

	decision := spec.Decision
	if decision == nil {
		return
	}
	switch {
	case decision.Reject == (decision.Approve != ""):
		v.refuse(code, "spec.decision", "give either approve or reject")
	case decision.Reject && strings.TrimSpace(decision.Comment) == "":
		v.refuse(code, "spec.decision.comment", "it is missing; tell the author why")
	case !decision.Reject && decision.Approve != spec.Hash():
		v.refuse(code, "spec.decision.approve", "this is not the request's status.hash: review the request again")
	}
	v.atMost(code, "spec.decision.comment", decision.Comment, maxNoteLength)
	v.reason("spec.decision.reason", decision.Reason)
}

func (v *validator) atMost(code fault.Code, path, text string, limit int) {
	if length := utf8.RuneCountInString(text); length > limit {
		v.refuse(code, path, "it has %d characters; the most is %d", length, limit)
	}
}
