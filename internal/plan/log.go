package plan

import "github.com/tfblame/tfblame/internal/addr"

// Log is what the output of a run says besides the plan.
type Log struct {
	// Operations are those that an apply started, in order.
	Operations []Operation
	Failures   []Failure
}

// Operation is one create, update, delete or read. A replacement is two.
type Operation struct {
	Addr    addr.Instance
	Deposed string
	Action  Action
	ID      string // the object's id, where the log gives it
	Done    bool
}

// Failure is an error that the run printed.
type Failure struct {
	// Summary follows "Error: ". Detail is the prose below it, unwrapped, without quoted source or values.
	Summary, Detail string
	// Addr is the instance that the error is about, where it names one. The error of a delete does not.
	Addr *addr.Instance
	File string
	Line int
	// Block is the header of the block that holds the line: `resource "aws_vpc" "main"`.
	Block string
}
