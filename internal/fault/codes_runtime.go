package fault

// Failures of a run that lie outside its pipeline.
var (
	RunNotFound = define("pipeline.execution.not_found", 404,
		"The workspace has no run with that id.", "That run does not exist.")
	RunRestored = define("pipeline.execution.restored", 409,
		"The Execution is a copy of an earlier one, such as from a backup, so it does not run.", "This is a copy of an earlier run. It was not run again.")
	ConcurrencyLimit = define("pipeline.execution.concurrency_limit", 429,
		"The identity or the workspace has as many runs under way as it may.", "Too many runs are under way. Try again when some have finished.")
	InstanceLost = define("pipeline.execution.instance_lost", 500,
		"The run's executor is gone or silent, so what the run had done by then is not known.", "It is not known how far the run came. Look before running it again.")
)

// Failures of an executor pod.
var (
	ExecutorOutOfMemory = define("executor.pod.out_of_memory", 507,
		"The executor's pod was killed at its memory limit.", "The run needed more memory than it was given.")
	ExecutorEvicted = define("executor.pod.evicted", 503,
		"The executor's pod was evicted or preempted.", "The machine that had the run was taken away.")
	ExecutorUnschedulable = define("executor.pod.unschedulable", 503,
		"No node could take the executor's pod. The run never started.", "There was no room to start the run.")
	ExecutorImageUnavailable = define("executor.pod.image_pull_failed", 503,
		"The executor's image could not be pulled. The run never started.", "The run could not be started.")
	ExecutorTooLarge = define("executor.pod.too_large", 422,
		"The run needs a larger pod than the workspace allows.", "The run asks for more than it is allowed.")
	ExecutorUnavailable = define("executor.pod.start_failed", 503,
		"The executor's pod was refused, or did not come up in time. The run never started.", "The run could not be started.")
)

// Failures of the record, and of reading results from it.
var (
	RecordUnavailable = define("record.storage.unavailable", 503,
		"The PostgreSQL database that holds the record cannot be used.", "The service is unavailable for the moment. Try again soon.")
	ResultIncomplete = define("result.execution.incomplete", 409,
		"The run has not finished.", "The run has not finished yet.")
	ResultAbsent = define("result.execution.no_result", 410,
		"The run did not succeed, or its pipeline returns no rows.", "This run has no result.")
	ResultExpired = define("result.storage.expired", 410,
		"The result was kept for its time, and is gone.", "The result has expired. Run the pipeline again.")
	EventsExpired = define("pipeline.execution.events_expired", 410,
		"The run's events were kept for their time, and are gone.", "The details of this run have expired.")
)

// Faults of a workspace's and a datasource's settings.
var (
	WorkspaceInvalid = define("workspace.validation.setting_invalid", 400,
		"A Workspace's name or one of its settings cannot be used.", "One of the workspace's settings is not right.")
	WorkspaceAboveCeiling = define("workspace.validation.above_ceiling", 400,
		"A Workspace asks for more than the installation allows.", "One of the workspace's settings is higher than is allowed.")
	WorkspaceNotServed = define("workspace.namespace.not_served", 403,
		"The installation is confined to other namespaces.", "This namespace is not a workspace.")
	SecretMissing = define("datasource.secret.not_found", 409,
		"A Secret, or a key of one, that a Datasource names does not exist.", "A database's connection settings are missing.")
)
