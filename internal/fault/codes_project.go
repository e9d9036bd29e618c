package fault

// Failures of a dbt project: of reading it, sampling it, and changing its files.
var (
	ProjectInvalid = define("project.files.invalid", 400,
		"The folder holds no dbt project, or its dbt_project.yml or manifest.json cannot be read.", "The project cannot be read.")
	ProjectPathRefused = define("project.path.refused", 400,
		"The path leaves the project, goes through a link, is hidden as .git is, or is no file of a dbt project.", "That file cannot be read or written from here.")
	ProjectFileNotFound = define("project.file.not_found", 404,
		"The project has no file at that path.", "That file does not exist.")
	ProjectOriginRefused = define("project.request.origin_refused", 403,
		"The request names another host than the server's, or a page of another site sent it.", "That request did not come from this server's own pages.")
	ProjectWriteFailed = define("project.files.write_failed", 500,
		"The file system refused a write. The files are as they were.", "The change could not be saved.")
	ProjectReadOnly = define("project.files.read_only", 403,
		"The server was started with --read-only.", "This project cannot be changed from here.")
	EditRefused = define("project.edit.refused", 400,
		"The YAML is written so that the edit would change more than was asked for.", "That edit has to be made in the file itself.")
	SampleDataMissing = define("project.sample.data_missing", 409,
		"A table that the model needs has no seed and no file in sample_data.", "There is no sample data for this model.")
	SampleFailed = define("project.sample.failed", 422,
		"DuckDB cannot run a model's SQL, a sample file cannot be read, or the time ran out.", "The sample rows could not be made.")
	ProposalNotFound = define("proposal.object.not_found", 404,
		"The project has no proposal of that id.", "That proposal does not exist.")
	ProposalUnreadable = define("proposal.object.unreadable", 409,
		"A proposal's file is damaged, or has the format of a later release.", "That proposal cannot be read.")
	ProposalDecided = define("proposal.status.not_pending", 409,
		"The proposal was accepted, rejected or superseded already.", "That proposal is no longer open.")
	ProposalStale = define("proposal.files.stale", 409,
		"Files have changed since the proposal was made; details.changed_files lists them.", "The files have changed since this was proposed.")
)
