package purpose

import (
	"regexp"

	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
)

// label matches words such as "built at", which set nothing.
var label = regexp.MustCompile(`^[\pL _.:/@()-]*$`)

// IsStamp reports whether a value is an unstable call, with at most a label written around it.
func IsStamp(node *trace.Node) bool {
	for _, part := range node.BesideUnstable() {
		// A key that a later argument of merge lacks is no part of the value.
		if text, _ := part.Text(); !part.Missing() && (part.Op != trace.OpLiteral || !label.MatchString(text)) {
			return false
		}
	}
	// Words in a document, a file or a password are no label.
	for possible := range node.Possibilities() {
		if core := possible.Node.Core; core.Op == trace.OpCollection || core.Function == "templatefile" || core.Source != nil && core.Source.Name == "bcrypt" {
			return false
		}
	}
	return true
}

// UnstablePaths returns the innermost parts of a value that are new on every run.
func UnstablePaths(node *trace.Node, path plan.Path) []plan.Path {
	if !node.Unstable() {
		return nil
	}
	var paths []plan.Path
	for _, key := range node.Keys() {
		paths = append(paths, UnstablePaths(node.Member(key), path.With(key))...)
	}
	if len(paths) == 0 {
		return []plan.Path{path}
	}
	return paths
}
