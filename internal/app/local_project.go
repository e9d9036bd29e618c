package app

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/dbt"
	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/explain/ai"
	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/project"
	"github.com/datapipelines-dev/datapipelines/internal/sample"
)

func init() {
	defineLocal(Operation{
		Name: "project_get", Route: "GET /project", Reach: Clients,
		Summary: "Tell what the project is, and what could not be read of it.",
	}, (*localCall).getProject)
	defineOnFolder(Operation{
		Name: "files_get", Route: "GET /file", Reach: Clients,
		Summary: "Read one of the project's files whole, with its hash. Do this before you propose a change to it.",
	}, (*localCall).getFile)
	defineOnFolder(Operation{
		Name: "nodes_sample", Route: "GET /graph/nodes/{node}/sample", Reach: Clients,
		Summary: "Give a few rows of a node, made in a private DuckDB from the seeds and the files in sample_data. No warehouse is asked.",
	}, (*localCall).sample)
	defineOnFolder(Operation{
		Name: "ai_explain", Route: "POST /graph/nodes/{node}/ai-explanation", Reach: People, Writes: true,
		Summary: "Send a node's SQL and story to Anthropic, and give its explanation. It takes ANTHROPIC_API_KEY, and answers are kept in .datapipelines.",
	}, (*localCall).explainWithAI)
	defineOnFolder(Operation{
		Name: "docs_save", Route: "PUT /graph/nodes/{node}/docs", Reach: People, Writes: true,
		Summary: "Write the descriptions of a node and of its columns into its YAML file.",
	}, func(c *localCall, _ context.Context, in *docsEdit) (fileName, error) { return c.save(c.docsEdit(in)) })
	defineOnFolder(Operation{
		Name: "glossary_save", Route: "PUT /glossary/{name}", Reach: People, Writes: true,
		Summary: "Write a term into the glossary in datapipelines.yml.",
	}, func(c *localCall, _ context.Context, in *termEdit) (fileName, error) { return c.save(in.edit()) })
}

const (
	maxName = 200
	maxText = 20_000
	// maxWarnings keeps a project's description within an agent's context.
	maxWarnings = 50
)

// ProjectInfo describes a project on disk.
type ProjectInfo struct {
	Name         string            `json:"name"`
	Kind         string            `json:"kind" doc:"dbt or manifests."`
	Dialect      query.Dialect     `json:"dialect,omitempty"`
	Nodes        int               `json:"nodes"`
	Compiled     int               `json:"compiled" doc:"How many nodes have their SQL from dbt's manifest."`
	Revision     int64             `json:"revision" doc:"It changes when the files are read again."`
	ReadOnly     bool              `json:"read_only"`
	SignedIn     bool              `json:"signed_in" doc:"True if the request had the person's token."`
	AI           bool              `json:"ai" doc:"True if an AI explanation can be asked for."`
	Warnings     []explain.Warning `json:"warnings" doc:"The first 50. The graph has them all."`
	WarningCount int               `json:"warning_count"`
}

func (c *localCall) getProject(context.Context, *struct{}) (*ProjectInfo, error) {
	state, err := c.Live.State()
	if err != nil {
		return nil, err
	}
	info := &ProjectInfo{
		Name: state.Project.Name, Kind: "manifests", Nodes: len(state.Nodes()), Revision: state.Revision, ReadOnly: c.ReadOnly || c.Folder == nil,
		SignedIn: c.byPerson(), Warnings: firstOf(state.Warnings, maxWarnings).Items, WarningCount: len(state.Warnings),
	}
	if state.DBT != nil {
		info.Kind, info.Dialect, info.Compiled = "dbt", state.DBT.Dialect, state.DBT.Compiled
		info.AI = ai.Available() && !c.ReadOnly
	}
	return info, nil
}

type fileName struct {
	Path string `json:"path" doc:"From the project's folder, as a node's path has it."`
}

func (c *localCall) getFile(_ context.Context, in *fileName) (project.File, error) {
	return c.Folder.Read(in.Path)
}

func (c *localCall) find(name string) (*project.State, *explain.Node, error) {
	state, err := c.Live.State()
	if err != nil {
		return nil, nil, err
	}
	node, err := state.Find(name)
	return state, node, err
}

