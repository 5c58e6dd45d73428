package facts

import (
	"slices"
	"strings"
	"testing"
)

// clouds lists the providers that have generated facts.
var clouds = []string{"aws", "azurerm", "google", "kubernetes"}

// generatedTypes returns the types on which a provider has generated facts.
func generatedTypes(provider string) []string {
	var types []string
	for _, line := range linesOf(provider) {
		typeName, _, _ := strings.Cut(line, "\t")
		types = append(types, typeName)
	}
	return slices.Compact(types)
}

// eachBuiltin runs a test on the written files, and on the generated facts of every type.
func eachBuiltin(t *testing.T, test func(*testing.T, *file)) {
	t.Helper()
	eachEmbedded(t, test)
	for _, provider := range clouds {
		for _, typeName := range generatedTypes(provider) {
			test(t, generated(typeName))
		}
	}
}

func TestGeneratedLinesAreSortedForTheSearch(t *testing.T) {
	for _, provider := range clouds {
		if lines := linesOf(provider); len(lines) == 0 || !slices.IsSorted(lines) {
			t.Errorf("%s: %d lines, or they are out of order", provider, len(lines))
		}
	}
}

func TestATypeGetsNoFactOfOneWithALongerName(t *testing.T) {
	for _, typeName := range []string{"google_netapp", "google_netapp_volume_replication", "data.google_netapp_volume", "zebra_volume", ""} {
		if fact := Builtin().Store(typeName); fact != nil {
			t.Errorf("%q got %+v", typeName, fact)
		}
	}
}

func TestAFileInTheReleasedFormatLoadsAndOutranksGeneratedFacts(t *testing.T) {
	f, err := Load("testdata/released.json")
	if err != nil {
		t.Fatal(err)
	}
	if store := f.Store("azurerm_netapp_volume"); store.Holds != "renders" || store.Inferred {
		t.Errorf("the store is %+v", store)
	}
	if name := f.UniqueName("aws_sns_topic"); name.Argument != "display_name" || name.Overwrites {
		t.Errorf("the name is %+v", name)
	}
	if guards := f.Protections("acme_database"); len(guards) != 1 || !guards[0].Default || guards[0].Inferred {
		t.Errorf("the protections are %+v", guards)
	}
}

func TestGeneratedRespellingsProveNothingAndHideNoEdit(t *testing.T) {
	const link = `"https://www.googleapis.com/compute/v1/projects/p/global/networks/`
	for _, c := range []struct{ typeName, argument, written, stored, edited string }{
		{"azurerm_service_plan", "sku_name", `"p1v2"`, `"P1v2"`, `"P1v3"`},
		{"aws_db_subnet_group", "name", `"Main"`, `"main"`, `"MAIN"`},
		{"aws_eks_node_group", "instance_types", `["a","b","b"]`, `["b","a","b"]`, `["a","a","b"]`},
		{"google_compute_route", "network", `"main"`, link + `main"`, link + `domain"`},
		{"google_cloud_tasks_queue", "retry_config.max_backoff", `"4.0s"`, `"4s"`, `"40s"`},
	} {
		s := Spelling{Type: c.typeName, Argument: c.argument, Configured: parse(t, c.written), Stored: parse(t, c.stored)}
		if fact := Builtin().Respelled(s); fact == nil || fact.Type != c.typeName || !fact.Assumed || fact.Perpetual {
			t.Errorf("%s: got %+v, want an assumed match", c.typeName, fact)
		}
		s.Stored = parse(t, c.edited)
		if fact := Builtin().Respelled(s); fact != nil && !fact.General {
			t.Errorf("%s: the edit matches %+v", c.typeName, fact)
		}
	}
}

func TestAGeneratedRivalIsFoundFromBothSides(t *testing.T) {
	const binding, member = "google_spanner_database_iam_binding", "google_spanner_database_iam_member"
	for one, other := range map[string]string{binding: member, member: binding} {
		if !slices.ContainsFunc(Builtin().Rivals(one), func(r Rival) bool {
			return r.Other == other && slices.Equal(r.Keys, []string{"database", "instance", "project", "role", "condition"})
		}) {
			t.Errorf("%s has the rivals %+v", one, Builtin().Rivals(one))
		}
	}
	if slices.ContainsFunc(Builtin().Rivals(member), func(r Rival) bool { return r.Other == member }) {
		t.Error("two members are rivals")
	}
}

func TestAChangedDefaultComesWithItsVersion(t *testing.T) {
	if !slices.ContainsFunc(Builtin().VersionChanges("azurerm_application_insights"), func(v VersionChange) bool {
		return v.Argument == "daily_data_cap_in_gb" && v.Between("3.117.0", "4.1.0") && !v.Between("4.0.0", "4.1.0")
	}) {
		t.Error("version 4 does not bring the default")
	}
}

// BenchmarkGeneratedFacts is what a run pays for a plan of 50 types from the largest file.
func BenchmarkGeneratedFacts(b *testing.B) {
	types := generatedTypes("google")
	for b.Loop() {
		generatedLines.Clear()
		generatedFacts.Clear()
		for i := range 50 {
			generated(types[i*len(types)/50])
		}
	}
}
