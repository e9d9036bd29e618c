package fault

// Problems of a CALCULATOR node.
var (
	CalculatorUnknown       = invalid("pipeline.validation.calculator_unknown", "There is no such calculator.")
	CalculatorInputMissing  = invalid("pipeline.validation.calculator_input_missing", "An input that the calculator needs is not given.")
	CalculatorInputUnknown  = invalid("pipeline.validation.calculator_input_unknown", "The calculator has no such input.")
	CalculatorInputMismatch = invalid("pipeline.validation.calculator_input_type_mismatch", "An input is not of the type, or among the values, that the calculator takes.")
	CalculatorOutputShape   = invalid("pipeline.validation.calculator_output_shape_mismatch", "contextKey or contextKeys does not name one key for each of the calculator's outputs.")
)

// CalculatorNotFound is the failure to look one up.
var CalculatorNotFound = define("calculator.lookup.not_found", 404, "The catalog has no such calculator.", "There is no such calculator.")

// Failures of a CALCULATOR node.
var (
	CalculatorFailed = define("pipeline.node.calculator_failed", 422,
		"A calculator has no answer for this run's values.", "A value could not be worked out from those that were given.")
	CalculatorKeysPartial = define("pipeline.execution.calculator_keys_partial", 400,
		"The caller gave some of the keys that one calculator writes, and not all.", "Some values go together, and must all be given or all be left out.")
)

// Problems of a script's template, and of a SCRIPT node.
var (
	ContractInvalid    = invalid("template.validation.contract_invalid", "A script's contract is incomplete, or does not fit its mode.")
	InvariantInvalid   = invalid("template.validation.invariant_invalid", "An invariant has no expression, or the name of another.")
	ScriptTestsInvalid = invalid("template.validation.tests_invalid", "A script has no test with empty tables, or a test is incomplete.")
	ScriptTestFailed   = invalid("template.validation.test_failed", "A script's test did not give the expected result.")
	ScriptTemplateType = invalid("pipeline.validation.script_template_type", "SQL is pinned where a script is needed, or a script where SQL is.")
	ScriptInputInvalid = invalid("pipeline.validation.script_input_contract", "A node's inputs are not those of its script's contract.")
	ScriptOutputShape  = invalid("pipeline.validation.script_output_shape", "A node's output, contextKey, rejects or strict does not fit its script's contract.")
	ScriptObjectBound  = invalid("pipeline.validation.script_object_key_bound", "A key that holds an OBJECT is used by something other than a script.")
)

// ScriptRefusals are the failures of a script, which a test may expect.
var ScriptRefusals []Code

func refusal(code Code, meaning string) Code {
	ScriptRefusals = append(ScriptRefusals, code)
	return define(code, 422, meaning, "A step's script could not process this data.")
}

// Failures of a script.
var (
	ScriptInputViolation     = refusal("pipeline.script.input_contract_violation", "An input is not as the contract says. The message names the column.")
	ScriptInputTooLarge      = refusal("pipeline.script.input_too_large", "The inputs have more rows than a script in table or value mode may hold.")
	ScriptFailed             = refusal("pipeline.script.evaluation_failed", "The script or an invariant cannot be parsed, or threw an error.")
	ScriptTimeout            = refusal("pipeline.script.timeout", "One call of the script took too long.")
	ScriptResourceLimit      = refusal("pipeline.script.resource_limit", "The script took too much memory, or nested its calls too deep.")
	ScriptRowShape           = refusal("pipeline.script.row_shape_mismatch", "The script gave something that is not a row of the contract's output.")
	ScriptValueMismatch      = refusal("pipeline.script.value_type_mismatch", "The script gave a value that is not of the contract's type. The message names the column.")
	ScriptPrecisionLost      = refusal("pipeline.script.precision_lost", "A number would lose digits on its way into or out of the script. The message names the column.")
	ScriptValueTooLarge      = refusal("pipeline.script.value_too_large", "The script gave a value, or in an evaluation rows, past the limit of size.")
	ScriptInvariantFailed    = refusal("pipeline.script.invariant_failed", "An invariant did not give true.")
	ScriptInvariantsTooLarge = refusal("pipeline.script.invariants_too_large", "There are more rows than invariants can see at once.")
	ScriptRejectsStrict      = refusal("pipeline.script.rejects_strict", "The script rejected a row, and its node is strict.")
)
