package validate

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

const (
	maxIDLength     = 200
	minReasonLength = 10
	maxReasonLength = 2000
)

var (
	// A segment starts and ends as a Kubernetes name must, so that every id has an object's name.
	idPattern         = regexp.MustCompile(`^[a-z0-9]([a-z0-9_]{0,61}[a-z0-9])?(/[a-z0-9]([a-z0-9_]{0,61}[a-z0-9])?){1,9}$`)
	identifierPattern = regexp.MustCompile(`^[a-z0-9_]{1,63}$`)
)

func (v *validator) workingCopy(object v1alpha1.WorkingCopy) {
	name := object.GetName()
	if v.id("metadata.name", name) && name != v1alpha1.ObjectName(name) {
		v.refuse(fault.NameInvalid, "metadata.name", "an object's name is spelled with dots and hyphens: %s", v1alpha1.ObjectName(name))
	}
	if release := object.Release(); release != nil {
		v.versionNumber("spec.release.version", release.Version)
		v.reason("spec.release.reason", release.Reason)
		v.reviewed(fault.RequestInvalid.In(object.Family()), "spec.release", release.Dependencies, nil)
	}
	v.definition("spec", object.Definition())
}

func (v *validator) version(object v1alpha1.Version) {
	request := object.Request()
	if name := v1alpha1.VersionName(request.ID, request.Version); v.pin("spec", request.Pin) && object.GetName() != name {
		v.refuse(fault.NameInvalid, "metadata.name", "version %d of %s must be named %s", request.Version, request.ID, name)
	}
	v.reason("spec.reason", request.Reason)
	v.versionRequest(object.Family(), request)
	v.definition("spec.definition", object.Definition())
}

func (v *validator) id(path, id string) bool {
	switch {
	case id == "":
		v.refuse(fault.NameInvalid, path, "it is missing")
	case len(id) > maxIDLength:
		v.refuse(fault.NameInvalid, path, "the id has %d characters; the most is %d", len(id), maxIDLength)
	case !idPattern.MatchString(v1alpha1.ID(id)):
		v.refuse(fault.NameInvalid, path, "%q is not a path of 2 to 10 lowercase segments of up to 63 characters, "+
			"such as finance/daily_revenue or finance.daily-revenue", id)
	default:
		return true
	}
	return false
}

func (v *validator) pin(path string, pin v1alpha1.Pin) bool {
	named := v.id(path+".id", pin.ID)
	return v.versionNumber(path+".version", pin.Version) && named
}

func (v *validator) versionNumber(path string, version int32) bool {
	if version < 1 {
		v.refuse(fault.VersionInvalid, path, "give a version, from 1")
	}
	return version >= 1
}

func (v *validator) reason(path, reason string) {
	switch length := utf8.RuneCountInString(strings.TrimSpace(reason)); {
	case reason != "" && length < minReasonLength:
		v.refuse(fault.ReasonTooShort, path, "say why in %d characters or more", minReasonLength)
	case length > maxReasonLength:
		v.refuse(fault.FieldInvalid, path, "the reason has %d characters; the most is %d", length, maxReasonLength)
	}
}

// identifier checks the name of a node, a check or a scratch table.
func (v *validator) identifier(path, name string) bool {
	switch {
	case !v.portable(path, name, inNames):
	case name == "":
		v.refuse(fault.InvalidIdentifier, path, "it is missing")
	case !identifierPattern.MatchString(name):
		v.refuse(fault.InvalidIdentifier, path, "%q is not 1 to 63 lowercase letters, digits and underscores", name)
	case name == v1alpha1.Scratch || strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__"):
		v.refuse(fault.ReservedIdentifier, path, "%q is reserved; choose another name", name)
	default:
		return true
	}
	return false
}
