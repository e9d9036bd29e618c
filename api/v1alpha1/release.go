package v1alpha1

// Digest is a version together with the hash of its body.
type Digest struct {
	Ref `json:",inline"`
	// Hash is the body's SHA-256, as status.hash shows it.
	Hash string `json:"hash,omitempty"`
}

// Release asks for a working copy's body to be released.
type Release struct {
	// Version is the number to release it under. A released number never takes another body.
	Version int32 `json:"version,omitempty"`
	// Reason overrides failed checks. It has ten characters or more, and is audited.
	Reason string `json:"reason,omitempty"`
	// Dependencies, when given, hold the hash of all that the body pins, directly or not. A mismatch
	// stops the release.
	Dependencies []Digest `json:"dependencies,omitempty"`
}

// VersionRequest is the part of a version's spec that all families share.
type VersionRequest struct {
	Pin `json:",inline"`
	// Reason overrides failed checks. It has ten characters or more, and is audited.
	Reason string `json:"reason,omitempty"`
	// Dependencies, when given, hold the hash of all that the body pins, directly or not. A mismatch
	// stops the release.
	Dependencies []Digest `json:"dependencies,omitempty"`
	// Members are the dependencies that are still drafts. They are released with this version, all
	// or none.
	Members []Ref `json:"members,omitempty"`
	// Member holds this version back until a request that lists it among its members is committed.
	Member bool `json:"member,omitempty"`
	// Action asks for something to be done with the version, once. status.action holds the answer.
	Action *Action `json:"action,omitempty"`
}

// ActionType is something that a releaser can ask of a version.
type ActionType string

// The actions.
const (
	ActionRelease ActionType = "release"
	ActionDiscard ActionType = "discard"
	ActionRestore ActionType = "restore"
	ActionSwitch  ActionType = "switch"
)

// Action is a request on a version.
type Action struct {
	// Type is discard, restore, switch (make it the current release), or release (try the gates again).
	Type ActionType `json:"type,omitempty"`
	// Token is any short text. Changing it asks for the same action again.
	Token string `json:"token,omitempty"`
}

// ActionResult is the answer to an action.
type ActionResult struct {
	Action `json:",inline"`
	// Error says why the action was refused.
	Error *Failure `json:"error,omitempty"`
}

// State is where a version stands.
type State string

// The states. A version counts as a draft until its release is committed.
const (
	StateDraft     State = "DRAFT"
	StateReleased  State = "RELEASED"
	StateDiscarded State = "DISCARDED"
)

// Committed reports whether the version's release took place, so that its number is taken for good.
func (s State) Committed() bool { return s == StateReleased || s == StateDiscarded }

// The gates of a release, which are conditions of its version.
const (
	ConditionValid                = "Valid"
	ConditionDependenciesReleased = "DependenciesReleased"
	ConditionChecksPassed         = "ChecksPassed"
)

// WorkingCopyStatus says how a working copy stands to its releases.
type WorkingCopyStatus struct {
	ConditionedStatus `json:",inline"`
	// State is RELEASED when the body is the current release's, and otherwise DRAFT.
	State State `json:"state,omitempty"`
	// Version is the body's number: the current release's, or the one that the draft will take.
	Version int32 `json:"version,omitempty"`
	// Hash is the SHA-256 of the body.
	Hash string `json:"hash,omitempty"`
	// Current is the number of the release that is live.
	Current int32 `json:"current,omitempty"`
	// CurrentHash is the SHA-256 of that release's body.
	CurrentHash string `json:"currentHash,omitempty"`
	// Highest is the highest number that was ever released.
	Highest int32 `json:"highest,omitempty"`
}

// VersionStatus says what became of a request to release.
type VersionStatus struct {
	ConditionedStatus `json:",inline"`
	// State is DRAFT until the release is committed, and then RELEASED or DISCARDED.
	State State `json:"state,omitempty"`
	// Hash is the SHA-256 of the body.
	Hash string `json:"hash,omitempty"`
	// Current is true of the release that is live.
	Current bool `json:"current,omitempty"`
	// Released says who asked for the release, and when it was committed.
	Released *Attribution `json:"released,omitempty"`
	// Error says what keeps the request from being released.
	Error *Failure `json:"error,omitempty"`
	// Checks are what the server observed at the gate.
	Checks []CheckResult `json:"checks,omitempty"`
	// PinnedBy names the first five releases that pin this one. While there is one, this version
	// can be neither discarded nor deleted.
	PinnedBy []Ref `json:"pinnedBy,omitempty"`
	// Locked is true for the moment in which a commit relies on this version, which then cannot be deleted.
	Locked bool `json:"locked,omitempty"`
	// Action is the answer to spec.action.
	Action *ActionResult `json:"action,omitempty"`
}

// RefOf says which version an object is.
func RefOf(version Version) Ref { return version.Request().Ref(version.Family()) }

// Normal spells the id as Pin.Ref does, so that refs that were read from a document can be compared.
func (r Ref) Normal() Ref { return r.Ref(r.Kind) }
