package read

import (
	"bytes"
	"strings"

	"github.com/tfblame/tfblame/internal/plan"
)

// The keys that any release of Terraform or OpenTofu writes, whether or not the reader needs them.
var (
	planKeys = setOf(`format_version terraform_version variables planned_values resource_drift resource_changes
		deferred_changes deferred_action_invocations output_changes action_invocations prior_state configuration
		relevant_attributes checks condition_results timestamp applyable complete errored
		plan_format_version provider_format_version provider_schemas`)
	resourceChangeKeys = setOf(`address previous_address module_address mode type name index index_unknown
		provider_name deposed change action_reason`)
	changeKeys = setOf(`actions before after after_unknown before_sensitive after_sensitive replace_paths
		importing generated_config before_identity after_identity`)
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// markUnknownKeys looks through a valid document for keys of the plan and of its changes that are
// not known and hold something. encoding/json could tell only by decoding it all a second time.
func markUnknownKeys(p *plan.Plan, data []byte) {
	// keys holds the latest key at each of the outer levels. A list is a level too.
	var keys [5][]byte
	depth := 0
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		case '"':
			start := i + 1
			for i++; data[i] != '"'; i++ {
				if data[i] == '\\' {
					i++
				}
			}
			if depth >= len(keys) {
				continue
			}
			value, isKey := bytes.CutPrefix(bytes.TrimLeft(data[i+1:], jsonSpace), []byte(":"))
			if !isKey {
				continue
			}
			keys[depth] = data[start:i]
			if known := keysWithin(keys[1:depth]); known != nil && !known[string(keys[depth])] && !startsEmpty(value) {
				unread(p, "the key %.40q", keys[depth])
			}
		}
	}
}

const jsonSpace = " \t\r\n"

// keysWithin gives the known keys of the object below the outer keys, or nil where any key may stand.
func keysWithin(outer [][]byte) map[string]bool {
	switch {
	case len(outer) == 0:
		return planKeys
	case len(outer) == 2 && string(outer[0]) == "resource_changes":
		return resourceChangeKeys
	case len(outer) == 2 && string(outer[0]) == "output_changes",
		len(outer) == 3 && string(outer[0]) == "resource_changes" && string(outer[2]) == "change":
		return changeKeys
	}
	return nil
}

// startsEmpty reports whether the JSON starts with null, false, or an empty list or object.
func startsEmpty(data []byte) bool {
	data = bytes.TrimLeft(data, jsonSpace)
	if data[0] == '[' || data[0] == '{' {
		next := bytes.TrimLeft(data[1:], jsonSpace)[0]
		return next == ']' || next == '}'
	}
	return data[0] == 'n' || data[0] == 'f'
}
