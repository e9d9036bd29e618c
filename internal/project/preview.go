package project

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/explain/review"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

const (
	maxFiles = 200
	bom      = "\uFEFF"
)

// Preview is what a change would do.
type Preview struct {
	Files    []FileDiff        `json:"files"`
	Statuses map[string]string `json:"statuses" doc:"By node: added, modified, removed, or affected by one of those."`
	Graph    *explain.View     `json:"graph,omitempty" doc:"The graph afterwards, with the removed nodes and their edges still in it. An agent does not get it."`
	Warnings []explain.Warning `json:"warnings" doc:"Those that the change brings, such as SQL that cannot be read."`
	Review   *review.Review    `json:"review" doc:"What changes in meaning."`
	Stale    []string          `json:"changed_files" doc:"The files that have changed since the proposal was made."`
}

// FileDiff is a change to one file.
type FileDiff struct {
	Path   string `json:"path"`
	Status string `json:"status" doc:"added, modified or removed."`
	Diff   string `json:"diff" doc:"In the unified format."`
}

// compare checks changes, and sets them against the files as they are. It leaves out those that change nothing.
func (f files) compare(changes []File) (proposed []ProposedFile, err error) {
	if len(changes) > maxFiles {
		return nil, fault.FieldInvalid.Errorf("a change may have %d files", maxFiles)
	}
	var stale Stale
	for i, change := range changes {
		if err := checkPath(change.Path); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(changes[:i], func(other File) bool { return strings.EqualFold(other.Path, change.Path) }) {
			return nil, fault.FieldInvalid.Errorf("%s is given twice", change.Path)
		}
		before, err := f.read(change.Path)
		if err != nil {
			return nil, err
		}
		if change.Hash != "" && change.Hash != hash(before) {
			stale = append(stale, change.Path)
		}
		if after := savedLike(before, change.Content); after != before {
			proposed = append(proposed, ProposedFile{File{change.Path, after, hash(before)}, diff(change.Path, before, after)})
		}
	}
	switch {
	case len(stale) > 0:
		return nil, fault.ProposalStale.Errorf("these have changed since they were read: %w; read them again", stale)
	case len(proposed) == 0:
		return nil, fault.FieldInvalid.Errorf("that would change nothing: the files are so already")
	}
	return proposed, nil
}

// savedLike gives a file's new content the byte order mark and the line ends of the old, which an
// agent tends to lose.
func savedLike(before, after string) string {
	if after == "" {
		return ""
	}
	if crlf := strings.Count(before, "\r\n"); crlf > 0 && crlf == strings.Count(before, "\n") {
		after = strings.ReplaceAll(strings.ReplaceAll(after, "\r\n", "\n"), "\n", "\r\n")
	}
	if strings.HasPrefix(before, bom) {
		after = bom + strings.TrimPrefix(after, bom)
	}
	return after
}

func diff(path, before, after string) string {
	return udiff.Unified("a/"+path, "b/"+path, before, after)
}

// refresh sets a proposal's diffs against the files as they are now, and lists those that have changed.
func (f files) refresh(proposed []ProposedFile) (stale Stale, err error) {
	for i, file := range proposed {
		current, err := f.read(file.Path)
		if err != nil {
			return nil, err
		}
		if current == file.Content {
			continue // as an acceptance that was cut short leaves it
		}
		if proposed[i].Diff = diff(file.Path, current, file.Content); hash(current) != file.Hash {
			stale = append(stale, file.Path)
		}
	}
	return stale, nil
}

// Preview tells what changes would do, and saves nothing.
func (f *Folder) Preview(changes []File) (*Preview, error) {
	var proposed []ProposedFile
	if err := f.withFiles(func(files files) (err error) {
		proposed, err = files.compare(changes)
		return err
	}); err != nil {
		return nil, err
	}
	return f.preview(proposed, true)
}

// PreviewProposal tells what accepting a proposal would do now. Of one that is decided it gives the diffs that it had.
func (f *Folder) PreviewProposal(id string) (*Preview, error) {
	var proposal *Proposal
	var stale Stale
	if err := f.withFiles(func(files files) (err error) {
		if proposal, err = files.proposal(id); err == nil && proposal.Status == Pending {
			stale, err = files.refresh(proposal.Files)
		}
		return err
	}); err != nil {
		return nil, err
	}
	preview, err := f.preview(proposal.Files, proposal.Status == Pending)
	if err == nil {
		preview.Stale = stale
	}
	return preview, err
}

func (f *Folder) preview(proposed []ProposedFile, open bool) (*Preview, error) {
	preview, options := &Preview{Statuses: map[string]string{}}, f.Options
	options.Uncompiled, options.Changes = true, map[string]string{}
	before, err := f.State()
	// Compiled SQL is spelled otherwise than what we make of the same file.
	if err == nil && before.DBT.Compiled > 0 {
		before, err = load(f.Dir, options, &f.memory)
	}
	if err != nil {
		return nil, err
	}
	for _, file := range proposed {
		options.Changes[file.Path] = file.Content
		preview.Files = append(preview.Files, FileDiff{file.Path, file.status(), file.Diff})
	}
	after := before
	if open {
		if after, err = load(f.Dir, options, &f.memory); err != nil {
			after = before
			preview.Warnings = []explain.Warning{{Message: fmt.Sprintf("the project could no longer be read: %v", err)}}
		}
	}
	preview.compare(before.Graph, after.Graph)
	return preview, nil
}

func (p *Preview) compare(before, after *explain.Graph) {
	p.Review, p.Graph = review.Compare(before, after), new(after.View())
	for _, reached := range p.Review.Affected {
		p.Statuses[reached.Node] = "affected"
	}
	for _, change := range p.Review.Changes {
		p.Statuses[change.Node] = string(change.Status)
	}
	earlier, known := before.View(), map[explain.Warning]bool{}
	for _, ghost := range earlier.Nodes {
		if after.Node(ghost.Name) == nil {
			p.Graph.Nodes = append(p.Graph.Nodes, ghost)
		}
	}
	for _, edge := range earlier.Edges {
		if after.Node(edge.From) == nil || after.Node(edge.To) == nil {
			p.Graph.Edges = append(p.Graph.Edges, edge)
		}
	}
	for _, warning := range before.Warnings {
		known[warning] = true
	}
	for _, warning := range after.Warnings {
		if !known[warning] {
			p.Warnings = append(p.Warnings, warning)
		}
	}
}

func (f ProposedFile) status() string {
	switch {
	case f.Content == "":
		return "removed"
	case f.Hash == "":
		return "added"
	}
	return "modified"
}
