package evidence_test

import (
	"crypto/md5"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/casefile"
	"github.com/tfblame/tfblame/internal/plan"
)

func grownFrom(t *testing.T, size int) *plan.Plan {
	return planOf(t, updated(web, server(size, true), server(4, true)), unchanged(jobs, queue(10)))
}

// written is a repository whose first commit has the files, of which the first is main.tf.
func written(t *testing.T, main string, files ...string) *casefile.Repo {
	t.Parallel()
	r := casefile.NewRepo(t)
	r.Commit("Start", append(files, "main.tf", main)...)
	return r
}

func TestAChangeThatWasTakenBackIsNoSignOfAnApply(t *testing.T) {
	t.Run("made before the edit", func(t *testing.T) {
		r := started(t)
		r.Commit("Try", "new.tf", `resource "acme_bucket" "new" {}`)
		edit(r, "Slow down", "= 10", "= 30")
		edit(r, "Grow a little", "= 2", "= 3")
		edit(r, "Grow", "size    = 3", "size    = 4")
		r.Git("rm", "-q", "new.tf")
		edit(r, "Revert", "= 30", "= 10")
		want(t, r.Dir, grownFrom(t, 2), "proven edit main.tf:2 Grow")
		want(t, r.Dir, asText(grownFrom(t, 2)), "proven edit main.tf:2 Grow")
	})
	t.Run("made with the edit", func(t *testing.T) {
		r := started(t)
		r.Edit("main.tf", "= 10", "= 30")
		edit(r, "Grow", "= 2", "= 4")
		edit(r, "Revert", "= 30", "= 10")
		want(t, r.Dir, grownFrom(t, 2), "proven edit main.tf:2 Grow")
	})
}

func TestTheAppliedCommitWasRewritten(t *testing.T) {
	t.Run("amended", func(t *testing.T) {
		r := started(t)
		edit(r, "First try", "= 2", "= 3")
		r.Git("reset", "-q", "--soft", "HEAD^")
		edit(r, "Grow", "= 3", "= 4")
		want(t, r.Dir, grownFrom(t, 3), "proven edit main.tf:2 Grow")

		r.Git("reflog", "expire", "--expire=all", "--all")
		got := want(t, r.Dir, grownFrom(t, 3), "likely normalization main.tf:2")
		if c := got.Causes[0]; !strings.Contains(c.Summary, "probably") || !strings.Contains(fmt.Sprintf("%+v", c), "nless the line was edited") {
			t.Errorf("claims too much: %+v", c)
		}
	})
	t.Run("squashed", func(t *testing.T) {
		r := started(t)
		r.Git("checkout", "-qb", "topic")
		edit(r, "First try", "= 2", "= 3")
		edit(r, "Second try", "= 3", "= 4")
		r.Git("checkout", "-q", "main")
		edit(r, "Squash", "= 2", "= 4")
		want(t, r.Dir, grownFrom(t, 3), "proven edit main.tf:2 Squash")
	})
}

func TestNoAPIRespellsATypeThatHasNone(t *testing.T) {
	r := written(t, strings.Replace(stack, "acme_server", "terraform_data", 1))
	p := func(size, delay int) *plan.Plan {
		return planOf(t, updated("terraform_data.web", server(size, true), server(4, true)), unchanged(jobs, queue(delay)))
	}
	edit(r, "Grow", "= 2", "= 4")
	edit(r, "Applied with -target", "= 10", "= 30")
	want(t, r.Dir, p(2, 30), "proven edit main.tf:2 Grow")
	says(t, want(t, r.Dir, p(9, 30), "likely unexplained main.tf:2"), "the last apply had other inputs")
}

func TestAVariablesFileThatWasLeftOut(t *testing.T) {
	r := written(t, "variable \"size\" {\n  default = 4\n}\n"+strings.Replace(stack, "= 2", "= var.size", 1), "prod.tfvars", "size = 16\n")
	p := func(size int) *plan.Plan {
		p := grownFrom(t, size)
		p.Variables = map[string]cty.Value{"size": cty.NumberIntVal(4)}
		return p
	}
	says(t, want(t, r.Dir, p(16), "likely edit main.tf:2"), "prod.tfvars gives the stored value")
	want(t, r.Dir, p(64), "likely normalization main.tf:5")
}

