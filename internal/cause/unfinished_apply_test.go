package cause_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/explain"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/plan/read"
)

func TestWhatAnUnfinishedApplyLeftIsNotChangedOutside(t *testing.T) {
	const source = `resource "x_role" "app" {
  name = "app"
}
resource "x_grant" "app" {
  role = x_role.app.name
}
resource "x_disk" "logs" {
  size = %d
}
`
	entry := func(address, action, before, after string) string {
		return fmt.Sprintf(`{"address":%q,"change":{"actions":[%q],"before":%s,"after":%s}}`, address, action, before, after)
	}
	planOf := func(drift, changes []string) *plan.Plan {
		plans, err := read.Plans(strings.NewReader(`{"resource_drift":[` + strings.Join(drift, ",") + `],"resource_changes":[` + strings.Join(changes, ",") + `]}`))
		if err != nil {
			t.Fatal(err)
		}
		return plans[0]
	}
	configOf := func(size int) *config.Config {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "main.tf"), fmt.Appendf(nil, source, size), 0o600); err != nil {
			t.Fatal(err)
		}
		cfg, err := config.Load(dir, config.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return cfg
	}
	const role, grant = `{"name":"app"}`, `{"role":"app"}`
	roleGone, newRole := entry("x_role.app", "delete", role, "null"), entry("x_role.app", "create", "null", role)
	grantGone, newGrant := entry("x_grant.app", "delete", grant, "null"), entry("x_grant.app", "create", "null", grant)
	diskDrift, resize := entry("x_disk.logs", "update", `{"size":20}`, `{"size":10}`), entry("x_disk.logs", "update", `{"size":10}`, `{"size":20}`)
	onlyDisk := func() *plan.Plan { return planOf([]string{diskDrift}, []string{resize}) }
	present := configOf(20)

	// The role was destroyed, and the grant still holds its name.
	halfway := planOf(nil, []string{newRole, entry("x_grant.app", "no-op", grant, grant)})
	user := halfway.Changes[0]
	user.Before.Dependencies = []addr.Resource{halfway.Changes[1].Addr.Resource}
	halfway.Form, halfway.Previous = plan.Saved, plan.State{user.Addr: user.Before}

	const stopped, untaken = "An earlier apply destroyed x_role.app and stopped before it created it again?", "size is not what the state records, and the plan sets it again?"
	for name, test := range map[string]struct {
		in   explain.Input
		want string
	}{
		"a parent destroyed":      {explain.Input{Plan: planOf([]string{grantGone, diskDrift}, []string{newRole, newGrant, resize})}, untaken + "|" + stopped},
		"its user is still there": {explain.Input{Plan: halfway}, "The state lacks x_role.app, though it records that x_grant.app depends on it?"},
		"both deleted outside": {
			explain.Input{Plan: planOf([]string{roleGone, grantGone}, []string{newRole, newGrant})},
			"x_grant.app was deleted outside this configuration|x_role.app was deleted outside this configuration",
		},
		"no trace of a failure":  {explain.Input{Plan: onlyDisk()}, "size was changed outside this configuration, and the plan reverts that"},
		"tried by the last plan": {explain.Input{Plan: onlyDisk(), Earlier: planOf(nil, []string{resize})}, untaken},
		"reverted before":        {explain.Input{Plan: onlyDisk(), Earlier: onlyDisk()}, "size was changed outside this configuration, and the plan reverts that"},
		"just edited":            {explain.Input{Plan: onlyDisk(), Base: cause.BaseOf("main", configOf(10), present)}, untaken},
	} {
		test.in.Config, test.in.Facts = present, facts.Builtin()
		var got []string
		for _, c := range explain.Run(test.in).Causes {
			got = append(got, c.Summary+map[bool]string{false: "?"}[c.Proven])
		}
		if strings.Join(got, "|") != test.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
