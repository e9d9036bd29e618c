package project

import (
	"cmp"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// Stale is the cause of a fault.ProposalStale: the files that have changed.
type Stale []string

func (s Stale) Error() string { return strings.Join(s, ", ") }

// Propose files a proposal with the draft's title, rationale and author. One that it revises is
// superseded, unless that was rejected.
func (f *Folder) Propose(draft Proposal, changes []File) (*Proposal, error) {
	draft.ID, draft.Status, draft.CreatedAt, draft.Comments = newID(), Pending, now(), []Comment{}
	return &draft, f.withFiles(func(files files) (err error) {
		if draft.Files, err = files.compare(changes); err != nil {
			return err
		}
		saved := []*Proposal{&draft}
		if draft.Revises != "" {
			earlier, err := files.proposal(draft.Revises)
			if err != nil {
				return err
			}
			if earlier.Status != Rejected {
				if err := earlier.decide(Superseded); err != nil {
					return err
				}
			}
			earlier.SupersededBy, saved = draft.ID, append(saved, earlier)
		}
		return files.save(map[string]string{}, saved...)
	})
}

func (p *Proposal) decide(status Status) error {
	if p.Status != Pending {
		return fault.ProposalDecided.Errorf("the proposal %s is %s", p.ID, strings.TrimSuffix(string(p.Status)+" by "+p.SupersededBy, " by "))
	}
	p.Status, p.DecidedAt = status, now()
	return nil
}

// update saves a proposal as a function leaves it, with the files that the function adds to contents.
func (f *Folder) update(id string, change func(files files, p *Proposal, contents map[string]string) error) (proposal *Proposal, err error) {
	err = f.withFiles(func(files files) (err error) {
		if proposal, err = files.proposal(id); err != nil {
			return err
		}
		contents := map[string]string{}
		if err := change(files, proposal, contents); err != nil {
			return err
		}
		return files.save(contents, proposal)
	})
	return proposal, err
}

func (p *Proposal) remark(comment Comment) {
	if comment.Time = now(); strings.TrimSpace(comment.Text) != "" {
		p.Comments = append(p.Comments, comment)
	}
}

// Comment adds a remark, whatever the proposal's status.
func (f *Folder) Comment(id string, comment Comment) (*Proposal, error) {
	return f.update(id, func(_ files, p *Proposal, _ map[string]string) error {
		p.remark(comment)
		return nil
	})
}

// Reject closes a proposal. The reason, if it has a text, becomes a comment.
func (f *Folder) Reject(id string, reason Comment) (*Proposal, error) {
	return f.update(id, func(_ files, p *Proposal, _ map[string]string) error {
		p.remark(reason)
		return p.decide(Rejected)
	})
}

// Accept writes a proposal's files. Only with force does it overwrite what has changed since it was made.
func (f *Folder) Accept(id string, force bool) (*Proposal, error) {
	return f.update(id, func(files files, p *Proposal, contents map[string]string) error {
		stale, err := files.refresh(p.Files)
		if err := cmp.Or(p.decide(Accepted), err); err != nil {
			return err
		}
		if len(stale) > 0 && !force {
			return fault.ProposalStale.Errorf("these have changed since the proposal was made: %w; ask for a revision, or force it and lose those changes", stale)
		}
		for _, file := range p.Files {
			contents[file.Path] = file.Content
		}
		return nil
	})
}
