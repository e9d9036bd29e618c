package lifecycle

import (
	"context"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

// Standing is a working copy's body, and the number that it has or will take.
type Standing struct {
	v1alpha1.Digest
	// Draft is false when the body is the current release's.
	Draft bool
}

// StandingOf works a working copy's standing out from its spec as it is now, and from what its
// status last said of the releases.
func StandingOf(workingCopy v1alpha1.WorkingCopy) Standing {
	return standing(workingCopy, workingCopy.Observed())
}

func standing(workingCopy v1alpha1.WorkingCopy, releases *v1alpha1.WorkingCopyStatus) Standing {
	hash := hashOf(workingCopy)
	same := hash == releases.CurrentHash
	number := releases.Highest + 1
	if release := workingCopy.Release(); release != nil {
		number = release.Version
	} else if same {
		number = releases.Current
	}
	return Standing{
		Digest: v1alpha1.Digest{Ref: NameOf(workingCopy).At(number), Hash: hash},
		Draft:  !same || number != releases.Current,
	}
}

// NumberFree fails when the number in a working copy's spec.release was released with another body.
func (r Reader) NumberFree(ctx context.Context, workingCopy v1alpha1.WorkingCopy) error {
	ref := NameOf(workingCopy).At(workingCopy.Release().Version)
	version, err := getVersion(ctx, r.Cache, workingCopy.GetNamespace(), ref)
	if version == nil || !stateOf(version).Committed() || hashOf(version) == v1alpha1.Hash(workingCopy.Definition()) {
		return err
	}
	return numberTaken(ref, max(ref.Version, workingCopy.Observed().Highest))
}

// hashOf hashes a stored object's body, unless its status has already done so.
func hashOf(member v1alpha1.Member) string {
	switch member := member.(type) {
	case v1alpha1.WorkingCopy:
		if status := member.Observed(); status.Hash != "" && status.ObservedGeneration == member.GetGeneration() {
			return status.Hash
		}
	case v1alpha1.Version:
		if hash := member.Observed().Hash; hash != "" {
			return hash
		}
	}
	return v1alpha1.Hash(member.Definition())
}
