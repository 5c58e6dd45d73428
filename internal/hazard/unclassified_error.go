package hazard

var unclassifiedError = Description{
	Name:    UnclassifiedError,
	Summary: "A run failed after planning, with an error that is none of the known kinds.",
	Detail: "It is found only in logs. The report quotes the error, names the operation that it stopped, and " +
		"says what the apply had done by then. Where the error quotes the value of one argument, the report " +
		"follows that back to the line that gives it.",
}