func TestAnEditBehindARenameThatThePlanDoesNotShow(t *testing.T) {
	r := started(t)
	edit(r, "Grow", "= 2", "= 4")
	edit(r, "Rename", `"web"`, `"front"`)
	want(t, r.Dir, planOf(t, updated("acme_server.front", server(2, true), server(4, true)), unchanged(jobs, queue(10))), "likely edit main.tf:2 Grow")
}

func TestACommitAfterThePlanIsNotBlamed(t *testing.T) {
	r := started(t)
	edit(r, "Grow", "= 2", "= 4")
	edit(r, "Grow again", "= 4", "= 8")
	says(t, want(t, r.Dir, grownFrom(t, 2), "proven edit main.tf:2 Grow"), "again since the plan was made")
}

func TestARefactoringTakesNoShareOfTheBlame(t *testing.T) {
	hash := func(text string) string { return fmt.Sprintf(`{"hash": "%x"}`, md5.Sum([]byte(text))) }
	t.Run("comments on the edited lines", func(t *testing.T) {
		r := written(t, "resource \"acme_server\" \"web\" {\n  hash = md5(\"${local.a}${local.b}\")\n}\nlocals {\n  a = \"one\"\n  b = \"two\"\n}\n")
		edit(r, "First", "one", "uno")
		edit(r, "Second", "two", "dos")
		edit(r, "Comment", `"uno"`, `"uno" # Spanish`)
		want(t, r.Dir, planOf(t, updated(web, hash("onetwo"), hash("unodos"))), "proven edit main.tf:5 First", "proven edit main.tf:6 Second")
	})
	t.Run("a renamed template", func(t *testing.T) {
		r := written(t, "resource \"acme_server\" \"web\" {\n  hash = md5(file(\"a.sh\"))\n}\n", "a.sh", "#!/bin/sh\nset -eu\nold\n")
		r.Commit("Script", "a.sh", "#!/bin/sh\nset -eu\nnew\n")
		r.Git("mv", "a.sh", "b.sh")
		edit(r, "Rename", "a.sh", "b.sh")
		want(t, r.Dir, planOf(t, updated(web, hash("#!/bin/sh\nset -eu\nold\n"), hash("#!/bin/sh\nset -eu\nnew\n"))), "proven edit b.sh:3 Script")
	})
}

func TestALineIsNotSaidToHaveHadAValueThatItNeverHad(t *testing.T) {
	zone := func(name string) string { return fmt.Sprintf(`{"zone": %q}`, name) }
	t.Run("another reference", func(t *testing.T) {
		r := written(t, "resource \"acme_server\" \"web\" {\n  zone = local.a\n}\nlocals {\n  a = \"north\"\n}\n")
		r.Commit("Add", "more.tf", "locals {\n  b = \"south\"\n}\n")
		edit(r, "Switch", "local.a", "local.b")
		want(t, r.Dir, planOf(t, updated(web, zone("north"), zone("south"))), "proven edit main.tf:2 Switch")
	})
	t.Run("another function", func(t *testing.T) {
		r := written(t, "resource \"acme_server\" \"web\" {\n  zone = upper(\"north\")\n}\n")
		edit(r, "Title", "upper", "title")
		if got := want(t, r.Dir, planOf(t, updated(web, zone("NORTH"), zone("North"))), "proven edit main.tf:2 Title"); strings.Contains(got.Causes[0].Summary, "nORTH") {
			t.Error(got.Causes[0].Summary)
		}
	})
}

