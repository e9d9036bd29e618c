package fault

import (
	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

// FamilyCode is the last two parts of a code that each versioned family has under its own prefix.
type FamilyCode string

// In gives the code of one family, such as template.version.conflict.
func (c FamilyCode) In(kind string) Code {
	return Code(v1alpha1.FamilyOf(kind).Prefix + "." + string(c))
}

func defineForFamilies(code FamilyCode, status int, meaning, userMessage string) FamilyCode {
	for _, family := range v1alpha1.Families {
		define(code.In(family.Kind), status, meaning, userMessage)
	}
	return code
}

// Failures of drafts and versions.
var (
	VersionNotFound = defineForFamilies("version.not_found", 404,
		"The id, or that version of it, does not exist in this workspace.", "There is no such item.")
	VersionConflict = defineForFamilies("version.conflict", 409,
		"The draft has changed since it was read. Read it again, and make the edit on top.", "Someone else changed this in the meantime.")
	VersionImmutable = defineForFamilies("version.immutable", 409,
		"A version's body cannot change, and a released number never takes another body.", "A released version cannot be changed. Release a new one.")
	VersionNotDraft = defineForFamilies("version.not_draft", 409,
		"There is no draft: the working copy is the same as the current release.", "There are no unreleased changes.")
	VersionNotReleased = defineForFamilies("version.not_released", 409,
		"The version is a draft or was discarded, and this needs a release.", "This version is not released.")
	VersionNotDiscarded = defineForFamilies("version.not_discarded", 409,
		"Only a discarded version can be restored.", "This version was not discarded.")
	VersionPinned = defineForFamilies("version.pinned", 409,
		"A release pins the version, so it can be neither discarded nor deleted.", "Something that is released still uses this version.")
	ManagedByGit = defineForFamilies("version.managed_by_git", 409,
		"The working copy has spec.release, so its manifest says what is released and current.", "This is managed in Git. Change it there.")
	AuthoringDisabled = defineForFamilies("authoring.disabled", 403,
		"The Workspace has authoring: false, so it takes releases and no drafts.", "Drafts cannot be made in this workspace.")
)

// Failures of a release.
var (
	RequestInvalid = defineForFamilies("release.plan_invalid", 400,
		"A request's dependencies, members or action are not well formed.", "The request to release is not complete.")
	DependencyNotReleased = defineForFamilies("release.dependency_not_released", 409,
		"The body pins a version that is missing, discarded, or a draft that the request does not include.", "Something that this uses is not released yet.")
	ReviewedBodyChanged = defineForFamilies("release.plan_conflict", 409,
		"A body is not the one that was reviewed.", "Something changed after it was reviewed. Review it again.")
	SecondPersonRequired = defineForFamilies("release.second_person_required", 403,
		"The Workspace has secondPerson: true, and whoever wrote the body also asked for its release.", "Someone else has to release your change.")
	ReleaseBusy = defineForFamilies("release.busy", 409,
		"A release is under way. Try again when it has ended.", "A release is under way.")
)

// Failures of a ReleaseRequest.
var (
	ReleaseRequestInvalid = define("release_request.validation.invalid", 400,
		"A ReleaseRequest lacks its note or its hashes, or its decision is not well formed.", "The request is not complete.")
	ReleaseRequestNotFound = define("release_request.lookup.not_found", 404,
		"There is no ReleaseRequest of that name in this workspace.", "There is no such request.")
	ReleaseRequestClosed = define("release_request.decision.closed", 409,
		"The request was already decided, or no longer describes the drafts.", "This request is no longer open.")
)

// Refusals of admission.
var (
	Forbidden = define("auth.permission.denied", 403,
		"The identity lacks a permission. The message names it, and the first role that has it.", "You are not allowed to do this.")
	FieldImmutable = define("object.update.immutable", 409,
		"A field was changed that is fixed once its object exists.", "This cannot be changed. Make a new one instead.")
)

// BumpFailed is a failure of dp bump.
var BumpFailed = define("repository.bump.failed", 422,
	"The numbers and pins of a repository could not be brought up to date. No file was changed.", "The repository could not be updated.")
