// Package read turns each form that a plan comes in into the model of package plan.
// The content tells the form; a file's name never does.
package read

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tfblame/tfblame/internal/plan"
)

// The limits lie well above real use. docs/limits.md states them.
const (
	maxInput    = 1 << 30    // bytes read
	maxUnpacked = 2 << 30    // bytes in all the members of a saved plan
	maxLines    = 10_000_000 // lines of a run's output
	maxDepth    = 200        // levels of nesting
)

const passJSON = "pass the output of `terraform show -json` or `tofu show -json` instead"

var (
	errTooLarge = fmt.Errorf("the input is larger than the limit of %d GiB", maxInput>>30)
	errTooDeep  = fmt.Errorf("a value is nested deeper than the limit of %d levels", maxDepth)
)

// File reads the plans in the named file. Its errors name the file.
func File(name string) ([]*plan.Plan, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, fmt.Errorf("%s: this is a directory, not a plan", name)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	plans, err := sized(file, info.Size())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	for _, p := range plans {
		p.File = name
	}
	return plans, nil
}

// Plans reads a saved plan, plan JSON, or a run's output. Without an error there is at least one
// plan; only a run's output can hold more.
func Plans(r io.Reader) ([]*plan.Plan, error) { return sized(r, 0) }

func sized(r io.Reader, expected int64) ([]*plan.Plan, error) {
	if expected > maxInput {
		return nil, errTooLarge
	}
	input := bytes.NewBuffer(make([]byte, 0, expected+bytes.MinRead))
	if _, err := input.ReadFrom(io.LimitReader(r, maxInput+1)); err != nil {
		return nil, err
	}
	if input.Len() > maxInput {
		return nil, errTooLarge
	}
	return parse(input.Bytes())
}

func parse(data []byte) ([]*plan.Plan, error) {
	if isZip(data) {
		return one(savedPlan(data))
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the text cannot be decoded: %w", err)
	case isZip(data):
		return nil, errors.New("this saved plan was re-encoded as text, as PowerShell's > and | do; pass the file that -out wrote")
	case len(bytes.TrimSpace(data)) == 0:
		return nil, errors.New("the input is empty")
	}
	if document, ok := jsonDocument(data); ok {
		return one(jsonPlan(document))
	}
	return textPlans(string(data))
}

func isZip(data []byte) bool {
	return bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("PK\x05\x06"))
}

func one(p *plan.Plan, err error) ([]*plan.Plan, error) {
	if err != nil {
		return nil, err
	}
	return []*plan.Plan{p}, nil
}
