package fault

// Failures of schedules and backfills, and of runs that wait their turn.
var (
	CronInvalid = define("schedule.validation.cron_invalid", 400,
		"The cron expression cannot be read, or has no tick.", "The times of the schedule are not right.")
	TimeZoneInvalid = define("schedule.validation.time_zone_invalid", 400,
		"The time zone is not one of the IANA's.", "That time zone is not known.")
	RangeInvalid = define("schedule.validation.range_invalid", 400,
		"A backfill's from or to cannot be read, or there are no windows or too many between them.", "The range of the backfill is not right.")
	ScheduleNotFound = define("schedule.object.not_found", 404,
		"The workspace has no Schedule of that name.", "That schedule does not exist.")
	ScheduleExists = define("schedule.name.taken", 409,
		"The workspace has a Schedule of that name.", "A schedule with that name exists already.")
	ScheduleBlocked = define("schedule.run.blocked", 409,
		"A run was lost and its pipeline is not idempotent, so nothing runs until a person has looked.", "The schedule waits for someone to look at a lost run.")
	ScheduleNotBlocked = define("schedule.run.not_blocked", 409,
		"No lost run blocks the Schedule.", "There is nothing to unblock.")
	TickMissed = define("schedule.tick.missed", 409,
		"A tick could not start in time, and the Schedule's policy passes it over.", "A scheduled run did not take place.")
	TickOverlapped = define("schedule.tick.overlapped", 409,
		"An earlier run was still under way at the tick, and the Schedule's policy passes it over.", "A scheduled run did not take place, since the one before had not finished.")
	NoticeFailed = define("schedule.notice.delivery_failed", 502,
		"The webhook could not be reached, or did not answer with a status of 2xx.", "A notice could not be delivered.")
	DatasourceBusy = define("datasource.concurrency.busy", 429,
		"A datasource had as many runs as its maxConcurrency allows, for as long as a run without an Execution waits.", "The database is busy. Try again later.")
	BackfillNotFound = define("schedule.backfill.not_found", 404,
		"The workspace has no Backfill of that name.", "That backfill does not exist.")
	BackfillIncomplete = define("schedule.backfill.incomplete", 409,
		"Some of a backfill's windows did not succeed.", "The backfill did not complete.")
)
