package fix_test

import (
	"fmt"
	"maps"
	"strconv"
	"strings"
	"testing"

	"github.com/tfblame/tfblame/internal/casefile"
	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/fix"
)

// A storedCase has the files as they are, and in stage f as the fix must leave them.
type storedCase struct {
	text    string
	outside map[string]string
	// says is a phrase of the output.
	says string
}

func (c storedCase) run(t *testing.T, opts fix.Options, kind cause.Kind) {
	t.Helper()
	if !strings.HasPrefix(c.text, "--") {
		c.text = "-- main.tf --\n" + c.text
	}
	c.text += "\n"
	cloud := newFakeCloud(t, c.text, c.outside)
	account, output := cloud.fix(opts, kind)
	defer func() {
		if t.Failed() {
			t.Log(output)
		}
	}()
	got := maps.Clone(cloud.files)
	for name, text := range account.Files {
		got[name] = string(text)
	}
	words := func(files map[string]string) map[string]string {
		for name, text := range files {
			files[name] = strings.Join(strings.Fields(text), " ")
		}
		return files
	}
	same(t, "the files", words(casefile.Parse("", c.text).Files(casefile.Fixed)), words(got))
	says(t, output, c.says)
	if account.Trials > 2 {
		t.Errorf("it took %d trials", account.Trials)
	}
	if flag := "--drift=" + string(opts.Drift); strings.Contains(output, flag) {
		t.Errorf("it advises %s, which it was given", flag)
	}
}

func changed(arguments string) map[string]string { return map[string]string{"x_thing.a": arguments} }

func document(name, text string) string { return fmt.Sprintf("{%q: %s}", name, strconv.Quote(text)) }

const versioningModule = `
-- bucket/main.tf --
variable "enabled" { default = true }
resource "x_thing" "a" {
  status = var.enabled ? "Enabled" : "Suspended"
}`

var suspended = map[string]string{"module.one.x_thing.a": `{"status": "Suspended"}`}

