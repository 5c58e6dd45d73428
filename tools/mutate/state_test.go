package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfblame/tfblame/internal/plan/read"
	"github.com/tfblame/tfblame/internal/value"
)

func TestAMadeUpStateFillsOnlyWhatTheProviderComputes(t *testing.T) {
	var schemas providerSchemas
	if err := decode([]byte(`{"provider_schemas": {"p": {"resource_schemas": {"a": {"version": 2, "block": {
		"attributes": {"id": {"type": "string", "computed": true}, "name": {"type": "string"}, "parent": {"type": "string"},
			"zones": {"type": ["set", "string"], "computed": true}},
		"block_types": {"disk": {"block": {"attributes": {"size": {"type": "number", "computed": true}}}}}}}}}}}`), &schemas); err != nil {
		t.Fatal(err)
	}
	created := changesOf(t, `{"address": "a.b[0]", "mode": "managed", "type": "a", "name": "b", "index": 0, "provider_name": "p", "change": {"actions": ["create"],
		"after": {"name": "web", "disk": [{}]}, "after_unknown": {"id": true, "parent": true, "zones": true, "disk": [{"size": true}]}}}`)
	r := &root{offline: offline{Filled: map[string]string{"a.id": "things/NAME"}}}
	state := r.stateOf(map[string]resourceChange{"a.b[0]": created[0]}, schemas)
	if want := `{"disk":[{"size":0}],"id":"things/web","name":"web","zones":[]}`; !strings.Contains(string(state), want) {
		t.Errorf("want %s in %s", want, state)
	}
	state, err := store([]byte(strings.Replace(string(state), `"module":"",`, "", 1)), []storedValue{{"a.b[0]", "disk.0.size", 7}, {"a.b[1]", "name", "other"}})
	if want := `{"disk":[{"size":7}],"id":"things/web","name":"web"`; err != nil || !strings.Contains(string(state), want) {
		t.Errorf("want %s in %s: %v", want, state, err)
	}
}

func TestAddedDriftIsTheUpdateBackwards(t *testing.T) {
	const recording = "testdata/plain-001/" + planFile
	entries, err := readZip(recording)
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), planFile)
	if err := writeZip(file, entries); err != nil {
		t.Fatal(err)
	}
	if err := addDrift(file, entries[previousEntry], recording, "terraform_data.dns"); err != nil {
		t.Fatal(err)
	}
	plans, err := read.File(file)
	if err != nil || len(plans[0].Drift) != 1 {
		t.Fatalf("got %v, %v", plans, err)
	}
	if ttl, _ := value.Text(value.Attr(value.Attr(plans[0].Drift[0].After.Value(), "input"), "ttl")); ttl != "300" {
		t.Errorf("the refresh found %q", ttl)
	}
}

func TestOnlyAnUpdateToKnownValuesCanBeAppliedElsewhere(t *testing.T) {
	edited := twoEdits(t).Mutations[0]
	m, ok := behind(edited, changesOf(t, entry("update", `{"x": 1, "y": 1}`, `{"x": 2, "y": 1}`)))
	if !ok || len(m.Stored) != 1 || m.Stored[0].Path != "x" || len(truth{Mutations: []mutation{m}}.edits()) > 0 {
		t.Errorf("got %+v", m)
	}
	shown, err := os.ReadFile("testdata/plain-001/" + jsonFile)
	if err != nil {
		t.Fatal(err)
	}
	replacing, err := readChanges(shown)
	if _, ok := behind(edited, replacing); ok || err != nil {
		t.Errorf("a replacement was applied elsewhere: %v", err)
	}
}

func TestMutationsOfOneValueClash(t *testing.T) {
	x, y := twoEdits(t).Mutations[0], twoEdits(t).Mutations[1]
	drift := mutation{Kind: kindDrift, Stored: []storedValue{{"a.b", "x", 2}}, Effects: x.Effects}
	if x.clashes(y) || y.clashes(drift) || !x.clashes(drift) || !x.clashes(x) {
		t.Error("only those that share a value or a text should clash")
	}
}
