package lifecycle

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

// Summary is one line of an id's versions.
type Summary struct {
	Version int32          `json:"version"`
	State   v1alpha1.State `json:"state"`
	Current bool           `json:"current"`
	Hash    string         `json:"hash"`
	// By is who released the version, asked for that, or wrote the draft.
	By   v1alpha1.Attribution `json:"by"`
	Note string               `json:"note,omitempty"`
}

// Summaries lists an id's versions, and then its draft unless that is one of them.
func (c *Client) Summaries(ctx context.Context, name Name) ([]Summary, error) {
	versions, err := c.Versions(ctx, name)
	if err != nil {
		return nil, err
	}
	var summaries []Summary
	requested := map[v1alpha1.Digest]bool{}
	for _, version := range versions {
		summaries = append(summaries, summaryOf(version))
		requested[v1alpha1.Digest{Ref: v1alpha1.RefOf(version), Hash: hashOf(version)}] = true
	}
	workingCopy, err := c.WorkingCopy(ctx, name)
	if workingCopy == nil || requested[StandingOf(workingCopy).Digest] {
		return summaries, err
	}
	draft := StandingOf(workingCopy)
	return append(summaries, Summary{Version: draft.Version, State: v1alpha1.StateDraft, Hash: draft.Hash, By: v1alpha1.EditedBy.Of(workingCopy)}), err
}

func summaryOf(version v1alpha1.Version) Summary {
	status := version.Observed()
	s := Summary{Version: version.Request().Version, State: v1alpha1.StateDraft, Current: status.Current, Hash: hashOf(version), By: v1alpha1.RequestedBy.Of(version)}
	if status.State.Committed() {
		s.State, s.By = status.State, *status.Released
	}
	switch checks := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionChecksPassed); {
	case status.Error != nil:
		s.Note = status.Error.Message
	case checks != nil && checks.Reason == reasonOverridden:
		s.Note = "checks overridden: " + checks.Message
	case len(status.PinnedBy) > 0:
		s.Note = fmt.Sprint("pinned by ", status.PinnedBy[0])
	}
	return s
}
