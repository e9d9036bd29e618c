package fault

// The statuses and user messages of problems in a document are all alike.
func invalid(code Code, meaning string) Code {
	return define(code, 400, meaning, "The definition has a mistake that must be corrected first.")
}

// Problems of any document.
var (
	SyntaxInvalid    = invalid("document.validation.syntax_invalid", "The file is not YAML or JSON, or is past a limit of size.")
	KindUnknown      = invalid("document.validation.kind_unknown", "The apiVersion or the kind is not one of this API's.")
	FieldUnknown     = invalid("document.validation.field_unknown", "There is no such field, or it is given twice.")
	FieldInvalid     = invalid("document.validation.field_invalid", "A field is missing, or its value is of the wrong type or out of range.")
	NameInvalid      = invalid("document.validation.name_invalid", "A name or an id does not follow the rules for names.")
	DuplicateName    = invalid("document.validation.duplicate_name", "Two documents claim the same name, or the same version.")
	VersionInvalid   = invalid("document.validation.version_invalid", "A version number is missing or below 1.")
	ReasonTooShort   = invalid("document.validation.reason_too_short", "The reason for overriding checks has fewer than ten characters.")
	TimeoutInvalid   = invalid("document.validation.timeout_invalid", "A timeout is not a duration, or is out of range. It is never clamped.")
	DialectInvalid   = invalid("document.validation.dialect_invalid", "There is no such dialect.")
	EnvironmentValue = invalid("pipeline.validation.forbidden_env_specific_value",
		"A definition holds a host, a URL, a credential or a UUID, which belong to one environment.")
)

// Problems of a pipeline's graph and nodes.
var (
	EmptyPipeline       = invalid("pipeline.validation.empty_pipeline", "The pipeline has no nodes.")
	PipelineTooLarge    = invalid("pipeline.validation.pipeline_too_large", "The pipeline has too many nodes, parameters or checks.")
	InvalidIdentifier   = invalid("pipeline.validation.invalid_identifier", "The name of a node, a check or a table does not follow the rules.")
	ReservedIdentifier  = invalid("pipeline.validation.reserved_identifier", "The name is one that Datapipelines uses itself.")
	DuplicateNodeID     = invalid("pipeline.validation.duplicate_node_id", "Two nodes, or two checks, have the same id.")
	DanglingDependency  = invalid("pipeline.validation.dangling_dependency", "dependsOn names no node.")
	CycleDetected       = invalid("pipeline.validation.cycle_detected", "Nodes depend on each other in a circle. The message gives the path.")
	DependencyMissing   = invalid("pipeline.validation.dependency_missing", "A node uses a scratch table without depending on the node that writes it.")
	MultipleCallerNodes = invalid("pipeline.validation.multiple_caller_nodes", "More than one node returns rows to the caller.")
	TypeInvalid         = invalid("pipeline.validation.type_invalid", "There is no such node type.")
	SourceMissing       = invalid("pipeline.validation.source_missing", "A node or a check names no source.")
	UnknownDatasource   = invalid("pipeline.validation.unknown_datasource", "No Datasource has this name.")
	StatementMissing    = invalid("pipeline.validation.statement_missing", "A node has neither template nor sql, or has both.")
	StatementInvalid    = invalid("pipeline.validation.statement_invalid", "The SQL is not one statement of a kind that the node can run.")
	TempdbConfigInvalid = invalid("pipeline.validation.tempdb_config_invalid", "A limit of the scratch database is out of range.")
	CheckInvalid        = invalid("pipeline.validation.check_invalid", "A check's expectation is incomplete, or the check cannot run where it must.")
)

// Problems of a node's output.
var (
	DMLHasOutput            = invalid("pipeline.validation.dml_has_output", "A DML node has an output.")
	DDLHasOutput            = invalid("pipeline.validation.ddl_has_output", "A DDL node has an output.")
	OutputTargetInvalid     = invalid("pipeline.validation.output_target_invalid", "There is no such target, or the output has a field that its target does not take.")
	OutputTableMissing      = invalid("pipeline.validation.output_table_missing", "The output names no table.")
	OutputDatasourceMissing = invalid("pipeline.validation.output_datasource_missing", "The output names no datasource.")
	OutputModeInvalid       = invalid("pipeline.validation.output_mode_invalid", "The output's mode is missing, or there is no such mode.")
	DuplicateOutputTable    = invalid("pipeline.validation.duplicate_output_table", "Two nodes make the same scratch table, or replace a table in no fixed order.")
)

