package project

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

const (
	// format changes when an earlier release would misread a proposal's file.
	format          = 1
	proposalsFolder = ownFolder + "/proposals"
)

// Status is where a proposal stands. Only one that is pending can still change.
type Status string

// The statuses.
const (
	Pending    Status = "pending"
	Accepted   Status = "accepted"
	Rejected   Status = "rejected"
	Superseded Status = "superseded"
)

// Proposal is a change that waits for a person. Its files never change: a revision is another proposal.
type Proposal struct {
	ID           string         `json:"id"`
	Title        string         `json:"title"`
	Rationale    string         `json:"rationale,omitempty"`
	Author       string         `json:"author"`
	Status       Status         `json:"status" doc:"pending, accepted, rejected or superseded."`
	CreatedAt    time.Time      `json:"created_at"`
	DecidedAt    time.Time      `json:"decided_at,omitzero"`
	Revises      string         `json:"revises,omitempty"`
	SupersededBy string         `json:"superseded_by,omitempty"`
	Files        []ProposedFile `json:"files"`
	Comments     []Comment      `json:"comments"`
}

// ProposedFile is a file as it is to be. Its hash is that of the file as it was.
type ProposedFile struct {
	File
	// Diff outlasts the file as it was.
	Diff string `json:"diff"`
}

// Comment is a remark on a proposal.
type Comment struct {
	Author   string    `json:"author"`
	ByPerson bool      `json:"by_person" doc:"True only if it came with a person's token. The author's name is whatever was given."`
	Text     string    `json:"text"`
	Time     time.Time `json:"time"`
}

// stored is a proposal's file.
type stored struct {
	Format int `json:"format"`
	*Proposal
}

var proposalID = regexp.MustCompile(`^[a-z0-9-]{1,64}$`)

func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }

// newID is random, so that proposals made on two branches merge.
func newID() string { return now().Format("20060102-") + strings.ToLower(rand.Text()[:8]) }

func proposalPath(id string) string { return path.Join(proposalsFolder, id+".json") }

func (f files) proposal(id string) (*Proposal, error) {
	var content string
	var err error
	if proposalID.MatchString(id) {
		content, err = f.read(proposalPath(id))
	}
	if content == "" || err != nil {
		return nil, cmp.Or(err, fault.ProposalNotFound.Errorf("there is no proposal %.80q", id))
	}
	file := stored{Proposal: &Proposal{}}
	if err := json.Unmarshal([]byte(strings.TrimPrefix(content, bom)), &file); file.Format > format {
		return nil, fault.ProposalUnreadable.Errorf("%s has the format %d, which takes a later dp", proposalPath(id), file.Format)
	} else if err != nil || file.Format != format {
		return nil, fault.ProposalUnreadable.Errorf("%s is damaged; mend or delete it: %w", proposalPath(id), cmp.Or(err, errors.New("it has no format")))
	}
	// Anything may have written the file, so its paths are no more trusted than a request's.
	for _, proposed := range file.Files {
		if err := checkPath(proposed.Path); err != nil {
			return nil, fault.ProposalUnreadable.Errorf("%s: %w", proposalPath(id), err)
		}
	}
	file.ID = id
	return file.Proposal, nil
}

// save writes proposals together with other files.
func (f files) save(contents map[string]string, proposals ...*Proposal) error {
	for _, proposal := range proposals {
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		_ = encoder.Encode(stored{format, proposal}) // It holds only text and times.
		if contents[proposalPath(proposal.ID)] = text.String(); text.Len() > maxFileBytes {
			return fault.BodyTooLarge.Errorf("a proposal may have %d MiB, with its diffs and comments", maxFileBytes>>20)
		}
	}
	return f.write(contents)
}

// Proposal reads one.
func (f *Folder) Proposal(id string) (proposal *Proposal, err error) {
	err = f.withFiles(func(files files) (err error) {
		proposal, err = files.proposal(id)
		return err
	})
	return proposal, err
}

// Proposals lists them, the newest first, and says why any are left out.
func (f *Folder) Proposals() (proposals []*Proposal, warnings []string, err error) {
	err = f.withFiles(func(files files) error {
		names, err := fs.Glob(files.root.FS(), proposalPath("*"))
		for _, name := range names {
			if proposal, err := files.proposal(strings.TrimSuffix(path.Base(name), ".json")); err != nil {
				warnings = append(warnings, err.Error())
			} else {
				proposals = append(proposals, proposal)
			}
		}
		return err
	})
	slices.SortStableFunc(proposals, func(a, b *Proposal) int { return b.CreatedAt.Compare(a.CreatedAt) })
	return proposals, warnings, err
}
