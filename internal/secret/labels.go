package secret

import (
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/value"
)

// This file finds the values that are secret by a label beside them, as in
// { name = "DB_PASSWORD", value = "..." } and ["--password", "..."].

// isLabelOf reports whether one member of a pair names what the other holds, as header_name does for header_value.
func isLabelOf(label, member string) bool {
	prefix, isValue := strings.CutSuffix(strings.TrimSuffix(strings.ToLower(member), "s"), "value")
	return isValue && (strings.EqualFold(label, prefix+"name") || strings.EqualFold(label, prefix+"key"))
}

// followsSecretFlag reports whether a word of a command is the value of a flag such as --password.
func followsSecretFlag(previous, word string) bool {
	return strings.HasPrefix(previous, "-") && !strings.ContainsAny(previous, "= ") && !strings.HasPrefix(word, "-") && isSecretName(previous)
}

func isLabelledSecret(holder cty.Value, key addr.Key) bool {
	text := func(key addr.Key) string {
		found, _ := value.Text(value.At(holder, key))
		return found
	}
	if i, isElement := key.Index(); isElement {
		// The elements of a set have no order.
		return i > 0 && !holder.Type().IsSetType() && followsSecretFlag(text(addr.IndexKey(i-1)), text(key))
	}
	name, _ := key.Name()
	if !strings.Contains(name, "alue") {
		return false
	}
	for _, label := range labelSpellings(name) {
		if isLabelOf(label, name) && isSecretName(text(addr.NameKey(label))) {
			return true
		}
	}
	return false
}

// labelSpellings are the names that the label of a member may have. To try them spares a search of a large map.
func labelSpellings(member string) []string {
	prefix := member[:max(strings.LastIndex(member, "value"), strings.LastIndex(member, "Value"), 0)]
	return []string{prefix + "name", prefix + "key", prefix + "Name", prefix + "Key"}
}

// labelledText finds such a pair in JSON or YAML, which may itself be within quotes.
var labelledText = regexp.MustCompile(`(?i)(?:name|key)[\\"']*[ \t]*[:=][ \t\\"']*([\w.-]+)(?:[\s,"']|\\n?)+\w*value[\\"']*[ \t]*[:=][ \t]*` +
	`(\\"[^"\n]*\\"|"(?:[^"\\\n]|\\.)*"?|'[^'\n]*'?|[^\s,{}\[\]()"']+)`)

// labelledSpans gives the byte ranges of the values of those pairs.
func labelledSpans(text string) (spans [][2]int) {
	if !strings.Contains(text, "alue") || !mayHoldName(text) {
		return nil
	}
	for _, match := range labelledText.FindAllStringSubmatchIndex(text, -1) {
		if isSecretName(text[match[2]:match[3]]) && !notLiteral.MatchString(text[match[4]:match[5]]) {
			spans = append(spans, [2]int{match[4], match[5]})
		}
	}
	return spans
}

// hideLabelledLines hides the lines of a heredoc whose label is on an earlier line.
func (f *flow) hideLabelledLines(text string, at hcl.Range) {
	line, counted := at.Start.Line, 0
	for _, span := range labelledSpans(text) {
		if line, counted = line+strings.Count(text[counted:span[0]], "\n"), span[0]; line > at.Start.Line && line <= at.End.Line {
			f.hide(hcl.Range{Filename: at.Filename, Start: hcl.Pos{Line: line}, End: hcl.Pos{Line: line}})
		}
	}
}
