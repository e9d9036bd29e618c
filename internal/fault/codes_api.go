package fault

// Failures to say who one is.
var (
	CredentialMissing = define("auth.api_key.missing", 401,
		"The request has no key, token or session cookie.", "Sign in first.")
	KeyInvalid = define("auth.api_key.invalid", 401,
		"The key does not exist, was revoked, or belongs to a namespace that is gone.", "The key is not valid.")
	KeyExpired = define("auth.api_key.expired", 401,
		"The key is past its expiry.", "The key has expired.")
	SessionInvalid = define("auth.session.invalid", 401,
		"The token or cookie is unknown, has expired, was signed out, or belongs to a namespace that is gone.", "Sign in again.")
	LoginRefused = define("auth.login.refused", 401,
		"The Login or the identity provider's answer cannot be accepted.", "You could not be signed in.")
	SurfaceRefused = define("auth.surface.refused", 403,
		"This kind of credential cannot reach the operation, whatever its role.", "This cannot be done with that kind of key.")
	CSRFInvalid = define("auth.csrf.invalid", 403,
		"A request that changes state came with a session cookie, but without its DP-CSRF-Token.", "Load the page again, and retry.")
)

// Faults of a request.
var (
	BodyMalformed = define("request.body.malformed", 400,
		"The body is not JSON.", "The request could not be read.")
	BodyTooLarge = define("request.body.too_large", 413,
		"The body is larger than the API takes.", "The request is too large.")
	RouteNotFound = define("request.route.not_found", 404,
		"No operation has this method and path.", "There is nothing at this address.")
	WorkspaceMissing = define("request.workspace.missing", 400,
		"A session that is not confined to a workspace named none that exists, in DP-Workspace.", "Choose a workspace.")
	RateLimited = define("request.rate.exceeded", 429,
		"The identity or the address has made too many requests, or holds too many streams.", "Too many requests. Try again in a moment.")
	IdempotencyKeyReused = define("idempotency.key.reused_for_different_request", 409,
		"The Idempotency-Key was first used with another pipeline or other values.", "This request was sent before with other values.")
	RunNotRunning = define("pipeline.execution.not_running", 409,
		"The run has finished, or has no Execution to cancel.", "The run is not under way.")
)

// Failures of the API pod.
var (
	RequestTimeout = define("server.request.timeout", 504,
		"Kubernetes, the manager or the record did not answer in time. A change may still take effect.", "The service took too long to answer.")
	ClusterUnavailable = define("server.cluster.unavailable", 503,
		"The Kubernetes API cannot be used, or this API pod is stopping.", "The service is unavailable for the moment. Try again soon.")
)

// Failures of managing keys.
var (
	KeyNotFound = define("key.lookup.not_found", 404,
		"The workspace has no live key with that name or id.", "There is no such key.")
	KeyNameTaken = define("key.name.taken", 409,
		"The workspace has a key of that name that was not revoked.", "A key with that name exists already.")
)
