package app

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/dbt"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/project"
)

func init() {
	defineOnFolder(Operation{
		Name: "changes_preview", Route: "POST /changes/preview", Reach: Clients,
		Summary: "Tell what new contents of files would do: the diffs, the nodes changed and reached, new warnings, and what changes in meaning. Nothing is saved.",
	}, func(c *localCall, _ context.Context, in *fileChanges) (*project.Preview, error) {
		return c.shown(c.Folder.Preview(in.Files))
	})
	defineOnFolder(Operation{
		Name: "proposals_create", Route: "POST /proposals", Reach: People | Agents, Writes: true,
		Summary: "Propose new contents of files, for a person to accept. Preview them first. No file of the project changes until then.",
	}, func(c *localCall, _ context.Context, in *changeProposal) (*project.Proposal, error) {
		return c.propose(in.Title, in.pitch, in.Files)
	})
	defineOnFolder(Operation{
		Name: "docs_propose", Route: "POST /proposals/docs", Reach: People | Agents, Writes: true,
		Summary: "Propose descriptions for a node and its columns. The YAML keeps its comments and layout.",
	}, (*localCall).proposeDocs)
	defineOnFolder(Operation{
		Name: "glossary_propose", Route: "POST /proposals/glossary", Reach: People | Agents, Writes: true,
		Summary: "Propose a term for the glossary, or new words for one.",
	}, (*localCall).proposeTerm)
	defineOnFolder(Operation{
		Name: "proposals_list", Route: "GET /proposals", Reach: Clients,
		Summary: "List the proposals, newest first.",
	}, (*localCall).listProposals)
	defineOnFolder(Operation{
		Name: "proposals_get", Route: "GET /proposals/{id}", Reach: Clients,
		Summary: "Read a proposal, with its status and comments. Answer a comment with a new proposal that revises it.",
	}, func(c *localCall, _ context.Context, in *proposalID) (*project.Proposal, error) {
		return c.Folder.Proposal(in.ID)
	})
	defineOnFolder(Operation{
		Name: "proposals_preview", Route: "GET /proposals/{id}/preview", Reach: Clients,
		Summary: "Tell what accepting a proposal would do to the files as they are now.",
	}, func(c *localCall, _ context.Context, in *proposalID) (*project.Preview, error) {
		return c.shown(c.Folder.PreviewProposal(in.ID))
	})
	defineOnFolder(Operation{
		Name: "proposals_comment", Route: "POST /proposals/{id}/comments", Reach: People | Agents, Writes: true,
		Summary: "Comment on a proposal.",
	}, (*localCall).comment)
	defineOnFolder(Operation{
		Name: "proposals_accept", Route: "POST /proposals/{id}/accept", Reach: People, Writes: true,
		Summary: "Write a proposal's files. It is refused if they have changed since, unless it is forced.",
	}, func(c *localCall, _ context.Context, in *acceptance) (*project.Proposal, error) {
		return c.Folder.Accept(in.ID, in.Force)
	})
	defineOnFolder(Operation{
		Name: "proposals_reject", Route: "POST /proposals/{id}/reject", Reach: People, Writes: true,
		Summary: "Reject a proposal.",
	}, (*localCall).reject)
}

type proposalID struct {
	ID string `json:"id"`
}

type fileChanges struct {
	Files []project.File `json:"files" doc:"Each with its whole new content."`
}

// shown leaves the drawing out for an agent, whose context it would fill.
func (c *localCall) shown(preview *project.Preview, err error) (*project.Preview, error) {
	if err == nil && c.Surface == v1alpha1.SurfaceMCP {
		preview.Graph = nil
	}
	return preview, err
}

type signature struct {
	Author string `json:"author,omitempty" doc:"The name to show."`
}

func (c *localCall) author(in signature) string {
	if c.byPerson() {
		return cmp.Or(in.Author, c.User)
	}
	return cmp.Or(in.Author, "agent")
}

type pitch struct {
	Rationale string `json:"rationale,omitempty" doc:"Why, for the person who decides."`
	Revises   string `json:"revises,omitempty" doc:"The id of a proposal that this one takes the place of."`
	signature
}

type changeProposal struct {
	Title string `json:"title"`
	fileChanges
	pitch
}

