package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

const maxRounds = 8

type schemaBlock struct {
	Attributes map[string]struct {
		Type                          any
		Optional, Computed, Sensitive bool
	}
	Blocks map[string]struct{ Block schemaBlock } `json:"block_types"`
}

type providerSchemas struct {
	Providers map[string]struct {
		Resources map[string]struct {
			Version int
			Block   schemaBlock
		} `json:"resource_schemas"`
	} `json:"provider_schemas"`
}

// makeUpState writes a state for the root with no apply. It plans, stores what is planned with a
// made-up value for each unknown, and repeats until the plan is empty.
func (r *recorder) makeUpState(ctx context.Context) error {
	text, err := r.tf.output(ctx, r.base, "providers", "schema", "-json")
	var schemas providerSchemas
	if err = cmp.Or(err, json.Unmarshal(text, &schemas)); err != nil {
		return err
	}
	planned := map[string]resourceChange{}
	var changes []resourceChange
	for range maxRounds {
		if err := writeFiles(r.base, map[string][]byte{stateFile: r.root.stateOf(planned, schemas)}); err != nil {
			return err
		}
		if changes, err = r.tf.changes(ctx, r.base); err != nil {
			return err
		}
		if len(changes) == 0 {
			// The plan's own copy of the state has the dependencies and the data sources too.
			saved, err := readZip(filepath.Join(r.base, planFile))
			return cmp.Or(err, writeFiles(r.base, map[string][]byte{stateFile: saved[refreshedEntry]}))
		}
		for _, c := range changes {
			planned[c.Address] = c
		}
	}
	return fmt.Errorf("%s does not settle: %v", r.base, effectsOf(changes))
}

func (r *root) stateOf(planned map[string]resourceChange, schemas providerSchemas) []byte {
	resources := map[string]map[string]any{}
	for _, address := range slices.Sorted(maps.Keys(planned)) {
		c := planned[address]
		schema := schemas.Providers[c.Provider].Resources[c.Type]
		attributes := r.fill(c, "", c.Change.After, c.Change.Unknown, schema.Block)
		if c.Type == "terraform_data" { // a state spells out the type of a dynamic value
			input := map[string]any{"value": c.Change.After["input"], "type": typeOf(c.Change.After["input"])}
			attributes["input"], attributes["output"] = input, input
		}
		sensitive := []any{}
		for name, attribute := range schema.Block.Attributes {
			if attribute.Sensitive {
				sensitive = append(sensitive, []any{map[string]string{"type": "get_attr", "value": name}})
			}
		}
		block := c.Module + " " + c.Type + " " + c.Name
		instances, _ := resources[block]["instances"].([]any)
		resources[block] = map[string]any{
			"module": c.Module, "mode": "managed", "type": c.Type, "name": c.Name, "provider": fmt.Sprintf("provider[%q]", c.Provider),
			"instances": append(instances, map[string]any{
				"index_key": c.Index, "schema_version": schema.Version, "attributes": attributes, "sensitive_attributes": sensitive,
			}),
		}
	}
	text, _ := json.Marshal(map[string]any{ // all of it was read from JSON
		"version": 4, "terraform_version": "1.3.0", "serial": 1, "lineage": r.name, "resources": slices.Collect(maps.Values(resources)),
	})
	return text
}

// fill returns the planned values with a made-up one for each that the provider would compute.
// An unknown that comes from a reference stays out, and is known in a later round.
func (r *root) fill(c resourceChange, path string, after map[string]any, unknown any, schema schemaBlock) map[string]any {
	filled := maps.Clone(after)
	unknowns, _ := unknown.(map[string]any)
	for name, attribute := range schema.Attributes {
		if unknowns[name] != true || !attribute.Computed {
			continue
		}
		switch collection, _ := attribute.Type.([]any); {
		case attribute.Type == "string" && (name == "id" || !attribute.Optional):
			filled[name] = r.madeUpText(c, path+name)
		case len(collection) > 0 && collection[0] == "map":
			filled[name] = map[string]any{}
		case len(collection) > 0 && collection[0] != "object":
			filled[name] = []any{}
		case len(collection) == 0:
			filled[name] = map[any]any{"string": "", "number": 0, "bool": false}[attribute.Type]
		}
	}
	for name, nested := range schema.Blocks {
		list, isList := after[name].([]any)
		if !isList {
			continue
		}
		inner, _ := unknowns[name].([]any)
		inner = append(slices.Clone(inner), make([]any, len(list))...)
		blocks := []any{}
		for i, block := range objects(list) {
			blocks = append(blocks, r.fill(c, path+name+".", block, inner[i], nested.Block))
		}
		filled[name] = blocks
	}
	return filled
}

func (r *root) madeUpText(c resourceChange, path string) string {
	if form, ok := r.Filled[c.Type+"."+path]; ok {
		return strings.ReplaceAll(form, "NAME", fmt.Sprint(c.Change.After["name"]))
	}
	return fmt.Sprintf("m%08x", crc32.ChecksumIEEE([]byte(c.Address+path)))
}

func typeOf(value any) any {
	switch value := value.(type) {
	case map[string]any:
		members := map[string]any{}
		for name, member := range value {
			members[name] = typeOf(member)
		}
		return []any{"object", members}
	case json.Number:
		return "number"
	}
	return "string"
}
