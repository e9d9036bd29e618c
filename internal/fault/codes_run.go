package fault

// Failures of a run as a whole.
var (
	ParameterRequired = define("pipeline.execution.parameter_required", 400,
		"A required parameter was given no value.", "A required value is missing.")
	ParameterUnknown = define("pipeline.execution.parameter_unknown", 400,
		"A value was given for a parameter that the pipeline does not declare.", "One of the values is not something this pipeline takes.")
	ParameterInvalid = define("pipeline.execution.invalid_parameter_type", 400,
		"A value is not an exact value of its parameter's type.", "One of the values is not in the form that is expected.")
	ConstraintViolated = define("pipeline.execution.constraint_violation", 400,
		"A value is outside its parameter's constraints.", "One of the values is not among those that are allowed.")
	DraftWriteRefused = define("pipeline.execution.draft_write_refused", 403,
		"A draft would write to a datasource that only released pipelines may change.", "This draft would change live data. Rehearse it, or have it released.")
	RunTimeout = define("pipeline.execution.timeout", 504,
		"The run took longer than its timeout.", "The run took too long and was stopped.")
	RunAborted = define("pipeline.execution.aborted", 409,
		"The run, or a node of it, was stopped before it finished.", "The run was stopped.")
)

// Failures of one node.
var (
	ConnectionFailed = define("pipeline.node.datasource_connection_failed", 502,
		"The datasource could not be reached, or refused the connection. No statement was sent.", "A database could not be reached.")
	DatasourceReadOnly = define("pipeline.node.datasource_readonly", 403,
		"A node writes to a datasource that has writes: never.", "This pipeline would change a database that is read-only.")
	QueryFailed = define("pipeline.node.query_execution_failed", 502,
		"The database refused the statement, or failed while running it.", "A database could not run one of the steps.")
	QueryTimeout = define("pipeline.node.query_timeout", 504,
		"A statement took longer than its timeout.", "A query took too long and was stopped.")
	NodeTimeout = define("pipeline.node.timeout", 504,
		"A node took longer than its timeout.", "A step took too long and was stopped.")
	RenderFailed = define("pipeline.node.template_render_failed", 422,
		"A template could not be rendered with this run's values.", "A step's query could not be put together from these values.")
	ValueInexact = define("pipeline.node.value_inexact", 422,
		"A value cannot be carried exactly. The message names its column.", "A value could not be carried over exactly, so the run was stopped.")
	ContextInvalid = define("pipeline.node.context_invalid", 422,
		"A query for the context did not give exactly one row with the columns that it names.", "A step did not give the single answer that later steps need.")
	ChildFailed = define("pipeline.node.child_execution_failed", 502,
		"The pipeline that a PIPELINE node runs did not succeed. The message gives its run and its reason.", "A pipeline that this one relies on failed.")
	ColumnInvalid = define("pipeline.node.column_invalid", 422,
		"Two columns have the same name, or a column has none that can be used.", "A query's columns cannot be told apart.")
	WriteFailed = define("pipeline.node.writeback_failed", 502,
		"Rows could not be written to a datasource. The table keeps its old rows.", "The rows could not be saved. Nothing was changed.")
	RowsInvalid = define("pipeline.node.rows_invalid", 422,
		"A merge's rows have a key that is NULL or repeated, or a replace's rows lie outside its window. Nothing is written.", "The rows do not fit the way in which they are to be saved.")
	WriteTargetMissing = define("pipeline.node.writeback_target_missing", 422,
		"The table to write to, or one of its columns, does not exist.", "The table to save into does not exist as expected.")
	WriteOutcomeUnknown = define("pipeline.node.write_outcome_unknown", 502,
		"The connection was lost while a write was being committed, so it may or may not have happened.", "It is not known whether the rows were saved. Look before running again.")
)

// Failures of the scratch database and of results.
var (
	ScratchFailed = define("pipeline.staging.creation_failed", 500,
		"The scratch database, or a table in it, could not be made.", "The run's working space could not be prepared.")
	ScratchExhausted = define("pipeline.staging.memory_limit_exceeded", 507,
		"The scratch database reached its limit of memory or of spill space.", "The run needed more room than it is allowed.")
	ResultTooLarge = define("result.storage.too_large", 413,
		"The caller's rows are larger than a stored result may be.", "The result is too large to keep. Ask for fewer rows.")
	FormatUnsupported = define("result.format.unsupported", 400,
		"There is no such result format.", "The result cannot be given in that format.")
)

// Failures of checks.
var (
	CheckFailed = define("pipeline.check.failed", 409,
		"A check's query did not give the expected answer.", "A check on the data did not pass.")
)

// Faults of a connection's settings.
var (
	URLInvalid = define("datasource.validation.url_invalid", 400,
		"A datasource's URL or certificates cannot be used. The message never repeats them.", "A database's connection settings are not right.")
)
