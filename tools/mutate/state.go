package main

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// storedValue is a value to put in the state. Its path has a dot before each key or index.
type storedValue struct {
	Address string `json:"address"`
	Path    string `json:"path"`
	Value   any    `json:"value"`
}

// editState calls change for each instance of a state.
func editState(text []byte, change func(address, resourceType string, attributes map[string]any)) ([]byte, error) {
	var state map[string]any // untyped, to keep every field
	if err := decode(text, &state); err != nil {
		return nil, err
	}
	for _, resource := range objects(state["resources"]) {
		resourceType, _ := resource["type"].(string)
		block := fmt.Sprintf("%s.%v", resourceType, resource["name"])
		if module, ok := resource["module"].(string); ok {
			block = module + "." + block
		}
		for _, instance := range objects(resource["instances"]) {
			address := block
			if key := instance["index_key"]; key != nil {
				written, _ := json.Marshal(key) // it was read from JSON
				address += "[" + string(written) + "]"
			}
			if attributes, ok := instance["attributes"].(map[string]any); ok {
				change(address, resourceType, attributes)
			}
		}
	}
	return json.Marshal(state)
}

func store(state []byte, values []storedValue) ([]byte, error) {
	return editState(state, func(address, _ string, attributes map[string]any) {
		for _, v := range values {
			if v.Address == address {
				setAt(attributes, strings.Split(v.Path, "."), v.Value)
			}
		}
	})
}

func setAt(in any, path []string, value any) any {
	if len(path) == 0 {
		return value
	}
	switch in := in.(type) {
	case map[string]any:
		in[path[0]] = setAt(in[path[0]], path[1:], value)
	case []any:
		if i, err := strconv.Atoi(path[0]); err == nil && i < len(in) {
			in[i] = setAt(in[i], path[1:], value)
		}
	}
	return in
}
