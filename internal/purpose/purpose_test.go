package purpose_test

import (
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/casefile"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/graph"
	"github.com/tfblame/tfblame/internal/index"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/plan/read"
	"github.com/tfblame/tfblame/internal/purpose"
	"github.com/tfblame/tfblame/internal/trace"
)

const script = "\nprovisioner \"local-exec\" { command = \"make\" }\n"

// stackOf loads a configuration, with a plan of the changes, each written as ADDRESS ACTIONS BEFORE AFTER.
func stackOf(t *testing.T, text string, changes ...string) *purpose.Stack {
	t.Helper()
	cfg, err := config.Load(casefile.Parse("", "-- main.tf --\n"+text+"\n").Unpack(t), config.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for i, change := range changes {
		words := strings.Fields(change)
		changes[i] = `{"address":"` + words[0] + `","change":{"actions":["` + strings.ReplaceAll(words[1], ",", `","`) + `"],"before":` + words[2] + `,"after":` + words[3] + `}}`
	}
	plans, err := read.Plans(strings.NewReader(`{"format_version":"1.2","terraform_version":"1.15.5","planned_values":{},"resource_changes":[` + strings.Join(changes, ",") + `]}`))
	if err != nil {
		t.Fatal(err)
	}
	p, tracer := plans[0], trace.New(cfg, plans[0])
	return &purpose.Stack{Plan: p, Config: cfg, Facts: facts.Builtin(), Graph: graph.New(cfg), Index: index.New(p, facts.Builtin()), Tracer: tracer, World: tracer.Planned()}
}

func TestInfluence(t *testing.T) {
	const (
		job     = `resource "terraform_data" "a" {` + script + "}\n"
		runs    = `terraform_data.a create null {}`
		writer  = `resource "local_file" "a" { filename = "./src/a.txt" }` + "\n"
		writes  = `local_file.a create null {}`
		subnet  = `aws_subnet.a no-op {"id":"s","vpc_id":"v"} {"id":"s","vpc_id":"v"}`
		byID    = `data "aws_subnet" "it" { id = "s" }`
		byName  = `data "aws_lb" "it" { name = "web" }`
		tagging = `aws_sqs_queue.a update {"tags":{}} {"tags":{"a":"b"}}`
	)
	for name, c := range map[string]struct {
		text, wanted string
		changes      []string
		own, feeds   bool
		want         purpose.Influence
	}{
		"a script before a file":       {job + `data "local_file" "it" { filename = "a" }`, "", []string{runs}, false, true, purpose.Likely},
		"an update runs no script":     {job + `data "local_file" "it" { filename = "a" }`, "", []string{`terraform_data.a update {} {}`}, true, true, purpose.None},
		"a script before a document":   {job + `data "aws_iam_policy_document" "it" {}`, "", []string{runs}, true, false, purpose.None},
		"a script before the account":  {job + `data "aws_caller_identity" "it" {}`, "", []string{runs}, true, false, purpose.None},
		"a script named by the lookup": {job + byName, "", []string{runs}, true, true, purpose.Likely},
		"a script before its module":   {job + byName, "", []string{runs}, false, false, purpose.Possible},
		"a file in an archive":         {writer + `data "archive_file" "it" { source_dir = "src/" }`, "", []string{writes}, false, true, purpose.Likely},
		"a file beside an archive":     {writer + `data "archive_file" "it" { source_dir = "sr" }`, "", []string{writes}, true, false, purpose.None},
		"a file before a program":      {writer + `data "external" "it" { program = ["cat"] }`, "", []string{writes}, false, true, purpose.Likely},
		"the wanted attribute":         {byID, "vpc_id", []string{`aws_subnet.a delete,create {"id":"s","vpc_id":"v"} {"vpc_id":"w"}`}, false, false, purpose.Likely},
		"another attribute":            {byID, "vpc_id", []string{`aws_subnet.a delete,create {"id":"s","vpc_id":"v"} {"vpc_id":"v"}`}, false, false, purpose.None},
		"a child of the object":        {byID, "routes", []string{`aws_route.a create null {"subnet":"s"}`, subnet}, false, false, purpose.Possible},
		"a new object of that name":    {byName, "arn", []string{`aws_lb.a create null {"name":"web"}`}, false, false, purpose.Likely},
		"one more to find":             {`data "aws_subnets" "it" {}`, "ids", []string{`aws_subnet.b create null {}`}, false, false, purpose.Likely},
		"a tag elsewhere":              {byName, "arn", []string{tagging}, true, false, purpose.None},
		"another provider":             {byName, "arn", []string{`helm_release.a update {"version":"1"} {"version":"2"}`}, false, false, purpose.Possible},
	} {
		t.Run(name, func(t *testing.T) {
			s := stackOf(t, c.text, c.changes...)
			pending, read := s.Plan.Changes[0], purpose.Read{Wanted: []string{c.wanted}, Own: c.own}
			for _, block := range s.Config.Resources() {
				if block.Addr.Mode == addr.Data {
					read.Addr = block.Addr.Instance(addr.Key{})
				}
			}
			if got := s.Influence(pending, read); got != c.want || s.Awaits(pending, read) != (got == purpose.Likely) {
				t.Errorf("the influence is %d, want %d", got, c.want)
			}
			if block := s.Config.Resource(pending.Addr.Resource); block != nil && s.Feeds(block, read) != c.feeds {
				t.Errorf("Feeds is not %t", c.feeds)
			}
		})
	}
}

func TestJob(t *testing.T) {
	const clock = `resource "terraform_data" "clock" { input = timestamp() }` + "\n"
	for text, fires := range map[string]bool{
		`resource "null_resource" "job" { triggers = { at = terraform_data.clock.output } }`:                      true,
		`resource "null_resource" "job" { triggers = { at = terraform_data.clock.id } }`:                          false,
		`resource "terraform_data" "job" {` + "\ninput = terraform_data.clock.output" + script + "}":              false,
		`resource "aws_instance" "job" {` + "\nami = terraform_data.clock.output" + script + "}":                  true,
		`resource "aws_instance" "job" {` + "\ntags = { At = terraform_data.clock.output }" + script + "}":        false,
		`resource "aws_instance" "job" {` + "\nlifecycle { replace_triggered_by = [terraform_data.clock] }\n}":    true,
		`resource "aws_instance" "job" {` + "\nlifecycle { replace_triggered_by = [terraform_data.clock.id] }\n}": false,
		`data "external" "job" { query = { at = terraform_data.clock.output } }`:                                  true,
	} {
		s := stackOf(t, clock+text)
		s.World = trace.New(s.Config, nil).Static()
		if job := s.Job(s.Config.Resource(addr.Resource{Type: "terraform_data", Name: "clock"}), "input"); (job != nil) != fires {
			t.Errorf("%s: the job is %v", text, job)
		}
	}
}

func TestFires(t *testing.T) {
	s := stackOf(t, `resource "aws_instance" "a" {`+script+"}",
		`random_id.a delete,create {"keepers":{"a":"1"}} {"keepers":{"a":"2"}}`, `aws_instance.a delete,create {} {}`,
		`aws_instance.a update {"ami":"1"} {"ami":"2"}`, `random_id.b delete,create {"prefix":"1"} {"prefix":"2"}`)
	for _, change := range s.Plan.Changes {
		if want := change.Action == plan.Replace && change.Addr.Name == "a"; s.Fires(change) != want {
			t.Errorf("the %s of %s fires: want %t", change.Action, change.Addr, want)
		}
	}
}

func TestIsStamp(t *testing.T) {
	for expr, want := range map[string]bool{
		`timestamp()`: true, `"built at ${formatdate("YYYY-MM-DD hh:mm", timestamp())}"`: true, `substr(uuid(), 0, 8)`: true,
		`merge(local.tags, { b = "c" }).at`: true,
		`md5(timestamp())`:                  true, `sha256("blue ${timestamp()}")`: false, `"until ${timeadd(timestamp(), "24h")}"`: false,
		`"v2-${uuid()}"`: false, `"${var.name}-${uuid()}"`: false, `bcrypt("word")`: false,
		`jsonencode({ at = timestamp(), tier = "web" })`: false, `var.name == "a" ? timestamp() : ""`: false,
	} {
		s := stackOf(t, "variable \"name\" { default = \"a\" }\nlocals {\ntags = { at = timestamp() }\nit = "+expr+"\n}")
		node := s.World.EvalIn(addr.Module{}, s.Config.Root.Locals["it"].Expr)
		if purpose.IsStamp(node) != want || len(purpose.UnstablePaths(node, nil)) != 1 {
			t.Errorf("%s: want %t", expr, want)
		}
	}
}

func TestMayHaveGiven(t *testing.T) {
	const id = "0b1e7c52-9d3a-4f60-8a11-5c2d9e7f3b44"
	for _, c := range []struct {
		expr, stored string
		want         bool
	}{
		{`timestamp()`, "2024-02-03T04:05:06Z", true},
		{`timestamp()`, "2024-02-03T04:05:06.000+00:00", true},
		{`timestamp()`, "fixed", false},
		{`timestamp()`, id, false},
		{`timestamp()`, "2024-02-03T04:05:06Z by ann", false},
		{`"${uuid()}"`, id, true},
		{`"${uuid()}"`, id + "-blue", false},
		{`formatdate("D MMMM YYYY hh:mm", timestamp())`, "3 May 2024 04:05", true},
		{`formatdate("DD-MM-YYYY hh:mm", timestamp())`, "2024-02-03 04:05", false},
	} {
		s := stackOf(t, "locals {\nit = "+c.expr+"\n}")
		node := s.World.EvalIn(addr.Module{}, s.Config.Root.Locals["it"].Expr)
		if purpose.MayHaveGiven(node, cty.StringVal(c.stored)) != c.want {
			t.Errorf("%s and %q: want %t", c.expr, c.stored, c.want)
		}
	}
}
