package report

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func render(t testing.TB, r *Report, opts Options) string {
	t.Helper()
	var out strings.Builder
	if err := Write(&out, r, opts); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func at(file string, line int, source string) *Location {
	return &Location{File: file, Line: line, Column: 3, Source: source}
}

// deferredLookup is a tag on a queue that puts off a lookup, and so replaces a security group.
func deferredLookup() *Report {
	const (
		file   = "modules/service/main.tf"
		queue  = "aws_sqs_queue.jobs"
		lookup = "module.service.data.aws_subnet.first"
		group  = "module.service.aws_security_group.this"
		rules  = "module.service.aws_vpc_security_group_ingress_rule.http"
	)
	dependsOn := at("main.tf", 21, "depends_on = [aws_sqs_queue.jobs]")
	tags := at("main.tf", 13, `tags = { Team = "payments" }`)
	chain := []Step{
		{"c2", StepFact, queue + " has a pending update", "", nil},
		{"c2", StepChange, "is read during apply", lookup, at(file, 9, `data "aws_subnet" "first" {`)},
		{"c2", StepFact, `vpc_id is unknown; it was "vpc-0a1b", and the lookup's arguments are the same`, "", nil},
		{"c2", StepValue, "local.vpc_id", "", at(file, 4, "vpc_id = data.aws_subnet.first.vpc_id")},
		{"c2", StepChange, "vpc_id", group, at(file, 15, "vpc_id = local.vpc_id")},
	}
	r := &Report{
		Command: CommandExplain,
		Causes: []Cause{
			{ID: "c1", Kind: "edit", Verdict: "intended", Confidence: "likely", Summary: "tags.Team is new", Location: tags},
			{
				ID: "c2", Kind: "deferred-read", Verdict: "avoidable", Confidence: "proven", Location: dependsOn,
				Summary: "A lookup waits for apply, so Terraform cannot tell that nothing changed",
				Advice:  "remove depends_on from module.service",
			},
		},
		Changes: []Change{
			{
				Address: queue, Block: queue, Action: "update", Causes: []string{"c1"},
				Chain: []Step{{"c1", StepChange, "tags.Team", queue, tags}},
			},
			{Address: lookup, Block: lookup, Action: "read", Causes: []string{"c2"}, Chain: chain[:2]},
			{
				Address: group, Block: group, Action: "replace", Causes: []string{"c2"}, Chain: chain,
				Location:    at(file, 13, `resource "aws_security_group" "this" {`),
				Differences: []Difference{{Path: "vpc_id", Before: `"vpc-0a1b"`, After: "(known after apply)", Forces: true, Causes: []string{"c2"}}},
			},
		},
	}
	for i := range 3 {
		address := fmt.Sprintf("%s[%d]", rules, i)
		last := Step{"c2", StepChange, "security_group_id", address, at(file, 22, "security_group_id = aws_security_group.this.id")}
		r.Changes = append(r.Changes, Change{
			Address: address, Block: rules, Action: "replace", Causes: []string{"c2"},
			Chain: append(chain[:len(chain):len(chain)], last),
		})
	}
	return r
}

// everyField uses all that a report can hold.
func everyField() *Report {
	r := deferredLookup()
	fix := &Fix{
		Title: "Drop the depends_on", Cost: "The service no longer waits for the queue.", Proven: true,
		Edits: []Edit{{"main.tf", Position{21, 1}, Position{22, 1}, "  # The queue's URL orders the two.\n", "  depends_on = [aws_sqs_queue.jobs]\n"}},
	}
	known := &Baseline{BaselineKnown, "Moves in March"}
	edit, deferred := &r.Causes[0], &r.Causes[1]
	edit.Blame, edit.Origin = &Blame{Uncommitted: true}, OriginPullRequest
	edit.Evidence = []string{"The state has no such tag."}
	edit.Alternatives = []Location{*at("terraform.tfvars", 2, `team = "payments"`)}
	deferred.Blame = &Blame{Commit: "0123456789abcdef", Author: "dev", Date: time.Date(2025, 3, 4, 5, 6, 7, 0, time.UTC), Subject: "Order the service"}
	deferred.Origin, deferred.Fix, deferred.Stacks = OriginPending, fix, []string{"prod", "staging"}
	deferred.Fingerprint, deferred.Baseline = "f1", &Baseline{Status: BaselineNew}
	for i := range r.Changes {
		r.Changes[i].Stack, r.Changes[i].Comparison = "prod", ComparisonNew
	}
	r.Changes = append(r.Changes,
		Change{Address: "aws_instance.old", Block: "aws_instance.old", Action: "replace", CreateFirst: true, Comparison: ComparisonGone},
		Change{Address: "aws_instance.web", Block: "aws_instance.web", Action: "delete", Deposed: "00aa11bb", Comparison: ComparisonSame})
	r.Hazards = []Hazard{{
		Kind: "blocked-destroy", Address: "module.service.aws_security_group.this", Confidence: "likely",
		Summary: "module.service.aws_security_group.this cannot be deleted while a task uses it",
		Error:   "DependencyViolation: resource sg-0c2d has a dependent object",
		Related: []string{"module.service.aws_ecs_service.this"}, Destroyed: []string{"aws_route.out"},
		Advice: "create the new group first", Location: r.Changes[2].Location,
		Fix: &Fix{Title: "Set create_before_destroy"}, Stack: "prod", Fingerprint: "f2", Baseline: known,
	}}
	r.Findings = []Finding{{
		Rule: "broad-trigger", Address: "aws_internet_gateway.main", Summary: "Any update of aws_vpc.main replaces the gateway",
		Advice: "name aws_vpc.main.id", Location: at("network.tf", 12, "replace_triggered_by = [aws_vpc.main]"),
		Related: []Location{*at("network.tf", 1, `resource "aws_vpc" "main" {`)},
		Fix:     fix, Stack: "staging", Fingerprint: "f3", Baseline: known,
	}}
	group := &r.Changes[2]
	group.Identity, group.ForcedBy = &Identity{`name = "web"`, `name = "web-2"`}, []string{"c2"}
	group.Risks = []Risk{{"network", "ingress", "ingress now allows tcp 22 from 0.0.0.0/0", []string{"c2"}}}
	group.Differences = append(group.Differences, Difference{Path: "ingress", Before: "[…]", After: "[…]", Causes: []string{"c2"}, Parts: []Part{
		{Path: "ingress[from_port = 22]", After: "{ from_port = 22 }"}, {Path: "ingress[0].note", Diff: []string{"- old", "+ new"}},
	}})
	r.Hazards[0].Steps = []Hop{{"the task refers to the group", at("main.tf", 30, "security_groups = [local.group]")}, {Text: "the group waits for it"}}
	r.Unseen = []Unseen{{UnseenTargeted, "This plan was limited with -target", "staging"}}
	r.Outputs = []Change{{
		Address: "output.group", Block: "output.group", Action: "update", Causes: []string{"c2"}, Stack: "prod",
		Chain: []Step{{"c2", StepChange, "value", "output.group", nil}},
	}}
	r.Actions = []Invocation{{Address: "action.local_command.drain", Summary: "action.local_command.drain runs first", Stack: "prod"}}
	r.Imports = []Import{{Address: "aws_sqs_queue.dead", Action: "no-op", Summary: "aws_sqs_queue.dead is imported as it is", Stack: "prod"}}
	r.Moves = []Move{{Address: "aws_vpc.main", From: "aws_vpc.this", Stack: "prod", Comparison: ComparisonNew}}
	r.Drift = []KeptDrift{{
		Address: "aws_vpc.main", Summary: "was changed outside", Stack: "prod",
		Differences: []Difference{{Path: "tags.Owner", Before: "null", After: `"audit"`}},
	}}
	r.Warnings = []string{"main.tf differs from the copy in the plan"}
	r.Masks = []Mask{{"aws_instance.db", "ami", "ignore_changes keeps the old value", at("db.tf", 8, "ignore_changes = [ami]")}}
	r.Applied = []Applied{{"aws_sqs_queue.jobs", "update", "prod"}, {"aws_route.out", "delete", "prod"}}
	r.RunDifferences = []RunDifference{{"provider", "hashicorp/aws", "4.67.0", "5.100.0", at("versions.tf", 5, `version = "~> 5.0"`)}}
	r.Stacks = []Stack{{Name: "prod"}, {Name: "staging"}, {Name: "dev", Error: "the plan file is empty"}}
	r.Resolved = []Resolved{{"f4", "unstable-value", "timestamp() reaches tags", "dev", "Being replaced"}}
	return r
}

// largePlan spreads instances over blocks and blocks over causes. Every tenth block is destroyed,
// and each destroyed instance is a hazard.
func largePlan(instances, blocks, causes int) *Report {
	r := &Report{}
	for i := range causes {
		r.Causes = append(r.Causes, Cause{
			ID: fmt.Sprint("c", i), Kind: "edit", Verdict: []string{"avoidable", "review", "intended"}[i%3], Confidence: "proven",
			Summary: fmt.Sprintf("local.size_%d changed", i), Location: at("locals.tf", i+1, "size = 2"), Advice: "look at it",
		})
	}
	for i := range instances {
		b := i % blocks
		cause, block := fmt.Sprint("c", b%causes), fmt.Sprintf("module.app.terraform_data.b%d", b)
		address := fmt.Sprintf(`module.app["k%d"].terraform_data.b%d`, i/blocks, b)
		place := at("app/main.tf", b+1, "input = var.size")
		change := Change{
			Address: address, Block: block, Action: "update", Causes: []string{cause}, Location: place,
			Chain: []Step{
				{cause, StepValue, "var.size", "", place},
				{cause, StepFact, fmt.Sprintf(`module.app["k%d"] gets another size`, i/blocks), "", nil},
				{cause, StepChange, "input", address, place},
			},
			Differences: []Difference{{Path: "input", Before: "1", After: "2", Causes: []string{cause}}},
		}
		if b%10 == 9 {
			change.Action = []string{"delete", "replace"}[b/10%2]
			r.Hazards = append(r.Hazards, Hazard{Kind: "data-loss", Address: address, Confidence: "proven", Summary: "Its data is lost"})
		}
		r.Changes = append(r.Changes, change)
	}
	return r
}