// Problems of parameters.
var (
	ParameterNameInvalid       = invalid("pipeline.validation.parameter_name_invalid", "A parameter's name cannot be written as :name.")
	ParameterTypeInvalid       = invalid("pipeline.validation.parameter_type_invalid", "There is no such type, or its precision and scale do not fit it.")
	ParameterPrecisionMissing  = invalid("pipeline.validation.parameter_precision_missing", "A scale is given without a precision.")
	ParameterScaleMissing      = invalid("pipeline.validation.parameter_scale_missing", "A precision is given without a scale.")
	ConflictingRequiredDefault = invalid("pipeline.validation.conflicting_required_default", "A required parameter has a default.")
	DefaultTypeMismatch        = invalid("pipeline.validation.default_type_mismatch", "A default is not an exact value of the parameter's type.")
)

// Problems of templates, and of a pipeline's use of them.
var (
	TemplateNotFound            = invalid("pipeline.validation.template_not_found", "No template has this id.")
	TemplateVersionNotFound     = invalid("pipeline.validation.template_version_not_found", "The template has no such version.")
	TemplateDialectMismatch     = invalid("pipeline.validation.template_dialect_mismatch", "The template is written for another dialect than its source has.")
	TemplateParameterUndeclared = invalid("pipeline.validation.template_parameter_undeclared", "A branch or a macro uses a parameter that the pipeline does not declare.")
	TemplateRenderFailed        = invalid("pipeline.validation.template_render_failed", "The template cannot be rendered with sample values.")
	TemplateSyntax              = invalid("template.validation.syntax_error", "The body cannot be parsed, or calls a macro that does not exist.")
	LibraryInvalid              = invalid("template.validation.library_invalid", "A library has no macros or has a statement, or a node runs a library.")
	AliasInvalid                = invalid("template.validation.alias_invalid", "An import's alias is not a name, or is used twice.")
	ImportNotLibrary            = invalid("template.validation.import_not_library", "An import pins a template that is not a library.")
	ImportCycle                 = invalid("template.validation.import_cycle", "Libraries import each other in a circle.")
	ImportDepthExceeded         = invalid("template.validation.import_depth_exceeded", "Imports are nested more than ten deep.")
)

// Problems of a run's context, and of the pipelines that a pipeline runs.
var (
	ConstraintsInvalid     = invalid("pipeline.validation.constraints_invalid", "A constraint does not fit its parameter's type, or nothing can meet it.")
	ConditionInvalid       = invalid("pipeline.validation.when_invalid", "A node's when is not a condition that can be evaluated.")
	RetryInvalid           = invalid("pipeline.validation.retry_invalid", "A node's retry is out of range, or could repeat a write.")
	ContextKeyInvalid      = invalid("pipeline.validation.context_key_invalid", "A node gives no key that can be bound, or one that a parameter or another node has.")
	ChildNotFound          = invalid("pipeline.validation.pipeline_not_found", "No pipeline has this id.")
	ChildVersionNotFound   = invalid("pipeline.validation.pipeline_version_not_found", "The pipeline has no such version.")
	ChildInvalid           = invalid("pipeline.validation.pipeline_invalid", "The pipeline that a node runs has problems of its own.")
	ChildSelfReference     = invalid("pipeline.validation.pipeline_self_reference", "A pipeline runs itself, directly or through others.")
	CompositionTooDeep     = invalid("pipeline.validation.composition_too_deep", "Pipelines are nested more than five deep, or have too many nodes in all.")
	ChildParameterUnmapped = invalid("pipeline.validation.pipeline_parameter_unmapped", "A required parameter of the child is given no value.")
	ChildParameterUnknown  = invalid("pipeline.validation.pipeline_parameter_unknown", "A value is given for a parameter that the child does not declare.")
	ChildParameterMismatch = invalid("pipeline.validation.pipeline_parameter_type_mismatch", "A value is not of the type of the child's parameter.")
	ChildHasNoRows         = invalid("pipeline.validation.pipeline_output_on_sideeffect_child", "A PIPELINE node has an output, and its child returns no rows.")
)
