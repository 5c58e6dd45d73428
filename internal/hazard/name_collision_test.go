package hazard

import (
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
)

func TestNameCollision(t *testing.T) {
	const a, b, collides = "aws_security_group.a", "aws_security_group.b", "name-collision aws_security_group.a"
	const db, unsure = `name = "db", vpc_id = "vpc-1"`, `name = "db", vpc_id = unknown`
	lookup := func(reason plan.Reason) Input {
		read := &plan.Change{Addr: at("aws_subnet.s"), Action: plan.Read, Reason: reason, After: object(`vpc_id = unknown`)}
		read.Addr.Mode = addr.Data
		group := replace(a, db, unsure, createFirst, forcedBy("vpc_id"))
		group.Before.Dependencies = []addr.Resource{read.Addr.Resource}
		return saved(read, group)
	}
	otherAccount := func(c *plan.Change) { c.Provider = "aws.other" }
	thisAccount := func(c *plan.Change) { c.Provider = "aws" }
	secret := func(days string) *plan.Change {
		return replace("aws_secretsmanager_secret.s", `name = "s", recovery_window_in_days = `+days, `name = "s"`)
	}

	runScenarios(t, []scenario{
		{"created first", saved(replace(a, db, db, createFirst)), collides},
		{"destroyed first", saved(replace(a, db, db)), ""},
		{"old one kept", saved(replace(a, db, db, func(c *plan.Change) { c.KeepsOld = true })), collides},
		{"name from a prefix", saved(replace(a, db, `name = unknown, vpc_id = "vpc-1"`, createFirst)), ""},
		{"renamed", saved(replace(a, db, `name = "db2", vpc_id = "vpc-1"`, createFirst)), ""},
		{"in another VPC", saved(replace(a, db, `name = "db", vpc_id = "vpc-2"`, createFirst)), ""},
		{"in a new VPC", saved(replace("aws_vpc.v", `id = "vpc-1"`, `id = unknown`, createFirst),
			replace(a, db, unsure, createFirst, forcedBy("vpc_id"), needs("aws_vpc.v"))), ""},
		{"in the default VPC", saved(replace(a, db, unsure, createFirst, forcedBy("description"))), collides},
		{"VPC from a lookup that waits", lookup(plan.DependencyPending), collides + "?"},
		{"VPC from a lookup that changes", lookup(plan.ConfigUnknown), ""},
		{"held by one that stays", saved(create(a, db), keep(b, db)), collides},
		{"held by one that is forgotten", saved(create(a, db), forget(b, db)), collides},
		{"held in another account", saved(create(a, db, thisAccount), keep(b, db, otherAccount)), ""},
		{"block renamed", saved(create(a, db), remove(b, db)), collides + "?"},
		{"delete comes first", saved(replace(a, `name = "x"`, db), remove(b, db, needs(a))), ""},
		{"delete comes last", saved(replace(a, `name = "x"`, db, createFirst), remove(b, db, needs(a), createFirst)), collides},
		{"pure move", saved(keep(a, db, func(c *plan.Change) { from := at(b); c.MovedFrom = &from })), ""},
		{"created twice", saved(create(b, db), create(a, db)), collides},
		{"reserved name", saved(secret("30")), "name-collision aws_secretsmanager_secret.s, data-loss aws_secretsmanager_secret.s"},
		{"name freed at once", saved(secret("0")), "data-loss aws_secretsmanager_secret.s"},
	})
}

func TestValuesAreQuotedOnlyThroughShow(t *testing.T) {
	in := saved(
		replace("aws_security_group.a", `name = "hunter2"`, `name = "hunter2"`, createFirst),
		update("aws_ebs_volume.v", `size = 7771`, `size = 7770`))
	in.Show = func(*plan.Change, plan.Path, cty.Value) string { return "(sensitive value)" }
	found := Find(in)
	if len(found) != 2 {
		t.Fatal(outcome(found))
	}
	for _, h := range found {
		if text := h.Summary + h.Error + h.Advice; strings.Contains(text, "hunter2") || strings.Contains(text, "777") {
			t.Errorf("leaks a value: %s", text)
		}
	}
}

func TestNamesThatShiftWithinACountAreNotToBeMoved(t *testing.T) {
	index := func(i int) option { return func(c *plan.Change) { c.Addr.Key = addr.IndexKey(i) } }
	found := Find(saved(
		replace("aws_iam_role.r", `name = "a"`, `name = "b"`, index(0)), replace("aws_iam_role.r", `name = "b"`, `name = "c"`, index(1)),
	))
	if len(found) != 1 || !strings.Contains(found[0].Advice, "for_each") {
		t.Errorf("got %+v", found)
	}
}