type nodeChoice struct {
	Node string `json:"node"`
}

func (c *localCall) explainWithAI(ctx context.Context, in *nodeChoice) (*ai.Explanation, error) {
	state, node, err := c.find(in.Node)
	if err != nil {
		return nil, err
	}
	client, err := ai.New(project.Cache{Folder: c.Folder})
	if err != nil {
		return nil, err
	}
	return client.Explain(ctx, state.Graph, node.Name)
}

type sampleRequest struct {
	nodeChoice
	Limit int32 `json:"limit,omitempty" doc:"20 rows by default, 200 at most."`
}

// SampleRows are the first rows of a node.
type SampleRows struct {
	Rows
	Sources []string `json:"sources" doc:"The files that the rows were made from."`
}

func (c *localCall) sample(ctx context.Context, in *sampleRequest) (*SampleRows, error) {
	var problems fault.Problems
	if within(&problems, "limit", int64(in.Limit), sample.MaxRows); len(problems) > 0 {
		return nil, problems
	}
	built, err := c.Folder.Sample(ctx, in.Node)
	if err != nil {
		return nil, err
	}
	defer built.Close()
	first, err := built.First(ctx, int(cmp.Or(in.Limit, sample.DefaultRows)))
	if err != nil {
		return nil, err
	}
	rows, err := c.gather(first)
	rows.HasMore, rows.Warnings = rows.RowCount < built.Count, append(rows.Warnings, built.Warnings...)
	return &SampleRows{rows, built.Files}, err
}

// short refuses a text that is longer than any person's.
func short(problems *fault.Problems, path, text string, most int) {
	if len(text) > most {
		problems.Add(fault.FieldInvalid, path, "it may have %d bytes", most)
	}
}

// said refuses a text that is blank, too.
func said(problems *fault.Problems, path, text string, most int) {
	if short(problems, path, text, most); strings.TrimSpace(text) == "" {
		problems.Add(fault.FieldInvalid, path, "it is blank")
	}
}

type docsEdit struct {
	nodeChoice
	Description *string           `json:"description,omitempty" doc:"The node's own. Without it, that stays as it is."`
	Columns     map[string]string `json:"columns,omitempty" doc:"Descriptions, by the column's name."`
}

func (c *localCall) docsEdit(in *docsEdit) (*dbt.Edit, error) {
	state, node, err := c.find(in.Node)
	if err != nil {
		return nil, err
	}
	var problems fault.Problems
	if in.Description != nil {
		short(&problems, "description", *in.Description, maxText)
	}
	var known []string
	for _, column := range state.Columns(node.Name) {
		known = append(known, strings.ToLower(column.Name))
	}
	open := node.SQL == "" && !node.Complete || slices.Contains(known, query.Rest)
	for _, name := range slices.Sorted(maps.Keys(in.Columns)) {
		said(&problems, "columns", name, maxName)
		if short(&problems, "columns."+name, in.Columns[name], maxText); !open && !slices.Contains(known, strings.ToLower(name)) {
			problems.Add(fault.FieldInvalid, "columns."+name, "%s has no such column%s", node.Name, fault.Suggest(name, slices.Values(known)))
		}
	}
	if len(problems) > 0 {
		return nil, problems
	}
	return state.DBT.Describe(node.Name, in.Description, in.Columns)
}

type termEdit struct {
	Name    string  `json:"name" doc:"A column or a model, as SQL spells it."`
	Label   string  `json:"label" doc:"What the business calls it."`
	Meaning *string `json:"definition,omitempty" doc:"What it means. Without it, that stays as it is."`
}

func (in *termEdit) edit() (*dbt.Edit, error) {
	var problems fault.Problems
	said(&problems, "name", in.Name, maxName)
	if said(&problems, "label", in.Label, maxName); in.Meaning != nil {
		short(&problems, "definition", *in.Meaning, maxText)
	}
	return dbt.DefineTerm(in.Name, in.Label, in.Meaning), problems.Err()
}

func (c *localCall) save(edit *dbt.Edit, err error) (fileName, error) {
	if err != nil {
		return fileName{}, err
	}
	file, err := c.Folder.Edited(edit, true)
	return fileName{file.Path}, err
}
