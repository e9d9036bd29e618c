package fault

// Failures of a lake's tables.
var (
	LakeTableInvalid = define("lake.table.invalid", 400,
		"A LakeTable's name, format, location or columns cannot be used.", "A table of files is not defined properly.")
	LakeTableConflict = define("lake.table.conflict", 409,
		"Another LakeTable has that name, or gives that table's name in the same lake.", "A table of that name is already registered.")
	LakeTableNotFound = define("lake.table.not_found", 404,
		"There is no such LakeTable.", "That table is not registered.")
	LakeTableUnavailable = define("datasource.lake.table_unavailable", 422,
		"A registered table's files are missing, changed while they were read, or use something that is not supported.", "A table's files could not be read.")
	LakeScanTooLarge = define("lake.scan.too_large", 507,
		"The parts of files that a query needs are more than its run may put on disk.", "The query needs more data than the run has room for.")
	LakeWriteUnsupported = define("lake.write.unsupported", 400,
		"The lake cannot make that change to that table, or not so that readers would see all of it at once.", "The rows cannot be saved to this kind of table in that way.")
)

// Failures of deliveries.
var (
	DeliveryInvalid = define("pipeline.validation.delivery_invalid", 400,
		"A pipeline with a delivery breaks a rule on which ingesting it exactly once relies.", "This pipeline could load a delivery twice, or in part.")
	DeliveryNotClosed = define("lake.delivery.not_closed", 409,
		"The delivery's folder has no _done file yet.", "The delivery is not complete yet.")
	DeliveryMalformed = define("lake.delivery.malformed", 422,
		"A delivery's id cannot name a folder, or the folder has files that are not of the feed's format.", "The delivery's files are not as expected.")
	DeliveryChanged = define("lake.delivery.changed", 409,
		"A delivery's files changed after it was ingested, or while it was read. Nothing is written.", "The delivery was changed after it was closed.")
)
