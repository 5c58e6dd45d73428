package read

import (
	"errors"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfblame/tfblame/internal/plan"
)

const (
	// unknownText starts "(known after apply)", which a paste may cut short.
	unknownText = "(known"
	forcesText  = "# forces replacement"
	// maxDocuments bounds JSON strings inside JSON strings, where each level doubles the escapes.
	maxDocuments = 5
	// heredocIndent is how far a heredoc's text stands to the right of its EOT.
	heredocIndent = 4
)

// entry reads a value, or an old and a new one with an arrow between them.
func (d *diff) entry(line diffLine, path plan.Path) sides {
	value, rest := d.value(line, path)
	value.hasBefore, value.hasAfter = line.marker != '+', line.marker != '-'
	// Terraform writes an empty string of a provider on the old SDK as null. A true null neither comes nor goes.
	if line.text == "null" && len(path) > 1 && d.documents == 0 && (line.marker == '+' || line.marker == '-') {
		value.before, value.after = cty.StringVal(""), cty.StringVal("")
	}
	// Some releases put the comment after the old value too, ahead of the arrow.
	d.noteForcing(leadingComment(rest), path)
	if text, changes := strings.CutPrefix(strings.TrimSpace(rest[len(leadingComment(rest)):]), "->"); changes {
		var next sides
		next, rest = d.value(diffLine{'+', line.column, strings.TrimSpace(text)}, path)
		value.after, value.hasAfter = next.after, value.hasAfter || !next.after.IsNull()
	}
	d.noteForcing(rest, path)
	if !value.hasBefore {
		value.before = null
	}
	if !value.hasAfter {
		value.after = null
	}
	return value
}

func leadingComment(text string) string {
	if strings.HasPrefix(text, " "+forcesText) {
		return " " + forcesText
	}
	return ""
}

func (d *diff) noteForcing(comment string, path plan.Path) {
	if !strings.Contains(comment, "forces replacement") && !strings.Contains(comment, "force replacement") {
		return
	}
	// A set that forces the replacement has the comment on its elements.
	if last := len(path) - 1; last > 0 {
		if _, isElement := path[last].Index(); isElement {
			path = path[:last]
		}
	}
	d.note(&d.replace, path)
}

// value reads the value that starts on a line, and returns what follows it on the line where it ends.
func (d *diff) value(line diffLine, path plan.Path) (value sides, rest string) {
	text := line.text
	opener, comment, _ := strings.Cut(text, "#")
	switch opener = strings.TrimSpace(opener); {
	case opener == "{":
		value, rest = d.object(path)
	case opener == "[":
		value, rest = d.tuple(path)
	case opener == "jsonencode(":
		value, rest = d.jsonString(line, path)
	case opener == "<<-EOT", opener == "<<~EOT", opener == "<<EOT":
		value, rest = d.heredoc(line, path)
	case strings.HasPrefix(text, "jsonencode({})"), strings.HasPrefix(text, "jsonencode([])"):
		inner, rest, _ := strings.Cut(strings.TrimPrefix(text, "jsonencode("), ")")
		return d.guessed(both(cty.StringVal(inner)), line.marker == '~' && !strings.Contains(rest, "->"), path), rest
	default:
		return d.inline(line, path)
	}
	d.noteForcing(comment, path)
	return value, rest
}

func (d *diff) inline(line diffLine, path plan.Path) (value sides, rest string) {
	switch text := line.text; {
	case strings.HasPrefix(text, `"`):
		text, rest = cutQuoted(text)
		return both(cty.StringVal(strings.ToValidUTF8(text, "\uFFFD"))), rest
	case strings.HasPrefix(text, "{}"):
		return both(cty.EmptyObjectVal), text[2:]
	case strings.HasPrefix(text, "[]"):
		return both(cty.EmptyTupleVal), text[2:]
	case strings.HasPrefix(text, unknownText):
		_, rest, _ = strings.Cut(text, ")")
		return sides{null, cty.DynamicVal, true, true}, rest
	case strings.HasPrefix(text, "(write-only"), strings.HasPrefix(text, "(sensitive, write-only"):
		_, rest, _ = strings.Cut(text, ")")
		return both(null), rest
	case strings.HasPrefix(text, "(sensitive"):
		_, rest, _ = strings.Cut(text, ")")
		return d.masked(line.marker, path), rest
	}
	literal, rest := cutLiteral(line.text)
	return both(literal), rest
}

