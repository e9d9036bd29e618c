package fault

// Failures of reviews, and of explanations by a model.
var (
	ReviewVersionNotFound = define("review.version.not_found", 404,
		"A version to review is neither a folder nor a commit of the repository, or neither version holds a project.", "There is nothing there to review.")
	AIUnavailable = define("ai.key.missing", 409,
		"An AI explanation was asked for, and ANTHROPIC_API_KEY is not set.", "AI explanations are not set up.")
	AITooLarge = define("ai.request.too_large", 413,
		"There is more to explain than is sent to a model.", "That is too large for an AI explanation.")
	AIFailed = define("ai.request.failed", 502,
		"The model could not be reached, refused, or gave no whole answer.", "The AI explanation failed.")
)
