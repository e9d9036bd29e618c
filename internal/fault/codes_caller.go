package fault

// Failures of parameters that come from the caller.
var (
	FromCallerInvalid = invalid("pipeline.validation.from_caller_invalid",
		"A parameter's fromCaller names no attribute or claim, it has a default, or a parent gives it a value.")
	ParameterFromCaller = define("pipeline.execution.parameter_from_caller", 400,
		"A value was given for a parameter that comes from the caller.", "One of the values cannot be chosen.")
	CallerValueMissing = define("pipeline.execution.caller_value_missing", 403,
		"A parameter comes from an attribute or a claim that the caller lacks. A Schedule and kubectl have neither.", "Your account is not set up to see this data.")
)