func (d *diff) masked(marker byte, path plan.Path) sides {
	if marker != '+' && !strings.Contains(d.remarks, "will be marked as sensitive") {
		d.note(&d.beforeSensitive, path)
	}
	if marker != '-' && !strings.Contains(d.remarks, "no longer be marked as sensitive") {
		d.note(&d.afterSensitive, path)
	}
	value := both(cty.StringVal(plan.Masked))
	if marker != 0 && !strings.Contains(d.remarks, "The value is unchanged") {
		value.after = cty.StringVal(plan.MaskedChanged)
	}
	return value
}

// guessed notes a string whose white space was not shown. If it changes and yet looks the same,
// white space is what changes.
func (d *diff) guessed(value sides, changes bool, path plan.Path) sides {
	d.note(&d.inexact, path)
	if changes && value.before.Type() == cty.String && value.before.RawEquals(value.after) {
		text, ended := strings.CutSuffix(value.before.AsString(), "\n")
		if !ended {
			text += "\n"
		}
		value.before = cty.StringVal(text)
	}
	return value
}

func (d *diff) jsonString(line diffLine, path plan.Path) (value sides, rest string) {
	if d.documents == 0 {
		d.document = path
	}
	if d.documents++; d.documents > maxDocuments {
		d.err = errors.New("JSON strings are nested in one another deeper than the limit of 5 levels")
	}
	value = both(null)
	_, rest = d.each(')', path, func(inner diffLine) {
		// Where the document's type changes, its old and its new form follow one another.
		part := d.entry(inner, path)
		if part.hasBefore {
			value.before = part.before
		}
		if part.hasAfter {
			value.after = part.after
		}
	})
	d.documents--
	value.before, value.after = encodeJSON(value.before), encodeJSON(value.after)
	return d.guessed(value, line.marker == '~' && !strings.Contains(rest, "->"), path), rest
}

func encodeJSON(value cty.Value) cty.Value {
	if value.IsNull() {
		return null
	}
	if !value.IsWhollyKnown() {
		return cty.DynamicVal
	}
	data, err := ctyjson.Marshal(value, value.Type())
	if err != nil {
		return cty.DynamicVal
	}
	return cty.StringVal(string(data))
}

// heredoc goes by columns, since its text can imitate any other line.
func (d *diff) heredoc(opener diffLine, path plan.Path) (value sides, rest string) {
	var body []string
	column, closed := opener.column, false
	for d.more() && !closed {
		line := splitLine(d.lines[0])
		outside := line.text != "" && line.column < opener.column+heredocIndent
		if outside && d.interrupted() {
			break
		}
		raw := d.next()
		if after, ok := strings.CutPrefix(line.text, "EOT"); ok && outside && line.marker == 0 && (after == "" || after[0] == ' ' || after[0] == ',') {
			column, rest, closed = line.column, after, true
		} else {
			body = append(body, raw)
		}
	}
	if !closed {
		d.note(&d.elided, path)
	}
	var before, after []string
	for _, raw := range body {
		marker, text := splitHeredocLine(raw, column+heredocIndent, opener.marker == '~')
		if marker != '+' {
			before = append(before, text)
		}
		if marker != '-' {
			after = append(after, text)
		}
	}
	value = sides{joinHeredoc(before), joinHeredoc(after), true, true}
	return d.guessed(value, opener.marker == '~' && !strings.Contains(rest, "->") && slices.Equal(before, after), path), rest
}

func splitHeredocLine(raw string, column int, updated bool) (marker byte, text string) {
	margin := raw[:min(column, len(raw))]
	switch sign := strings.TrimSpace(margin); {
	case sign == "":
		return 0, raw[len(margin):]
	case sign == "+", sign == "-":
		return sign[0], raw[len(margin):]
	case updated: // the paste lost its indentation
		line := splitLine(raw)
		return line.marker, line.text
	}
	return 0, strings.TrimSpace(raw)
}

// joinHeredoc ends text of several lines with a newline, as a heredoc or a file nearly always does.
func joinHeredoc(lines []string) cty.Value {
	text := strings.Join(lines, "\n")
	if len(lines) > 1 {
		text += "\n"
	}
	return cty.StringVal(text)
}
