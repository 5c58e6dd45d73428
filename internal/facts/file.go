package facts

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// file is the format of both the embedded facts and a user's.
type file struct {
	Blockings       []*Blocking
	UniqueNames     []*UniqueName
	Stores          []*Store
	Protections     []*Protection
	Abandonments    []*Abandonment
	LostChildren    []*LostChild
	RejectedUpdates []*RejectedUpdate
	ApplyErrors     []*ApplyError
	Respellings     []*Respelling
	Shapes          []*Shape
	Ownerships      []*Ownership
	Rivals          []*Rival
	Attachments     []*Attachment
	Traits          []*typeTraits
	DefaultTags     []*DefaultTags
	IgnoreTags      []*IgnoreTags
	TagBlocks       []*Tags
	Identifiers     []*Identifier
	Triggers        []*Trigger
	VersionChanges  []*VersionChange
}

func parseFile(text []byte) (*file, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	var parsed file
	if err := decoder.Decode(&parsed); err != nil {
		return nil, explainDecoding(err, text)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("line %d: text follows the closing brace", lineAt(text, decoder.InputOffset()))
	}
	if err := parsed.validate(); err != nil {
		return nil, err
	}
	for _, r := range parsed.Respellings {
		r.General = r.General || r.Type == ""
		r.Assumed = r.Inferred
		r.Summary = cmp.Or(r.Summary, rules[r.Rule].summary)
		r.Advice = cmp.Or(r.Advice, "Write the value as the API stores it.")
	}
	return &parsed, nil
}

// explainDecoding words an error of encoding/json without Go's names for things.
func explainDecoding(err error, text []byte) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: %w", lineAt(text, syntax.Offset), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("line %d: %s cannot be a JSON %s", lineAt(text, wrong.Offset), cmp.Or(wrong.Field, "the file"), wrong.Value)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the file ends before its JSON object does")
	}
	return errors.New(strings.TrimPrefix(err.Error(), "json: "))
}

func lineAt(text []byte, offset int64) int {
	return 1 + bytes.Count(text[:min(offset, int64(len(text)))], []byte("\n"))
}
