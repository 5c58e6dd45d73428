package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// writeJSON streams one list entry a line, so that a large report is never held as text.
func writeJSON(out *bufio.Writer, r *Report) error {
	complete := *r
	complete.FormatVersion = FormatVersion
	complete.Changes, complete.Outputs = withoutNullLists(r.Changes), withoutNullLists(r.Outputs)
	complete.Drift = slices.Clone(r.Drift)
	for i := range complete.Drift {
		complete.Drift[i].Differences = withCauseLists(complete.Drift[i].Differences)
	}

	encoder := newJSONEncoder(out)
	separator := "{\n"
	for field, value := range reflect.ValueOf(complete).Fields() {
		name, option, _ := strings.Cut(field.Tag.Get("json"), ",")
		isList := value.Kind() == reflect.Slice
		if option != "" && (value.IsZero() || isList && value.Len() == 0) {
			continue
		}
		encoder.raw(separator + `  "` + name + `": `)
		separator = ",\n"
		if isList {
			encoder.list(value)
		} else {
			encoder.value(value.Interface())
		}
	}
	encoder.raw("\n}\n")
	return encoder.err
}

func withoutNullLists(changes []Change) []Change {
	changes = slices.Clone(changes)
	for i := range changes {
		change := &changes[i]
		change.Causes, change.Chain = orEmpty(change.Causes), orEmpty(change.Chain)
		change.Differences = withCauseLists(change.Differences)
	}
	return changes
}

func withCauseLists(differences []Difference) []Difference {
	differences = slices.Clone(differences)
	for i := range differences {
		differences[i].Causes = orEmpty(differences[i].Causes)
	}
	return differences
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// jsonEncoder writes JSON that is safe to print on a terminal, and keeps its first error.
type jsonEncoder struct {
	out     *bufio.Writer
	scratch bytes.Buffer
	encoder *json.Encoder
	err     error
}

func newJSONEncoder(out *bufio.Writer) *jsonEncoder {
	e := &jsonEncoder{out: out}
	e.encoder = json.NewEncoder(&e.scratch)
	e.encoder.SetEscapeHTML(false)
	return e
}

func (e *jsonEncoder) raw(text string) {
	if e.err == nil {
		_, e.err = e.out.WriteString(text)
	}
}

func (e *jsonEncoder) list(list reflect.Value) {
	if list.Len() == 0 {
		e.raw("[]")
		return
	}
	separator := "[\n    "
	for i := range list.Len() {
		e.raw(separator)
		separator = ",\n    "
		e.value(list.Index(i).Addr().Interface())
	}
	e.raw("\n  ]")
}

func (e *jsonEncoder) value(value any) {
	e.scratch.Reset()
	if e.err == nil {
		e.err = e.encoder.Encode(value)
	}
	if e.err == nil {
		_, e.err = e.out.Write(escapeHidden(bytes.TrimSpace(e.scratch.Bytes())))
	}
}

// escapeHidden escapes the hidden characters that encoding/json lets through: those from DEL up.
func escapeHidden(encoded []byte) []byte {
	first := slices.IndexFunc(encoded, func(b byte) bool { return b >= asciiDelete })
	if first < 0 {
		return encoded
	}
	escaped := slices.Clone(encoded[:first])
	for _, r := range string(encoded[first:]) {
		if r < asciiDelete || !isHidden(r) {
			escaped = utf8.AppendRune(escaped, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	return escaped
}