func TestAdoptedValuesKeepTheirForm(t *testing.T) {
	for name, c := range map[string]storedCase{
		"a leaf of a policy": {`resource "x_key" "k" {}
resource "x_thing" "a" {
  policy = jsonencode({
    Statement = [{
      Action = ["get"] #| ba
      Action = ["get", "put"] #| f
      Effect = "Allow" #| ba
      Effect = "Deny" #| f
      Sid    = "old" #| ba
      On     = "${x_key.k.id}/*" #| ba
      On     = "${x_key.k.id}/logs" #| f
      By     = x_key.k.id
      When   = 1 #| f
    }]
  })
}`, changed(document("policy", `{"Statement":[{"Action":["get","put"],"By":"id-k","Effect":"Deny","On":"id-k/logs","When":1}]}`)), "Fix (proven)"},
		"a leaf of a heredoc": {`resource "x_key" "k" {}
resource "x_thing" "a" {
  policy = <<-JSON
    {"Effect": "Allow", "On": "${x_key.k.id}"} #| ba
    {"Effect": "Deny", "On": "${x_key.k.id}"} #| f
  JSON
}`, changed(document("policy", `{"Effect":"Deny","On":"id-k"}`)), "Fix (proven)"},
		"a heredoc whose references would be lost": {`resource "x_key" "k" {}
resource "x_thing" "a" {
  policy = <<-JSON
    {"On": "${x_key.k.id}"}
  JSON
}`, changed(document("policy", `{"Effect":"Deny","On":"id-k"}`)), "No fix. Write the live value by hand"},
		"an input that the caller passes": {`module "one" {
  source  = "./bucket"
  enabled = true #| ba
  enabled = false #| f
}` + versioningModule, suspended, "Fix (proven)"},
		"an input that has its default": {`module "one" {
  source  = "./bucket"
  enabled = false #| f
}
module "two" { source = "./bucket" }` + versioningModule, suspended, "Fix (proven)"},
		"an input from a shared value": {`locals { on = true }
module "one" {
  source  = "./bucket"
  enabled = local.on
}
module "two" {
  source  = "./bucket"
  enabled = local.on
}` + versioningModule, suspended, "No fix"},
		"a file of variables": {`variable "size" {}
resource "x_thing" "a" { size = var.size * 2 }
-- terraform.tfvars --
size = 2 #| ba
size = 5 #| f`, changed(`{"size": 10}`), "Fix (proven)"},
		"a value that another resource shares": {`locals { size = 2 }
resource "x_thing" "a" { size = local.size } #| ba
resource "x_thing" "a" { size = 3 } #| f
resource "x_thing" "b" { size = local.size }`, changed(`{"size": 3}`), "A constant takes the place of a reference"},
		"keys of a shared map": {`locals { labels = { team = "a", tier = "web" } }
resource "x_thing" "a" { labels = local.labels } #| ba
resource "x_thing" "a" { labels = merge(local.labels, { team = "b", "cost/centre" = "7" }) } #| f
resource "x_thing" "b" { labels = local.labels }`, changed(`{"labels": {"team": "b", "tier": "web", "cost/centre": "7"}}`), "Fix (proven)"},
		"a key and an argument that are gone": {`resource "x_thing" "a" {
  labels = { team = "a", tier = "web" } #| ba
  labels = { team = "a" } #| f
  note   = "text" #| ba
}`, changed(`{"labels": {"team": "a"}, "note": null}`), "Fix (proven)"},
		"elements of a list": {`resource "x_key" "k" {}
resource "x_thing" "a" {
  keys  = [x_key.k.id] #| ba
  keys  = [x_key.k.id, "other"] #| f
  zones = ["a", "b", "c"] #| ba
  zones = ["a", "c"] #| f
}`, changed(`{"keys": ["id-k", "other"], "zones": ["a", "c"]}`), "Fix (proven)"},
		"nested blocks": {`resource "x_thing" "a" {
  disk {
    size = 1 #| ba
    size = 4 #| f
    fast = true #| f
  }
  rule {
    port = 80
  }
  rule { #| f
    port = 22 #| f
  } #| f
}`, changed(`{"disk": [{"size": 4, "fast": true}], "rule": [{"port": 80}, {"port": 22}]}`), "Fix (proven)"},
		"one instance of several": {`resource "x_thing" "a" {
  count = 2
  size  = 1 #| ba
  size  = count.index == 1 ? 3 : 1 #| f
  note  = count.index == 1 ? "n" : null #| f
}`, map[string]string{"x_thing.a[1]": `{"size": 3, "note": "n"}`}, "for that instance alone"},
		"each instance's own entry": {`resource "x_thing" "a" {
  for_each = { p = 1, q = 1, r = 1 } #| ba
  for_each = { p = 2, q = 3, r = 1 } #| f
  size     = each.value
}`, map[string]string{`x_thing.a["p"]`: `{"size": 2}`, `x_thing.a["q"]`: `{"size": 3}`}, "Fix (proven)"},
		"a sensitive value": {`variable "word" {
  default   = "first"
  sensitive = true
}
resource "x_thing" "a" { word = var.word }`, changed(`{"word": "second"}`), "the value is sensitive"},
		"an edit of the same value": {`resource "x_thing" "a" { size = 1 } #| b
resource "x_thing" "a" { size = 2 } #| af`, changed(`{"size": 3}`), ""},
	} {
		t.Run(name, func(t *testing.T) { c.run(t, fix.Options{Drift: fix.Adopt}, "") })
	}
}

func TestKeptDriftHidesNoEdit(t *testing.T) {
	for name, c := range map[string]storedCase{
		"one value, and a key that is not set": {`resource "x_thing" "a" {
  labels = { team = "a" }
  size   = 1
  lifecycle { #| f
    # Managed outside this configuration. #| f
    ignore_changes = [labels["added"], size] #| f
  } #| f
}`, changed(`{"size": 3, "labels": {"team": "a", "added": "x"}}`), "Fix (proven)"},
		"a list with elements of its own": {`resource "x_thing" "a" {
  rule {
    port = 80
  }
}`, changed(`{"rule": [{"port": 80}, {"port": 22}]}`), "a later edit of what else goes into rule of x_thing.a would never reach the plan"},
		"an edit of another instance": {`resource "x_thing" "a" {
  for_each = { p = 1, q = 1 } #| b
  for_each = { p = 1, q = 2 } #| af
  size     = each.value
}`, map[string]string{`x_thing.a["p"]`: `{"size": 3}`}, `size of x_thing.a["q"] has a real change too`},
	} {
		t.Run(name, func(t *testing.T) { c.run(t, fix.Options{Drift: fix.Keep}, "") })
	}
}

