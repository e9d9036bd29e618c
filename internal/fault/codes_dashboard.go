package fault

// Problems of parameter sets, visualizations and dashboards.
var (
	ParameterSetInvalid = invalid("parameter_set.validation.body_invalid", "A parameter's fields do not go together, or there are too many of something.")
	ParameterDuplicate  = invalid("parameter_set.validation.duplicate_name", "Two parameters have one name, or two options one value.")
	ParameterUnordered  = invalid("parameter_set.validation.parameter_undeclared", "A query or a rule uses a parameter that does not come before its own.")

	VisualizationInvalid = invalid("visualization.validation.body_invalid", "There is not exactly one of plotly, table and kpi, or a field of it is missing or out of range.")
	PlotlyInvalid        = invalid("visualization.validation.config_schema_invalid",
		"The Plotly JSON has a trace type, an attribute or text that could load something or hold markup.")
	BindingUnbound  = invalid("visualization.validation.binding_unbound", "A visualization names a column that its source does not give.")
	BindingMismatch = invalid("visualization.validation.input_contract_mismatch",
		"A column is not of numbers where it must be, or the source has more rows or groups than the visualization can show.")

	DashboardInvalid       = invalid("dashboard.validation.body_invalid", "The dashboard has no tile, too many tiles or sources, or a source that gives no rows or feeds no tile.")
	DashboardDuplicate     = invalid("dashboard.validation.duplicate_name", "Two sources, or two tiles, have one id.")
	DashboardObjectUnknown = invalid("dashboard.validation.unknown_object", "The dashboard has no source, tile or filter of that name.")
	DashboardPinNotFound   = invalid("dashboard.validation.dependency_not_found", "A pinned pipeline, parameter set or visualization does not exist, or has no such version.")
	DashboardPinInvalid    = invalid("dashboard.validation.dependency_invalid", "A pinned pipeline, parameter set or visualization is not valid itself.")
	SourceNotReleased      = invalid("dashboard.validation.source_not_released", "A source's pipeline is a draft, and the dashboard is not a draft with previewDrafts.")
	SourceNotReadOnly      = invalid("dashboard.validation.source_not_read_only", "A source's pipeline changes a datasource, itself or through a child.")
	SourceParameterUnbound = invalid("dashboard.validation.parameter_unbound", "A parameter that must have a value gets none.")
	SourceParameterInvalid = invalid("dashboard.validation.parameter_mismatch", "A source gives its pipeline a parameter that it does not take, or a value of another type.")
	LayoutInvalid          = invalid("dashboard.validation.layout_invalid", "A tile is not within the 12 columns, or overlaps another.")
)

// Failures of a parameter set's evaluation. All but the first are those of one parameter, in an answer of 200.
var (
	FilterUnknown = define("parameter.evaluate.unknown_parameter", 400,
		"A value is given for a parameter that the set does not have.", "There is no such filter.")
	FilterValueInvalid = define("parameter.evaluate.invalid_value_type", 400,
		"The value is not of the parameter's type.", "That is not a value that this filter takes.")
	FilterConstraintViolated = define("parameter.evaluate.constraint_violation", 400,
		"The value breaks one of the parameter's constraints.", "That value is not allowed.")
	FilterRequired = define("parameter.evaluate.value_required", 400,
		"A required parameter has no value, no default and no option.", "This filter needs a value.")
	FilterFailed = define("parameter.evaluate.dependency_failed", 409,
		"A parameter that this one or a source uses has an error, so nothing was run.", "A filter that this depends on has no value that can be used.")
	OptionsInvalid = define("parameter.evaluate.options_invalid", 502,
		"A parameter's query has no column named value, too many rows, or a value of another type.", "The choices of this filter could not be read.")
)

// Failures of a dashboard's runtime.
var (
	DashboardNotBound = define("dashboard.key.not_bound", 403,
		"The dashboard key is not for this dashboard, or asks for something else than its current release.", "This key cannot show that dashboard.")
	ConfigurationStale = define("dashboard.runtime.configuration_stale", 409,
		"The dashboard has changed since its configuration was read.", "The dashboard has changed. Load it again.")
	RefreshSaturated = define("dashboard.refresh.saturated", 429,
		"The workspace has as many refreshes under way as one API pod takes.", "Too many dashboards are loading. Try again in a moment.")
	RefreshNotFound = define("dashboard.refresh.not_found", 404,
		"The caller has no such refresh under way.", "That refresh has ended already.")
	RefreshAborted = define("dashboard.refresh.aborted", 409,
		"The refresh was aborted before the tile's rows came.", "Loading was stopped.")
	RefreshTimeout = define("dashboard.refresh.timeout", 504,
		"The refresh took more than ten minutes.", "Loading took too long.")
	SourceTooLarge = define("dashboard.refresh.result_too_large", 502,
		"A source gives more rows or bytes than a tile can show.", "There is too much data to show. Narrow the filters.")
)
