package fix_test

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/explain"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/fix"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// A refactoring is a root module and the module in ./m, as applied and as planned. Objects hold
// just their arguments. In each text a semicolon is a line break, and OLD|NEW between « and » differs by stage.
type refactoring struct {
	main, module string
	// applied is the root module whose objects the state holds, where that is not the first stage.
	applied string
	// moves are those that fix offers, as FILE: FROM > TO. writes and refuses are phrases of the files and the reasons.
	moves, writes []string
	refuses       string
}

var (
	stages     = regexp.MustCompile(`«(.*?)\|(.*?)»`)
	movedBlock = regexp.MustCompile(`moved \{\s+from = (.*)\s+to += (.*)`)
)

func (r refactoring) load(t *testing.T, main, stage string) (*config.Config, plan.State) {
	t.Helper()
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "m"), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{"main.tf": main, "m/main.tf": r.module} {
		text = strings.ReplaceAll(stages.ReplaceAllString(text, stage), ";", "\n") + "\n"
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	cfg, err := config.Load(dir, config.Options{})
	if err != nil {
		t.Fatal(err)
	}
	world, objects := trace.New(cfg, nil).Static(), plan.State{}
	for _, block := range cfg.Resources() {
		for _, instance := range world.Instances(block) {
			objects[instance] = plan.NewObject(world.Body(instance).Value())
		}
	}
	return cfg, objects
}

func planBetween(before, after plan.State) *plan.Plan {
	p := &plan.Plan{Form: plan.JSON, Prior: before, Previous: before}
	all := maps.Clone(before)
	maps.Copy(all, after)
	for _, instance := range slices.SortedFunc(maps.Keys(all), addr.Instance.Compare) {
		c := &plan.Change{Addr: instance, Before: before[instance], After: after[instance], Action: plan.NoOp}
		for key, wanted := range value.Members(c.After.Value()) {
			name, _ := key.Name()
			if differs := !value.Same(wanted, value.At(c.Before.Value(), key)); differs && facts.Builtin().ForcesReplacement(instance.Type, name) {
				c.Action = plan.Replace
			} else if differs && c.Action == plan.NoOp {
				c.Action = plan.Update
			}
		}
		if c.Before == nil {
			c.Action = plan.Create
		} else if c.After == nil {
			c.Action = plan.Delete
		}
		p.Changes = append(p.Changes, c)
	}
	return p
}

func (r refactoring) check(t *testing.T) {
	t.Helper()
	if r.applied == "" {
		r.applied = r.main
	}
	_, before := r.load(t, r.applied, "$1")
	cfg, after := r.load(t, r.main, "$2")
	analysis := explain.Run(explain.Input{Plan: planBetween(before, after), Config: cfg, Facts: facts.Builtin()})
	account, err := fix.Plan(t.Context(), fix.AnalysisOf(analysis), fix.Options{
		Open: func(context.Context) (fix.Planner, error) { return nil, fix.Unprovable("no trials here") },
	})
	if err != nil {
		t.Fatal(err)
	}
	var moves []string
	var written, reasons string
	for name, text := range account.Untried {
		written += string(text)
		for _, found := range movedBlock.FindAllStringSubmatch(string(text), -1) {
			moves = append(moves, name+": "+found[1]+" > "+found[2])
		}
	}
	for _, p := range account.Problems {
		for _, rejection := range p.Rejected {
			reasons += rejection.Reason + "\n"
		}
	}
	same(t, "the moves", slices.Sorted(slices.Values(r.moves)), slices.Sorted(slices.Values(moves)))
	says(t, strings.Join(strings.Fields(written), " "), r.writes...)
	says(t, reasons, r.refuses)
}

const pets = `variable "names" {}; resource "random_pet" "p" {; for_each = toset(var.names); prefix = each.key; };`

func callOf(label, names string) string {
	return `module "` + label + `" {; source = "./m"; names = [` + names + `]; };`
}

func TestMovedBlocksAreAsWideAsIsSafe(t *testing.T) {
	const countedPets = `variable "names" {}; resource "random_pet" "p" {; «count = length(var.names); prefix = var.names[count.index]|for_each = toset(var.names); prefix = each.key»; }`
	for name, r := range map[string]refactoring{
		"a call that also loses an object": {
			main: callOf("«old|new»", `"ash"«, "elm"|»`), module: pets,
			moves: []string{"main.tf: module.old > module.new"},
		},
		"a repeated call": {
			main: `module "«old|new»" {; source = "./m"; for_each = toset(["ash", "elm"]); names = [each.key]; }`, module: pets,
			moves: []string{"main.tf: module.old > module.new"},
		},
		"a call with an object that is replaced anyway": {
			main:   callOf("«old|new»", `"ash"`),
			module: pets + `resource "aws_iam_role" "r" { path = "/app/" }; resource "random_id" "i" { byte_length = «4|8» }`,
			moves:  []string{"main.tf: module.old > module.new"},
		},
		"a call, after an apply that stopped halfway": {
			main: callOf("new", `"ash", "elm"`), applied: callOf("old", `"elm"`) + callOf("new", `"ash"`), module: pets,
			moves: []string{`main.tf: module.old.random_pet.p["elm"] > module.new.random_pet.p["elm"]`},
		},
		"a call and a block in it": {
			main: callOf("«old|new»", `"ash"`), module: pets + `resource "random_id" "«a|b»" { byte_length = 4 }`,
			moves: []string{"main.tf: module.old.random_id.a > module.new.random_id.b", "main.tf: module.old.random_pet.p > module.new.random_pet.p"},
		},
		"a block in a module with two calls": {
			main: callOf("one", `"ash"`) + callOf("two", `"elm"`), module: strings.Replace(pets, `"p"`, `"«p|q»"`, 1),
			moves: []string{"m/main.tf: random_pet.p > random_pet.q"},
		},
		"keys, which differ from call to call": {
			main: callOf("one", `"ash"`) + callOf("two", `"elm"`), module: countedPets,
			moves: []string{`main.tf: module.one.random_pet.p[0] > module.one.random_pet.p["ash"]`, `main.tf: module.two.random_pet.p[0] > module.two.random_pet.p["elm"]`},
		},
		"a block with an instance that is another thing": {
			main:  `resource "aws_iam_user" "«a|b»" {; for_each = {k = "ash", l = "«elm|oak»"}; name = each.value; }`,
			moves: []string{`main.tf: aws_iam_user.a["k"] > aws_iam_user.b["k"]`},
		},
		"a block with instances that are tied": {
			main:    `resource "random_password" "p" {; «count = 3; length = [8, 8, 9][count.index]|for_each = {a = 8, b = 8, c = 9}; length = each.value»; }`,
			refuses: "nothing tells which object",
		},
	} {
		t.Run(name, r.check)
	}
}

