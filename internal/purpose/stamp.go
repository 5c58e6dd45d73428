package purpose

import (
	"regexp"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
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
		// The offset of a time is a setting, and no stored value shows which words went into a hash.
		if core := possible.Node.Core; core.Function == "timeadd" || hashing.MatchString(core.Function) && len(core.BesideUnstable()) > 0 {
			return false
		}
	}
	return true
}

var (
	hashing = regexp.MustCompile(`^(md5|uuidv5|(base64)?sha\d+)$`)
	// A provider may store a time in another zone or precision, or as seconds, and a uuid in capitals or without dashes.
	timeLike = regexp.MustCompile(`^(\d{4}-\d\d-\d\d([T ][\d:.]+ ?(Z|UTC|[+-][\d:]+)?)?|\d{10,13})$`)
	uuidLike = regexp.MustCompile(`^([[:xdigit:]]-?){32}$`)
	digits   = regexp.MustCompile(`\d+`)
	letters  = regexp.MustCompile(`\pL+`)
)

// MayHaveGiven reports whether a bare unstable call, or a date that is made from one, can have given
// the stored text. If not, the line was edited. Of any other value it reports true.
func MayHaveGiven(node *trace.Node, stored cty.Value) bool {
	text, isText := value.Text(stored)
	switch core := node.Core; {
	case !isText || text == plan.Masked || text == plan.MaskedChanged:
	case core.Op == trace.OpSource && core.Source.Kind == trace.Unstable && core.Source.Name == "uuid":
		return uuidLike.MatchString(text)
	case core.Op == trace.OpSource && core.Source.Kind == trace.Unstable, core.Function == "timeadd":
		return timeLike.MatchString(text)
	case core.Function == "formatdate" && len(core.Inputs) == 2:
		sample, known := value.Text(core.Tracer().Call("formatdate", core.Inputs[0].Value(), cty.StringVal("2001-11-11T11:11:11Z")))
		return !known || layoutOf(sample) == layoutOf(text)
	}
	return true
}

// layoutOf reduces a date to the order of its years, other numbers, words and signs.
func layoutOf(date string) string {
	return digits.ReplaceAllStringFunc(letters.ReplaceAllString(date, "a"), func(number string) string {
		return strings.Repeat("0", (len(number)+1)/2)
	})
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