func (c *localCall) propose(title string, in pitch, files []project.File) (*project.Proposal, error) {
	var problems fault.Problems
	said(&problems, "title", title, 2*maxName)
	short(&problems, "author", in.Author, maxName)
	if short(&problems, "rationale", in.Rationale, maxText); len(problems) > 0 {
		return nil, problems
	}
	return c.Folder.Propose(project.Proposal{Title: title, Rationale: in.Rationale, Author: c.author(in.signature), Revises: in.Revises}, files)
}

func (c *localCall) proposeEdit(title string, in pitch, edit *dbt.Edit) (*project.Proposal, error) {
	file, err := c.Folder.Edited(edit, false)
	if err != nil {
		return nil, err
	}
	return c.propose(title, in, []project.File{file})
}

type docsProposal struct {
	docsEdit
	pitch
}

func (c *localCall) proposeDocs(_ context.Context, in *docsProposal) (*project.Proposal, error) {
	edit, err := c.docsEdit(&in.docsEdit)
	if err != nil {
		return nil, err
	}
	return c.proposeEdit("Describe "+in.Node, in.pitch, edit)
}

type termProposal struct {
	termEdit
	pitch
}

func (c *localCall) proposeTerm(_ context.Context, in *termProposal) (*project.Proposal, error) {
	edit, err := in.edit()
	if err != nil {
		return nil, err
	}
	return c.proposeEdit("Define "+in.Name+" in the glossary", in.pitch, edit)
}

type proposalQuery struct {
	Status project.Status `json:"status,omitempty" doc:"Only those that are pending, accepted, rejected or superseded."`
	Paging
}

// ProposalSummary is a proposal in a list.
type ProposalSummary struct {
	ID        string         `json:"id"`
	Title     string         `json:"title"`
	Author    string         `json:"author"`
	Status    project.Status `json:"status"`
	CreatedAt time.Time      `json:"created_at"`
	Paths     []string       `json:"paths"`
}

// Proposals is a page of them.
type Proposals struct {
	List[ProposalSummary]
	Warnings []string `json:"warnings,omitempty" doc:"About the files that cannot be read."`
}

func (c *localCall) listProposals(_ context.Context, in *proposalQuery) (page Proposals, err error) {
	if !slices.Contains([]project.Status{"", project.Pending, project.Accepted, project.Rejected, project.Superseded}, in.Status) {
		return page, fault.FieldInvalid.Errorf("status is pending, accepted, rejected or superseded")
	}
	all, warnings, err := c.Folder.Proposals()
	if err != nil {
		return page, err
	}
	var summaries []ProposalSummary
	for _, p := range all {
		summary := ProposalSummary{ID: p.ID, Title: p.Title, Author: p.Author, Status: p.Status, CreatedAt: p.CreatedAt}
		for _, file := range p.Files {
			summary.Paths = append(summary.Paths, file.Path)
		}
		if in.Status == "" || in.Status == p.Status {
			summaries = append(summaries, summary)
		}
	}
	page.Warnings = warnings
	page.List, err = pageOf(summaries, &in.Paging)
	return page, err
}

type commentRequest struct {
	proposalID
	Text string `json:"text"`
	signature
}

func (c *localCall) comment(_ context.Context, in *commentRequest) (*project.Proposal, error) {
	var problems fault.Problems
	short(&problems, "author", in.Author, maxName)
	if said(&problems, "text", in.Text, maxText); len(problems) > 0 {
		return nil, problems
	}
	return c.Folder.Comment(in.ID, project.Comment{Author: c.author(in.signature), ByPerson: c.byPerson(), Text: in.Text})
}

type acceptance struct {
	proposalID
	Force bool `json:"force,omitempty" doc:"Overwrite the files even if they have changed since."`
}

type rejection struct {
	proposalID
	Reason string `json:"reason,omitempty" doc:"It is kept as a comment."`
}

func (c *localCall) reject(_ context.Context, in *rejection) (*project.Proposal, error) {
	var problems fault.Problems
	if short(&problems, "reason", in.Reason, maxText); len(problems) > 0 {
		return nil, problems
	}
	return c.Folder.Reject(in.ID, project.Comment{Author: c.User, ByPerson: true, Text: in.Reason})
}