func TestShiftsAreKeyedByName(t *testing.T) {
	counted := func(typeName, label, list, body string) string {
		return `resource "` + typeName + `" "` + label + `" {; count = length(` + list + `); ` + strings.ReplaceAll(body, "ITEM", list+"[count.index]") + `; };`
	}
	list := func(elements string) string { return `locals { l = [` + elements + `] };` }
	pet, password := counted("random_pet", "p", "local.l", "prefix = ITEM"), counted("random_password", "s", "local.l", "length = 9")
	login := counted("terraform_data", "d", "local.l", "input = ITEM")
	move := func(block, index, key string) string {
		return "main.tf: " + block + "[" + index + "] > " + block + `["` + key + `"]`
	}
	for name, r := range map[string]refactoring{
		"passwords follow the block that spells the names": {
			main: list(`«"ash", |»"elm"`) + pet + password + `output "all" { value = random_pet.p[*].id }; output "one" { value = random_pet.p[0].id }
				output "some" { value = random_pet.p[1 - 1].id }; output "size" { value = length(random_pet.p) }; output "whole" { value = random_password.s }`,
			moves: []string{move("random_pet.p", "1", "elm"), move("random_password.s", "1", "elm")},
			writes: []string{
				"for_each = toset(local.l) prefix = each.value", "[for item in local.l : random_pet.p[item].id]", "random_pet.p[local.l[0]].id",
				"random_pet.p[local.l[1 - 1]].id", "length(random_pet.p)", "[for item in local.l : random_password.s[item]]",
			},
		},
		"objects are keyed by a field": {
			main:   list(`«|{app = "oak"}, »{app = "elm"}`) + counted("random_pet", "p", "local.l", `prefix = ITEM.app; separator = "${count.index * 0}"`),
			moves:  []string{move("random_pet.p", "0", "elm")},
			writes: []string{"for_each = { for item in local.l : item.app => item }", "index(local.l, each.value)"},
		},
		"a count with a switch, over the keys of a map": {
			main:   `locals {; on = true; m = {«ash = 1, |»elm = 2}; }; resource "random_pet" "p" {; count = local.on ? length(local.m) : 0; prefix = element(keys(local.m), count.index); }`,
			moves:  []string{move("random_pet.p", "1", "elm")},
			writes: []string{"for_each = toset(local.on ? keys(local.m) : [])"},
		},
		"a newcomer does not get the password of the one that it replaces": {
			main:  list(`«"ash", "fir"|"oak"», "elm"`) + pet + password,
			moves: []string{move("random_pet.p", "2", "elm"), move("random_password.s", "2", "elm")},
		},
		"an element that is edited in place may be either": {
			main: list(`«"ash", "fir"|"oak"», "elm"`) + login + password, refuses: `whether "oak" is the element`,
		},
		"an edit beside the key keeps the element": {
			main:  list(`"ash", «"fir", |»"elm"`) + pet + counted("terraform_data", "d", "local.l", `input = "${ITEM}-«v1|v2»"`),
			moves: []string{move("random_pet.p", "0", "ash"), move("random_pet.p", "2", "elm"), move("terraform_data.d", "0", "ash"), move("terraform_data.d", "2", "elm")},
		},
		"an edit beside the key of the only block that spells it": {
			main: list(`«"fir", |»"elm", "ash"`) + counted("random_pet", "p", "local.l", `prefix = "${ITEM}-${ITEM == "elm" ? "«v1|v2»" : "v1"}"`) + password, refuses: "that random_pet.p[1] stood for",
		},
		"a block reads passwords that are counted elsewhere": {
			main:    list(`«"ash", |»"elm"`) + counted("random_password", "s", `[for item in local.l : item]`, "length = 9") + counted("terraform_data", "d", "local.l", "input = {app = ITEM, size = random_password.s[count.index].length}"),
			refuses: "reads random_password.s by its index",
		},
		"one block has shifted already": {
			main: list(`"elm"`) + pet + login, applied: list(`"elm"`) + pet + counted("terraform_data", "d", `["ash", "elm"]`, "input = ITEM"),
			moves: []string{move("random_pet.p", "0", "elm"), move("terraform_data.d", "1", "elm")},
		},
		"which leaves a password without an owner": {
			main: list(`"elm"`) + pet + login + password, applied: list(`"elm"`) + pet + password + counted("terraform_data", "d", `["ash", "elm"]`, "input = ITEM"),
			refuses: `disagree on the index that "elm" had`,
		},
	} {
		t.Run(name, r.check)
	}
}
