package fleet

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/report"
)

const baselineVersion = "1.0"

// The sorts of entry.
const (
	sortCause   = "cause"
	sortHazard  = "hazard"
	sortFinding = "finding"
)

// Baseline is a file of accepted causes, hazards and findings.
type Baseline struct {
	FormatVersion string  `json:"format_version"`
	Accepted      []Entry `json:"accepted"`
}

// Entry is one accepted thing. Kind and Summary are there for the reader.
type Entry struct {
	Fingerprint string `json:"fingerprint"`
	// Values is the digest of the values that are accepted. A finding has none, nor has an entry from
	// before there were digests, which accepts any.
	Values string `json:"values,omitempty"`
	Sort   string `json:"sort"`
	Kind   string `json:"kind"`
	// Stack is the root module, or for a finding the file's directory, from the top of the repository.
	Stack   string `json:"stack"`
	Summary string `json:"summary"`
	Reason  string `json:"reason"`
}

// ReadBaseline reads and checks the file.
func ReadBaseline(name string) (*Baseline, error) {
	var b Baseline
	if err := readVersioned(name, "a baseline", &b.FormatVersion, &b); err != nil {
		return nil, err
	}
	if b.Accepted == nil {
		return nil, fmt.Errorf("%s is not a baseline: it has no list named accepted", name)
	}
	for i, entry := range b.Accepted {
		if entry.Fingerprint == "" || strings.TrimSpace(entry.Reason) == "" {
			return nil, fmt.Errorf("%s: entry %d needs a fingerprint and a reason", name, i+1)
		}
	}
	return &b, nil
}

// readVersioned decodes a file of tfblame's own, which sets version.
func readVersioned[T Baseline | report.Report](name, what string, version *string, into *T) error {
	text, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	err = json.Unmarshal(config.PlainText(text), into)
	switch major, _, _ := strings.Cut(*version, "."); {
	case major != "" && major != "1":
		return fmt.Errorf("%s has the format version %q, which needs a later tfblame", name, *version)
	case err != nil:
		return fmt.Errorf("%s is not %s: %w", name, what, err)
	case major == "":
		return fmt.Errorf("%s is not %s: it has no format_version", name, what)
	}
	return nil
}

// Save replaces the file in one step, so that a failure leaves the old one.
func (b *Baseline) Save(name string) error {
	text, err := json.MarshalIndent(Baseline{baselineVersion, append([]Entry{}, b.Accepted...)}, "", "  ")
	if err != nil {
		return err
	}
	if err := os.WriteFile(name+".new", append(text, '\n'), 0o644); err != nil { // it is committed, and holds no secret
		return err
	}
	return os.Rename(name+".new", name)
}
