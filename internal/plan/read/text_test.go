package read

import (
	"fmt"
	"strings"
	"testing"
)

func updateOf(body string) string {
	return "  # a.b must be replaced\n-/+ resource \"a\" \"b\" {" + body + "\n    }\n"
}

// In notes: the paths that force replacement, are elided, are inexact, and are sensitive before and after.
var bodyTests = []struct{ name, body, before, after, notes string }{
	{"primitives", `
      ~ a = "x -> y" -> "# forces replacement"
      + b = -1.5
      - c = true -> null
        d = "\u00e9\t"`,
		"{a='x -> y' b=null c=true d='é\t'}", "{a='# forces replacement' b='-1.5' c=null d='é\t'}", "[] [] [] [] []"},
	{"empty strings shown as null", `
      ~ a = {
          - "old" = null
          + "new" = null
        }`,
		"{a={new=null old=''}}", "{a={new='' old=null}}", "[] [] [] [] []"},
	{"comment ahead of the arrow", `
      ~ a = "x" # forces replacement -> (known after apply) # forces replacement`,
		"{a='x'}", "{a=?}", "[a] [] [] [] []"},
	{"set of blocks", `
      - disk { # forces replacement
          - size = 1 -> null
        }
      + disk { # forces replacement
          + size = 2
        }
      + empty {}

        # (2 unchanged blocks hidden)`,
		"{disk=[{size='1'}] empty=[]}", "{disk=[{size='2'}] empty=[{}]}", "[disk] [ disk empty] [] [] []"},
	{"nested and labelled blocks", `
      ~ spec {
          ~ port "web" {
              ~ number = 1 -> 2 # forces replacement
                # (1 unchanged attribute hidden)
            }
        }`,
		"{spec=[{port={web={number='1'}}}]}", "{spec=[{port={web={number='2'}}}]}", "[spec[0].port.web.number] [spec[0].port.web] [] [] []"},
	{"unknown blocks", `
      ~ disk (known after apply)
      - disk {
          - size = 1 -> null
        }
      ~ nic {
          ~ ip = "a" -> (known after apply)
        } -> (known after apply)`,
		"{disk=[{size='1'}] nic=[{ip='a'}]}", "{disk=? nic=?}", "[] [] [] [] []"},
	{"sensitive", `
      ~ a = (sensitive value) # forces replacement
        b = (sensitive)
      # Warning: this attribute value will be marked as sensitive and will not
      # display in UI output after applying this change. The value is unchanged.
      ~ c = (sensitive value)
      + d = (write-only attribute)`,
		"{a='(sensitive value)' b='(sensitive value)' c='(sensitive value)' d=null}",
		"{a='(sensitive value, changed)' b='(sensitive value)' c='(sensitive value)' d=null}", "[a] [] [] [a b] [a b c]"},
	{"sensitive block", `
      ~ auth {
          # At least one attribute in this block is (or was) sensitive,
          # so its contents will not be displayed.
        }`,
		"{auth=['(sensitive value)']}", "{auth=['(sensitive value, changed)']}", "[] [] [] [auth[0]] [auth[0]]"},
	{"JSON", `
      ~ a = jsonencode(
          ~ {
              + added = null
              ~ list  = [
                  - 1,
                ]
                # (1 unchanged attribute hidden)
            } # forces replacement
        )
      ~ b = jsonencode(
          ~ {
              ~ id = "x" -> (known after apply)
            }
        )`,
		`{a='{"list":[1]}' b='{"id":"x"}'}`, `{a='{"added":null,"list":[]}' b=?}`, "[a] [a] [a b] [] []"},
	{"white space in JSON", `
      ~ a = jsonencode( # whitespace changes force replacement
            []
        )`,
		"{a='[]\n'}", "{a='[]'}", "[a] [] [a] [] []"},
	{"heredoc that imitates a plan", `
      ~ a = <<-EOT # forces replacement
            EOT
          - }
          + - x
            Plan: 1 to add, 0 to change, 0 to destroy.
        EOT`,
		"{a='EOT\n}\nPlan: 1 to add, 0 to change, 0 to destroy.\n'}", "{a='EOT\n- x\nPlan: 1 to add, 0 to change, 0 to destroy.\n'}", "[a] [] [a] [] []"},
	{"indentation lost", "\n~ a = <<-EOT\n- x\n+ y\nEOT\n~ b = [\n- 1,\n]", "{a='x' b=['1']}", "{a='y' b=[]}", "[] [] [a] [] []"},
	{"shortened and redacted by hand", `
      ~ a = <redacted> -> *** # forces replacement
      ~ b = [
          + "x",
          ...
        ]
      [snip]`,
		"{a='<redacted>' b=[]}", "{a='***' b=['x']}", "[a] [ b] [] [] []"},
	{"white space in a heredoc", `
      ~ a = <<-EOT
            x
            y
        EOT`,
		"{a='x\ny'}", "{a='x\ny\n'}", "[] [] [a] [] []"},
	{"line cut short", `
      ~ a = "x" -> (known`,
		"{a='x'}", "{a=?}", "[] [] [] [] []"},
	{"list whose end was cut", `
      ~ a = [
          + "x",`,
		"{a=[]}", "{a=['x']}", "[] [a] [] [] []"},
}