func TestWhatTheAPIStoresIsWritten(t *testing.T) {
	for name, c := range map[string]storedCase{
		"another case": {`resource "x_thing" "a" { name = "Web" } #| ba
resource "x_thing" "a" { name = "web" } #| f`, changed(`{"name": "web"}`), "as the API stores it"},
		"another case of a reference": {`resource "x_key" "k" {}
resource "x_thing" "a" { name = x_key.k.id } #| ba
resource "x_thing" "a" { name = upper(x_key.k.id) } #| f`, changed(`{"name": "ID-K"}`), "Convert name"},
		"another attribute": {`resource "x_key" "k" { slug = "platform" }
resource "x_thing" "a" { team = x_key.k.id } #| ba
resource "x_thing" "a" { team = x_key.k.slug } #| f`, changed(`{"team": "platform"}`), "the slug of x_key.k"},
		"a scope before an id": {`resource "x_key" "k" {}
resource "x_thing" "a" { role = x_key.k.id } #| ba
resource "x_thing" "a" { role = "/scopes/7/${x_key.k.id}" } #| f`, changed(`{"role": "/scopes/7/id-k"}`), "Fix (proven)"},
		"another order": {`resource "x_key" "k" {}
resource "x_thing" "a" { keys = ["b", x_key.k.id, "a"] } #| ba
resource "x_thing" "a" { keys = ["a", "b", x_key.k.id] } #| f`, changed(`{"keys": ["a", "b", "id-k"]}`), "Fix (proven)"},
		"an argument and a block that are filled in": {`resource "x_thing" "a" {
  tier = "free" #| f
  pool {
    size = 2
    upgrade { #| f
      surge = "10%" #| f
    } #| f
  }
}`, changed(`{"tier": "free", "pool": [{"size": 2, "upgrade": [{"surge": "10%", "note": ""}]}]}`), "Fix (proven)"},
		"blocks that no spelling settles": {`resource "x_key" "k" {}
resource "x_thing" "a" {
  rule { #| ba
    key = x_key.k.id #| ba
  } #| ba
  dynamic "rule" { #| f
    for_each = terraform_data.a_rule.input #| f
    content { key = rule.value.key } #| f
  } #| f
  lifecycle { #| f
    # The API reads this back in another spelling. #| f
    ignore_changes       = [rule] #| f
    replace_triggered_by = [terraform_data.a_rule] #| f
  } #| f
}
# Edit the rule of x_thing.a here: a change replaces it. #| f
resource "terraform_data" "a_rule" { input = [ { key = x_key.k.id }, ] } #| f`, changed(`{"rule": [{"key": "other"}]}`), "Fix (proven)"},
		"a document with defaults": {`resource "x_key" "k" {}
resource "x_thing" "a" { spec = jsonencode({ key = x_key.k.id }) } #| ba
resource "x_thing" "a" { spec = jsonencode({ key = x_key.k.id, cpu = 0 }) } #| f`, changed(document("spec", `{"cpu":0,"key":"id-k"}`)), "Fix (proven)"},
	} {
		t.Run(name, func(t *testing.T) { c.run(t, fix.Options{Drift: fix.Revert}, cause.Normalization) })
	}
}

func TestAMissingCommitGetsNoFix(t *testing.T) {
	storedCase{`resource "x_thing" "a" { size = 1 }`, changed(`{"size": 3}`), "1 problem, 0 with a fix. 0 trials."}.run(t, fix.Options{Drift: fix.Adopt}, cause.MissingCommit)
}

func TestASharedFileNeedsConsent(t *testing.T) {
	opts := fix.Options{Drift: fix.Adopt, Callers: func(file string, _ bool) []string { return []string{"workspace staging"} }}
	storedCase{`resource "x_thing" "a" { size = 1 }`, changed(`{"size": 3}`), "edits what workspace staging may use too: accept that risk with --allow-shared"}.run(t, opts, "")
	opts.AllowShared = true
	storedCase{`resource "x_thing" "a" { size = 1 } #| ba
resource "x_thing" "a" { size = 3 } #| f`, changed(`{"size": 3}`), "Cost: It is not proven for workspace staging"}.run(t, opts, "")
	opts.AllowShared = false
	storedCase{`resource "x_key" "k" { slug = "platform" }
resource "x_thing" "a" { team = x_key.k.id } #| ba
resource "x_thing" "a" { team = x_key.k.slug } #| f`, changed(`{"team": "platform"}`), "Shared with: workspace staging"}.run(t, opts, cause.Normalization)
}