func TestAKeyThatIsGoneFromAMapThatHasMoved(t *testing.T) {
	block := "resource \"acme_server\" \"web\" {\n  labels = merge(local.labels, { name = \"web\" })\n}\n"
	r := written(t, block+"locals {\n  labels = {\n    team = \"core\"\n    cost = \"x1\"\n  }\n}\n")
	edit(r, "Drop", "    cost = \"x1\"\n", "")
	edit(r, "Hand over", "core", "edge")
	r.Commit("Split", "main.tf", block, "locals.tf", "locals {\n  labels = {\n    team = \"edge\"\n  }\n}\n")
	want(t, r.Dir, planOf(t, updated(web, `{"labels": {"name": "web", "team": "core", "cost": "x1"}}`, `{"labels": {"name": "web", "team": "edge"}}`)),
		"proven edit locals.tf:3 Hand over", "proven edit locals.tf:2 Drop")
}

func TestACountThatGrewTwiceHasItsLastCommit(t *testing.T) {
	r := written(t, "resource \"acme_queue\" \"jobs\" {\n  count = 1\n}\n")
	edit(r, "Two", "= 1", "= 2")
	edit(r, "Three", "= 2", "= 3")
	want(t, r.Dir, planOf(t, unchanged(jobs+"[0]", "{}"), object{address: jobs + "[1]", planned: "{}"}, object{address: jobs + "[2]", planned: "{}"}), "proven edit main.tf:2 Three")
}

func TestAnEditInTheCommitThatMovesTheRootModule(t *testing.T) {
	t.Parallel()
	r := casefile.NewRepo(t)
	r.Commit("Start", "old/main.tf", stack)
	r.Git("mv", "old", "new")
	r.Edit("new/main.tf", "= 2", "= 4")
	r.Commit("Move and grow")
	r.Commit("Notes", "README", "notes\n")
	want(t, filepath.Join(r.Dir, "new"), grownFrom(t, 2), "proven edit main.tf:2 Move and grow")
}

func TestAValueThatWasAppliedAndEditedAgainDatesTheState(t *testing.T) {
	r := started(t)
	edit(r, "Switch off", "true", "false")
	edit(r, "Applied", "= 10", "= 20")
	edit(r, "Pending", "= 20", "= 30")
	want(t, r.Dir, planOf(t, updated(web, server(2, true), server(2, false)), updated(jobs, queue(20), queue(30))),
		"likely normalization main.tf:3", "proven edit main.tf:7 Pending")
}

func TestACommitThatIsPendingElsewhereIsPendingHere(t *testing.T) {
	r := written(t, "locals {\n  delay = 2\n}\nresource \"acme_queue\" \"a\" {\n  delay = local.delay\n}\nresource \"acme_queue\" \"b\" {\n  delay = local.delay\n}\n")
	edit(r, "Slow down", "= 2", "= 4")
	got := want(t, r.Dir, planOf(t, updated("acme_queue.a", queue(3), queue(4)), updated("acme_queue.b", queue(2), queue(4))), "proven edit main.tf:2 Slow down")
	says(t, got, "local.delay changes from 2 to 4")
}

func TestAnArgumentThatTheProviderGaveIsNew(t *testing.T) {
	r := written(t, strings.Replace(stack, "  size    = 2\n", "", 1))
	edit(r, "Size", "  enabled", "  size = 4\n  enabled")
	says(t, want(t, r.Dir, grownFrom(t, 2), "proven edit main.tf:2 Size"), "size is new")
}

func TestAnElementThatWentIsNotTheOneThatCame(t *testing.T) {
	r := written(t, "resource \"acme_server\" \"web\" {\n  zones = [\n    \"a\",\n    \"b\",\n  ]\n}\n")
	edit(r, "Drop", "    \"a\",\n", "")
	edit(r, "Add", "  ]", "    \"c\",\n  ]")
	got := want(t, r.Dir, planOf(t, updated(web, `{"zones": ["a", "b"]}`, `{"zones": ["b", "c"]}`)), "proven edit main.tf:4 Add")
	if summary := got.Causes[0].Summary; strings.Contains(summary, "changes from") {
		t.Error(summary)
	}
}