func TestBodies(t *testing.T) {
	for _, test := range bodyTests {
		c := mustRead(t, updateOf(test.body)).Changes[0]
		notes := fmt.Sprint(c.ReplacePaths, c.Elided, c.Inexact, c.Before.Sensitive, c.After.Sensitive)
		same(t, test.name, []string{show(c.Before.Value()), show(c.After.Value()), notes}, []string{test.before, test.after, test.notes})
	}
}

func TestMaskedBraces(t *testing.T) {
	text := updateOf("\n      ~ tags = { # forces replacement\n          + \"k\" = \"v\"\n        }\n      - other = {} -> null\n      + n = 1")
	same(t, "plan", dump(mustRead(t, strings.NewReplacer("{", "***", "}", "***").Replace(text))), dump(mustRead(t, text)))
}

func TestHeaders(t *testing.T) {
	for input, want := range map[string]string{
		"# a.b (deposed object 0a1b2c3d) will be destroyed\n# (left over from a partially-failed replacement of this instance)": "a.b delete deposed 0a1b2c3d",
		"# module.m[0].a.b will be destroyed\n# (because module.m[0] is not in configuration)":                                  "module.m[0].a.b delete delete_because_no_module",
		"# module.m.a.b will be destroyed\n# (because a.b is not in configuration)":                                             "module.m.a.b delete delete_because_no_resource_config",
		"# a.c will be destroyed\n# (because a.b was moved to a.c, which is not in configuration)":                              "a.c delete delete_because_no_move_target from a.b",
		"# a.b will be destroyed\n# (because resource uses count or for_each)":                                                  "a.b delete delete_because_wrong_repetition",
		"# a.b[0] will be updated in-place\n# (moved from a.b)\n# (imported from \"x\")":                                        "a.b[0] update importing from a.b",
		"resource \"a\" \"b\" {\n~ x = 1 -> 2 # forces replacement":                                                             "a.b replace",
		"resource \"a\" \"b {\n~ x = 1 -> 2 # forces replacement":                                                               "a.b replace",
		"# a.b will be updated in-place\n...\n~ x = 1 -> 2":                                                                     "a.b update",
		"-/+ a.b (new resource required)":                                                                                       "a.b replace",
		"<= data \"a\" \"b\"  {":                                                                                                "data.a.b read",
		"Error: in use\n\n# a.b will be destroyed":                                                                              "a.b delete",
		"# a.b will be imported":                                   "a.b no-op importing",
		"# a.b[eaten quotes] will be created":                      `a.b["eaten quotes"] create`,
		"+/- resource \"a\" \"b\" {\n}":                            "a.b replace create-first",
		"# <x>.b will be read during apply\n<= data \"a\" \"b\" {": "data.a.b read",
	} {
		p := mustRead(t, input)
		same(t, input, fmt.Sprint(heading(p.Changes[0]), len(p.Changes), p.Incomplete), want+"1 true")
	}
}

func TestSummaryTellsWhetherChangesAreMissing(t *testing.T) {
	for summary, want := range map[string]bool{"": true, "Plan: 1 to add, 0 to change, 1 to destroy.": false, "Plan: 2 to add, 0 to change, 1 to destroy.": true} {
		same(t, summary, mustRead(t, updateOf("")+summary).Incomplete, want)
	}
}

func TestDriftAndRefreshFillBothStates(t *testing.T) {
	p := mustRead(t, `a.kept: Refreshing state... [id=k[1]]
data.a.d: Reading...
data.a.d: Read complete after 1s [id=d]
a.b: Refreshing state... [id=b]

Note: Objects have changed outside of Terraform

  # a.b has changed
  ~ resource "a" "b" {
      ~ size = 1 -> 2
    }

This is a refresh-only plan, so Terraform will not take any actions to undo
`)
	same(t, "prior", showState(p.Prior), []string{"a.b {id='b'}", "a.kept {id='k[1]'}", "data.a.d {id='d'}"})
	same(t, "previous", showState(p.Previous), []string{"a.b {size='1'}", "a.kept {id='k[1]'}"})
	same(t, "drift", showChanges(p.Drift), []string{"a.b update []", "{size='1'}", "{size='2'}"})
}
