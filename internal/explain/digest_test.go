package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tfblame/tfblame/internal/casefile"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/plan/read"
)

func digestsOf(t *testing.T, p *plan.Plan, cfg *config.Config) (byCause map[string]string) {
	t.Helper()
	known, err := facts.Load()
	if err != nil {
		t.Fatal(err)
	}
	a := Run(Input{Plan: p, Config: cfg, Facts: known})
	r := a.Report()
	a.DigestValues(r)
	byCause = map[string]string{}
	for _, c := range r.Causes {
		byCause[c.Kind] += c.Values[0]
	}
	return byCause
}

// driftDigest is that of a plan which takes an argument from the live value back to the wanted one.
func driftDigest(t *testing.T, live, wanted, sensitive string) string {
	t.Helper()
	change := func(before, after string) string {
		return fmt.Sprintf(`[{"address": "x_thing.a", "mode": "managed", "type": "x_thing", "name": "a", "change": {"actions": ["update"],
			"before": {"v": %s}, "after": {"v": %s}, "before_sensitive": {"v": %[3]s}, "after_sensitive": {"v": %[3]s}}}]`, before, after, sensitive)
	}
	plans, err := read.Plans(strings.NewReader(`{"format_version": "1.2", "planned_values": {},
		"resource_drift": ` + change(wanted, live) + `, "resource_changes": ` + change(live, wanted) + `}`))
	if err != nil {
		t.Fatal(err)
	}
	digest := digestsOf(t, plans[0], nil)["drift"]
	if digest == "" {
		t.Fatalf("%s against %s is no drift", live, wanted)
	}
	return digest
}

func TestADigestTellsValuesApartButNotSecrets(t *testing.T) {
	long := strings.Repeat("x", 500)
	for name, c := range map[string]struct {
		one, other, wanted, sensitive string
		same                          bool
	}{
		"a value past what a report shows": {`"` + long + `1"`, `"` + long + `2"`, `"a"`, "false", false},
		"which rule has the address": {
			`[{"port": 22, "from": "any"}, {"port": 443, "from": "us"}]`, `[{"port": 22, "from": "us"}, {"port": 443, "from": "any"}]`,
			`[{"port": 22, "from": "us"}, {"port": 443, "from": "us"}]`, "false", false,
		},
		"a marked value":            {`"1234"`, `"4321"`, `"0000"`, "true", true},
		"a marked flag":             {`{"a": true, "b": 1}`, `{"a": false, "b": 1}`, `{"b": 2}`, `{"a": true}`, true},
		"the keys of a marked map":  {`{"ann": 1}`, `{"bob": 1, "cat": 1}`, `{"dan": 1}`, "true", true},
		"a value named as a secret": {`{"password": "abc", "size": 1}`, `{"password": "xyz", "size": 1}`, `{"size": 2}`, "false", true},
		"a secret in a document":    {`"{\"token\": \"abc\"}"`, `"{\"token\": \"xyz\"}"`, `"{}"`, "false", true},
		"a value beside a secret":   {`{"password": "abc", "size": 1}`, `{"password": "abc", "size": 3}`, `{"size": 2}`, "false", false},
	} {
		if same := driftDigest(t, c.one, c.wanted, c.sensitive) == driftDigest(t, c.other, c.wanted, c.sensitive); same != c.same {
			t.Errorf("%s: the digests are the same: %v", name, same)
		}
	}
}

// Baselines hold digests, so this one must be the same in every later release.
func TestADigestDoesNotChange(t *testing.T) {
	if got := driftDigest(t, `{"ports": [80, 443], "on": true}`, `{"ports": [80], "on": false}`, "false"); got != "7f01f9b98ae9e312" {
		t.Errorf("the digest is %s", got)
	}
}

func TestDigestsOfRecordedPlans(t *testing.T) {
	for _, name := range []string{"drift-and-edit", "timestamp-tag", "plan-timestamp", "deferred-policy-document", "inside-documents", "vpc-cascade"} {
		c := casefile.Get(t, name)
		var forms []map[string]string
		for _, recording := range []string{casefile.SavedPlan, casefile.PlanJSON} {
			plans, err := read.File(c.Path(recording))
			if err != nil {
				t.Fatal(err)
			}
			cfg, err := config.Load(c.Unpack(t), config.Options{Snapshot: plans[0].Snapshot})
			if err != nil {
				t.Fatal(err)
			}
			forms = append(forms, digestsOf(t, plans[0], cfg))
		}
		if !maps.Equal(forms[0], forms[1]) {
			t.Errorf("%s has the digests %v when saved, and %v as JSON", name, forms[0], forms[1])
		}
		for kind, got := range forms[0] {
			if slices.Contains([]string{"unstable", "deferred-read"}, kind) && strings.ReplaceAll(got, digest(nil), "") != "" {
				t.Errorf("%s: the digest of what is %s depends on values, so no baseline could accept it for long", name, kind)
			}
		}
	}
}
