package fault

// Failures of a file of text that is read as a table.
var (
	FileMalformed = define("file.text.malformed", 422,
		"A CSV or JSON Lines file cannot be read as a table. The message gives the file, the line and the cause.", "A file is not laid out as a table.")
	FileAmbiguous = define("file.text.ambiguous", 422,
		"A CSV file can be read in more than one way. The message gives the value, and the option that settles it.", "A file's values could mean different things.")
)
