package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// resourceChange is an entry of `terraform show -json`. The right answers rest on it, and not on
// tfblame's own reading of a plan.
type resourceChange struct {
	Address, Mode, Type, Name string
	Module                    string `json:"module_address"`
	Provider                  string `json:"provider_name"`
	Index                     any
	Change                    struct {
		Actions       []string
		Before, After map[string]any
		Unknown       any `json:"after_unknown"`
	}
}

func decode(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(into)
}

// readChanges returns what a plan does to managed resources.
func readChanges(planJSON []byte) ([]resourceChange, error) {
	var shown struct {
		Changes []resourceChange `json:"resource_changes"`
	}
	err := decode(planJSON, &shown)
	return slices.DeleteFunc(shown.Changes, func(c resourceChange) bool { return c.Mode != "managed" || c.action() == "no-op" }), err
}

func (c resourceChange) action() string {
	if len(c.Change.Actions) > 1 {
		return "replace"
	}
	return c.Change.Actions[0]
}

// newValues lists the top-level attributes that the change gives another value.
func (c resourceChange) newValues() (values []storedValue) {
	for _, name := range slices.Sorted(maps.Keys(c.Change.After)) {
		if after := c.Change.After[name]; !reflect.DeepEqual(after, c.Change.Before[name]) {
			values = append(values, storedValue{c.Address, name, after})
		}
	}
	return values
}

// effect is a change in brief: the values that come and go, each as "path=value". Paths have no
// indexes, since another edit may shift them.
type effect struct {
	Action string   `json:"action"`
	Comes  []string `json:"comes,omitempty"`
	Goes   []string `json:"goes,omitempty"`
}

// effects are by address.
type effects map[string]effect

const unknownValue = "=?"

func effectsOf(changes []resourceChange) effects {
	all := effects{}
	for _, c := range changes {
		all[c.Address] = c.effect()
	}
	return all
}

func (c resourceChange) effect() effect {
	counts := map[string]int{}
	leaves("", c.Change.Before, func(path string, value any) { counts[fmt.Sprintf("%s=%v", path, value)]-- })
	leaves("", c.Change.After, func(path string, value any) { counts[fmt.Sprintf("%s=%v", path, value)]++ })
	leaves("", c.Change.Unknown, func(path string, _ any) { counts[path+unknownValue]++ })
	e := effect{Action: c.action()}
	for _, leaf := range slices.Sorted(maps.Keys(counts)) {
		if counts[leaf] > 0 {
			e.Comes = append(e.Comes, leaf)
		} else if counts[leaf] < 0 {
			e.Goes = append(e.Goes, leaf)
		}
	}
	return e
}

// leaves visits the values that are set. Providers use null, "" and false alike for those that are not.
func leaves(path string, value any, see func(path string, value any)) {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			leaves(path+"."+key, member, see)
		}
	case []any:
		for _, element := range value {
			leaves(path, element, see)
		}
	default:
		if value != nil && value != "" && value != false {
			see(path, value)
		}
	}
}

func isUnknown(leaf string) bool { return strings.HasSuffix(leaf, unknownValue) }

func (e effect) unknown() []string {
	return slices.DeleteFunc(slices.Clone(e.Comes), func(leaf string) bool { return !isUnknown(leaf) })
}

func (e effect) known() []string { return slices.DeleteFunc(slices.Clone(e.Comes), isUnknown) }

func (e effect) whole() bool { return e.Action == "create" || e.Action == "delete" }

func share(a, b []string) bool {
	return slices.ContainsFunc(a, func(leaf string) bool { return slices.Contains(b, leaf) })
}

// showsIn reports whether what a mutation does alone can still be seen in a plan that has others too.
func (e effect) showsIn(joint effect) bool {
	switch {
	case e.whole():
		return e.Action == joint.Action
	case joint.Action == "delete":
		return false
	case joint.Action == "create" || len(e.known()) > 0:
		return share(e.known(), joint.Comes)
	case len(e.Comes) > 0:
		return e.Action == joint.Action && share(e.Comes, joint.Comes)
	}
	return share(e.Goes, joint.Goes) && len(joint.unknown()) == 0
}

func (e effect) paths() (paths []string) {
	for _, leaf := range slices.Concat(e.known(), e.Goes) {
		path, _, _ := strings.Cut(leaf, "=")
		paths = append(paths, path)
	}
	return paths
}

func (e effect) size() int { return 1 + len(e.Comes) + len(e.Goes) }
