package main

import (
	_ "embed"
	"encoding/json"
	"os"
	"slices"
)

// corrections say, by resource type, where the mock reads back something other than what it was
// given. No root that has such a resource would otherwise plan clean.
//
//go:embed roots/corrections.json
var corrections []byte

type correction struct {
	Set  map[string]json.RawMessage
	Drop []struct{ Block, Where, Is string }
}

func (c correction) apply(attributes map[string]any) {
	for name, value := range c.Set {
		attributes[name] = value
	}
	for _, drop := range c.Drop {
		attributes[drop.Block] = slices.DeleteFunc(objects(attributes[drop.Block]), func(block map[string]any) bool {
			return block[drop.Where] == drop.Is
		})
	}
}

// correctState makes the corrections in a state file.
func correctState(file string) error {
	var byType map[string]correction
	if err := json.Unmarshal(corrections, &byType); err != nil {
		return err
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	text, err = editState(text, func(_, resourceType string, attributes map[string]any) {
		byType[resourceType].apply(attributes)
	})
	if err != nil {
		return err
	}
	return os.WriteFile(file, text, 0o600)
}

func objects(list any) []map[string]any {
	elements, _ := list.([]any)
	found := []map[string]any{}
	for _, element := range elements {
		if object, ok := element.(map[string]any); ok {
			found = append(found, object)
		}
	}
	return found
}
