package fault

// Problems of a CALCULATOR node.
var (
	CalculatorUnknown       = invalid("pipeline.validation.calculator_unknown", "There is no such calculator.")
	CalculatorInputMissing  = invalid("pipeline.validation.calculator_input_missing", "An input that the calculator needs is not given.")
	CalculatorInputUnknown  = invalid("pipeline.validation.calculator_input_unknown", "The calculator has no such input.")
	CalculatorInputMismatch = invalid("pipeline.validation.calculator_input_type_mismatch", "An input is not of the type, or among the values, that the calculator takes.")
	CalculatorOutputShape   = invalid("pipeline.validation.calculator_output_shape_mismatch", "contextKey or contextKeys does not name one key for each of the calculator's outputs.")
)

// Failures of a CALCULATOR node.
var (
	CalculatorFailed = define("pipeline.node.calculator_failed", 422,
		"A calculator has no answer for this run's values.", "A value could not be worked out from those that were given.")
	CalculatorKeysPartial = define("pipeline.execution.calculator_keys_partial", 400,
		"The caller gave some of the keys that one calculator writes, and not all.", "Some values go together, and must all be given or all be left out.")
)
