package evidence_test

import (
	"crypto/md5"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/casefile"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/explain"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/report"
)

func TestEachEditHasTheCommitThatChangedItsValue(t *testing.T) {
	r := started(t)
	edit(r, "Grow", "= 2", "= 4")
	r.Commit("Broken", "other.tf", "resource {")
	r.Commit("Mended", "other.tf", "# nothing\n")
	edit(r, "Slow down", "= 10", "= 30")
	edit(r, "Comment", "= 4", "= 4 # cores")
	r.Git("mv", "main.tf", "stack.tf")
	r.Commit("Rename")
	want(t, r.Dir, planOf(t, updated(web, server(2, true), server(4, true)), updated(jobs, queue(10), queue(30))),
		"proven edit stack.tf:2 Grow", "proven edit stack.tf:7 Slow down")
}

func TestARootModuleIsFollowedWhenItMoves(t *testing.T) {
	t.Parallel()
	r := casefile.NewRepo(t)
	r.Commit("Start", "old/main.tf", stack)
	r.Edit("old/main.tf", "= 2", "= 4")
	r.Commit("Grow")
	r.Git("mv", "old", "new")
	r.Commit("Move")
	want(t, filepath.Join(r.Dir, "new"), planOf(t, updated(web, server(2, true), server(4, true)), unchanged(jobs, queue(10))), "proven edit main.tf:2 Grow")
}

func TestValuesAreFollowedIntoOtherFiles(t *testing.T) {
	t.Parallel()
	r := casefile.NewRepo(t)
	r.Commit("Start",
		"prod/main.tf", "module \"web\" {\n  source = \"../modules/web\"\n  size   = var.size\n}\n",
		"prod/variables.tf", "variable \"size\" {\n  default = 1\n}\n",
		"prod/terraform.tfvars", "size = 2\n",
		"modules/web/main.tf", "variable \"size\" {}\nresource \"acme_server\" \"this\" {\n  size = var.size\n  zone = local.zone\n  hash = filemd5(\"${path.module}/boot.sh\")\n}\n",
		"modules/web/locals.tf", "locals {\n  zone = \"north\"\n}\n",
		"modules/web/boot.sh", "one\ntwo\n")
	r.Commit("Size", "prod/terraform.tfvars", "size = 3\n")
	r.Commit("Zone", "modules/web/locals.tf", "locals {\n  zone = \"south\"\n}\n")
	r.Commit("Boot", "modules/web/boot.sh", "one\nthree\n")
	r.Commit("Notes", "prod/notes.tf", "# notes\n")
	attributes := func(size int, zone, script string) string {
		return fmt.Sprintf(`{"size": %d, "zone": %q, "hash": "%x"}`, size, zone, md5.Sum([]byte(script)))
	}
	p := planOf(t, updated("module.web.acme_server.this", attributes(2, "north", "one\ntwo\n"), attributes(3, "south", "one\nthree\n")))
	p.Variables = map[string]cty.Value{"size": cty.NumberIntVal(3)}
	want(t, filepath.Join(r.Dir, "prod"), p,
		"proven edit ../modules/web/boot.sh:2 Boot", "proven edit terraform.tfvars:1 Size", "proven edit ../modules/web/locals.tf:2 Zone")
}

func TestADeletedVariablesFileIsAnEdit(t *testing.T) {
	t.Parallel()
	r := casefile.NewRepo(t)
	r.Commit("Start", "main.tf", "resource \"acme_queue\" \"jobs\" {\n  delay = var.delay\n}\nvariable \"delay\" {\n  default = 1\n}\n", "slow.auto.tfvars", "delay = 60\n")
	r.Git("rm", "-q", "slow.auto.tfvars")
	r.Commit("Drop")
	p := planOf(t, updated(jobs, queue(60), queue(1)))
	p.Variables = map[string]cty.Value{"delay": cty.NumberIntVal(1)}
	want(t, r.Dir, p, "proven edit main.tf:2 Drop")
}

func TestTwoEditsBehindOneHashHaveTheirOwnCommits(t *testing.T) {
	t.Parallel()
	r := casefile.NewRepo(t)
	r.Commit("Start", "main.tf", "resource \"acme_server\" \"web\" {\n  hash = md5(\"${local.a}${local.b}\")\n}\nlocals {\n  a = \"one\"\n  b = \"two\"\n}\n")
	edit(r, "First", "one", "uno")
	edit(r, "Second", "two", "dos")
	hash := func(text string) string { return fmt.Sprintf(`{"hash": "%x"}`, md5.Sum([]byte(text))) }
	want(t, r.Dir, planOf(t, updated(web, hash("onetwo"), hash("unodos"))), "proven edit main.tf:5 First", "proven edit main.tf:6 Second")
}

func TestAMergeIsBlamedOnTheCommitThatItBrought(t *testing.T) {
	r := started(t)
	r.Git("checkout", "-qb", "topic")
	edit(r, "Grow", "= 2", "= 4")
	r.Git("checkout", "-q", "main")
	edit(r, "Applied", "= 10", "= 30")
	p := func() *plan.Plan {
		return planOf(t, updated(web, server(2, true), server(4, true)), unchanged(jobs, queue(30)))
	}

	r.Git("checkout", "-q", "--detach")
	r.Git("merge", "-q", "--no-ff", "topic", "-m", "Merge")
	want(t, r.Dir, p(), "proven edit main.tf:2 Grow")

	// The other way round, the state shows a commit applied that is newer than the edit, but that lacks it.
	r.Git("checkout", "-q", "topic")
	r.Git("merge", "-q", "--no-ff", "main", "-m", "Merge")
	want(t, r.Dir, p(), "proven edit main.tf:2 Grow")
}

func TestNoRevisionGivesItSoItIsNoEdit(t *testing.T) {
	r := started(t)
	objects := []object{updated(web, server(64, true), server(2, true)), unchanged(jobs, queue(10))}
	says(t, want(t, r.Dir, planOf(t, objects...), "likely normalization main.tf:2"), "It is no edit")
	want(t, r.Dir, asText(planOf(t, objects...)), "likely drift main.tf:2")
}

func TestOldHistoryDoesNotCount(t *testing.T) {
	r := started(t)
	r.Git("branch", "stale")
	edit(r, "Switch off", "true", "false")
	edit(r, "Applied", "= 10", "= 30")
	r.Git("checkout", "-q", "stale")
	edit(r, "Tried", "= 2", "= 8")
	r.Git("checkout", "-q", "main")
	got := want(t, r.Dir, planOf(t, updated(web, server(8, true), server(2, false)), unchanged(jobs, queue(30))),
		"likely normalization main.tf:3", "likely normalization main.tf:2")
	says(t, got, "the rest of the state shows that commit applied")

	// Today's edits, which the old revision would explain as well, do not make it any younger.
	edit(r, "Grow", "= 2", "= 4")
	r.Commit("Add", "new.tf", `resource "acme_queue" "new" {}`)
	want(t, r.Dir, planOf(t, updated(web, server(2, true), server(4, false)), unchanged(jobs, queue(30)), object{address: "acme_queue.new", planned: "{}"}),
		"likely normalization main.tf:3", "proven edit main.tf:2 Grow", "proven edit new.tf:1 Add")
}

func TestACommitThatWasAppliedInPartIsStillAnEdit(t *testing.T) {
	r := started(t)
	r.Edit("main.tf", "= 10", "= 30")
	r.Write("new.tf", `resource "acme_queue" "new" {}`)
	edit(r, "All three", "= 2", "= 4")
	want(t, r.Dir, planOf(t, updated(web, server(2, true), server(4, true)), unchanged(jobs, queue(30)), object{address: "acme_queue.new", planned: "{}"}),
		"proven edit main.tf:2 All three", "proven edit new.tf:1 All three")
}

func TestWhatChangesNothingIsNoSignOfAnApply(t *testing.T) {
	for name, queues := range map[string][3]string{
		"a default that is written out": {"", "delay = 10", `{"delay": 10}`},
		"a respelling that is mended":   {`delay = "v1"`, `delay = "v1.2"`, `{"delay": "v1.2"}`},
		"an ignored argument":           {"delay = 1\nlifecycle { ignore_changes = [delay] }", "delay = 10\nlifecycle { ignore_changes = [delay] }", `{"delay": 10}`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := casefile.NewRepo(t)
			r.Commit("Start", "main.tf", strings.Replace(stack, "delay = 10", queues[0], 1))
			r.Commit("Grow", "main.tf", strings.NewReplacer("delay = 10", queues[1], "= 2", "= 4").Replace(stack))
			want(t, r.Dir, planOf(t, updated(web, server(2, true), server(4, true)), unchanged(jobs, queues[2])), "proven edit main.tf:2 Grow")
		})
	}
}

func TestPlanTextTakesTwoSignsToOutdateARevision(t *testing.T) {
	r := started(t)
	edit(r, "Grow", "= 2", "= 4")
	edit(r, "Adopt", "= 10", "= 30")
	p := func() *plan.Plan { return asText(planOf(t, updated(web, server(2, true), server(4, true)))) }
	want(t, r.Dir, p(), "likely edit main.tf:2 Grow")
	r.Commit("Add", "new.tf", `resource "acme_bucket" "new" {}`)
	want(t, r.Dir, p(), "likely drift main.tf:2")
}

func TestCommitsThatHeadLacks(t *testing.T) {
	r := started(t)
	r.Git("checkout", "-qb", "hotfix")
	edit(r, "Grow", "= 2", "= 8")
	r.Git("checkout", "-q", "main")
	r.Git("update-ref", "refs/remotes/origin/hotfix", "hotfix")
	r.Git("branch", "-qD", "hotfix")
	objects := []object{updated(web, server(8, true), server(2, true)), unchanged(jobs, queue(10))}
	want(t, r.Dir, planOf(t, objects...), "proven missing-commit main.tf:2 Grow origin/hotfix")
	want(t, r.Dir, asText(planOf(t, objects...)), "likely missing-commit main.tf:2 Grow origin/hotfix")

	r.Git("branch", "topic")
	edit(r, "Drop the queue", "resource \"acme_queue\" \"jobs\" {\n  delay = 10\n}\n", "")
	r.Git("checkout", "-q", "topic")
	want(t, r.Dir, planOf(t, unchanged(web, server(2, true)), object{address: jobs, planned: queue(10)}), "proven missing-commit main.tf:6 Drop the queue main")
}

func TestARenameOnMainIsAMissingCommit(t *testing.T) {
	r := started(t)
	r.Git("branch", "topic")
	edit(r, "Rename", `"jobs"`, `"tasks"`)
	r.Git("checkout", "-q", "topic")
	got := run(t, r.Dir, explain.Input{Plan: planOf(t, unchanged(web, server(2, true)), object{address: jobs, planned: queue(10)}, object{address: "acme_queue.tasks", stored: queue(10)})})
	if len(got.Causes) == 0 || slices.ContainsFunc(got.Causes, func(c report.Cause) bool { return c.Kind != "missing-commit" }) {
		t.Errorf("got %+v", got.Causes)
	}
}

func TestAnEditThatAnotherBranchTakesBackIsNotProven(t *testing.T) {
	r := started(t)
	edit(r, "Grow", "= 2", "= 4")
	r.Git("checkout", "-qb", "revert")
	edit(r, "Shrink", "= 4", "= 2")
	r.Git("checkout", "-q", "main")
	says(t, want(t, r.Dir, planOf(t, updated(web, server(2, true), server(4, true)), unchanged(jobs, queue(10))), "likely edit main.tf:2 Grow"), "of revert sets it back")
}

func TestWhereHistoryCannotSpeak(t *testing.T) {
	grown := func(t *testing.T) *plan.Plan {
		return planOf(t, updated(web, server(64, true), server(4, true)), unchanged(jobs, queue(10)))
	}
	t.Run("a shallow clone", func(t *testing.T) {
		r := started(t)
		edit(r, "Grow", "= 2", "= 4")
		clone := t.TempDir()
		r.Git("clone", "-q", "--depth=1", "file://"+filepath.ToSlash(r.Dir), clone)
		says(t, want(t, clone, grown(t), "likely edit main.tf:2"), "shallow")
	})
	t.Run("an edit that is not committed", func(t *testing.T) {
		r := started(t)
		r.Edit("main.tf", "= 2", "= 4")
		want(t, r.Dir, grown(t), "likely edit main.tf:2 uncommitted")
	})
	t.Run("a history that begins after the plan", func(t *testing.T) {
		r := started(t)
		p := planOf(t, updated(web, server(64, true), server(2, true)), unchanged(jobs, queue(10)), object{address: "acme_bucket.old", stored: "{}"})
		p.Timestamp = "2023-01-01T00:00:00Z"
		want(t, r.Dir, p, "likely edit main.tf:2", "proven edit")
	})
	t.Run("a state that no commit made", func(t *testing.T) {
		r := started(t)
		want(t, r.Dir, planOf(t, updated(web, server(64, true), server(2, true)), object{address: "acme_bucket.old", stored: "{}"}, unchanged(jobs, queue(10))),
			"likely edit main.tf:2", "likely unexplained")
	})
	for name, files := range map[string][]string{
		"a value from the command line": nil,
		"an ignored variables file":     {".gitignore", "*.tfvars\n", "terraform.tfvars", "size = 4\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := casefile.NewRepo(t)
			r.Commit("Start", append(files, "main.tf", "variable \"size\" {}\n"+strings.Replace(stack, "= 2", "= var.size", 1))...)
			p := grown(t)
			p.Variables = map[string]cty.Value{"size": cty.NumberIntVal(4)}
			got := run(t, r.Dir, explain.Input{Plan: p})
			if c := got.Causes[0]; c.Kind != "edit" || c.Confidence != "likely" || c.Blame != nil {
				t.Errorf("got %+v", c)
			}
		})
	}
}

func TestDriftAndAnEditOnOneArgument(t *testing.T) {
	r := started(t)
	p := func(planned int) *plan.Plan {
		return planOf(t, object{web, server(2, true), server(9, true), server(planned, true)}, unchanged(jobs, queue(10)))
	}
	want(t, r.Dir, p(2), "proven drift main.tf:2")
	edit(r, "Grow", "= 2", "= 4")
	want(t, r.Dir, p(4), "proven drift main.tf:2", "proven edit main.tf:2 Grow")
}

func TestAnArgumentThatIsNoLongerIgnored(t *testing.T) {
	t.Parallel()
	r := casefile.NewRepo(t)
	r.Commit("Start", "main.tf", strings.Replace(stack, "true\n", "true\n  lifecycle {\n    ignore_changes = [size]\n  }\n", 1))
	r.Commit("Manage the size", "main.tf", stack)
	want(t, r.Dir, planOf(t, updated(web, server(9, true), server(2, true)), unchanged(jobs, queue(10))), "proven edit main.tf:1 Manage the size")
}

func TestAChangeThatComesBackIsNotThereforeARespelling(t *testing.T) {
	r := started(t)
	scaled := func() *plan.Plan { return planOf(t, object{web, server(2, true), server(9, true), server(2, true)}) }
	says(t, wantOf(t, run(t, r.Dir, explain.Input{Plan: scaled(), Earlier: scaled()}), "proven drift main.tf:2"), "something keeps changing it")
	wantOf(t, run(t, r.Dir, explain.Input{Plan: asText(scaled()), Earlier: asText(scaled())}), "likely drift main.tf:2")
}

func TestUpgradesAreFoundBehindLaterCommits(t *testing.T) {
	lock := func(version string) string {
		return "provider \"registry.terraform.io/hashicorp/acme\" {\n  version = \"" + version + "\"\n}\n"
	}
	t.Run("a provider, in the lock file", func(t *testing.T) {
		r := started(t)
		r.Commit("Lock", config.LockFile, lock("1.0.0"))
		r.Commit("Bump", config.LockFile, lock("2.0.0"))
		edit(r, "Comment", "= 2", "= 2 # cores")
		p := func(delay int) *plan.Plan {
			return planOf(t, updated(web, `{"size": 2, "enabled": true, "zone": "a"}`, server(2, true)), unchanged(jobs, queue(delay)))
		}
		want(t, r.Dir, p(10), "likely provider-upgrade .terraform.lock.hcl:2 Bump")
		edit(r, "Applied", "= 10", "= 30")
		want(t, r.Dir, p(30), "likely normalization main.tf:1")
	})
	t.Run("a downloaded module", func(t *testing.T) {
		t.Parallel()
		r := casefile.NewRepo(t)
		r.Commit("Start", ".gitignore", ".terraform\n", "main.tf", "module \"app\" {\n  source  = \"acme/app/acme\"\n  version = \"1.0.0\"\n}\n",
			".terraform/modules/app/main.tf", stack,
			".terraform/modules/modules.json", `{"Modules": [{"Key": "app", "Source": "acme/app/acme", "Version": "2.0.0", "Dir": ".terraform/modules/app"}]}`)
		edit(r, "Bump", "1.0.0", "2.0.0")
		r.Commit("Notes", "notes.tf", "# notes\n")
		p := planOf(t, updated("module.app."+web, server(1, true), server(2, true)), unchanged("module.app."+jobs, queue(10)))
		says(t, want(t, r.Dir, p, "likely module-upgrade main.tf:3 Bump"), "module.app goes from 1.0.0 to 2.0.0")
	})
}

// grow adds commits that each rewrite one file.
func grow(r *casefile.Repo, count int, name string, text func(i int) string) {
	var stream strings.Builder
	for i := range count {
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter Case <case@example.com> %d +0000\ndata 5\nChurn\n", r.Date.Unix()+int64(i))
		if i == 0 {
			stream.WriteString("from refs/heads/main^0\n")
		}
		fmt.Fprintf(&stream, "M 644 inline %s\ndata %d\n%s\n", name, len(text(i)), text(i))
	}
	r.Feed(stream.String(), "fast-import", "--quiet")
	r.Git("reset", "-q", "--hard")
}

func churned(i int) string { return strings.Replace(stack, "= 2", "= 4", 1) + fmt.Sprintf("# %d\n", i) }

func TestALongHistory(t *testing.T) {
	r := started(t)
	edit(r, "Grow", "= 2", "= 4")
	p := func(size int) *plan.Plan {
		return planOf(t, updated(web, server(size, true), server(4, true)), unchanged(jobs, queue(10)))
	}
	grow(r, 600, "other.tf", func(i int) string { return fmt.Sprintf("# %d\n", i) })
	want(t, r.Dir, p(2), "proven edit main.tf:2 Grow")
	want(t, r.Dir, p(64), "likely normalization main.tf:2")

	// Too many commits touch the value's own file to look at each.
	grow(r, 600, "main.tf", churned)
	want(t, r.Dir, p(2), "proven edit main.tf:2 Grow")
	says(t, want(t, r.Dir, p(64), "likely edit main.tf:2 Grow"), "The search of the git history stopped at its limit")
}

// BenchmarkSearch finds an edit that lies behind 20,000 commits.
func BenchmarkSearch(b *testing.B) {
	for _, file := range []string{"other.tf", "main.tf"} {
		b.Run(file, func(b *testing.B) {
			r := casefile.NewRepo(b)
			r.Commit("Start", "main.tf", stack)
			edit(r, "Grow", "= 2", "= 4")
			grow(r, 20_000, file, func(i int) string {
				if file == "main.tf" {
					return churned(i)
				}
				return fmt.Sprintf("# %d\n", i)
			})
			for b.Loop() {
				got := run(b, r.Dir, explain.Input{Plan: planOf(b, updated(web, server(2, true), server(4, true)), unchanged(jobs, queue(10)))})
				if got.Causes[0].Blame.Subject != "Grow" {
					b.Fatalf("got %+v", got.Causes)
				}
			}
		})
	}
}

func TestAnApplyThatStoppedHalfwayLeavesEditsLikely(t *testing.T) {
	r := started(t)
	edit(r, "Grow", "= 2", "= 4")
	r.Commit("Add", "new.tf", `resource "acme_queue" "new" {}`)
	edit(r, "Applied", "= 10", "= 30")
	want(t, r.Dir, planOf(t, updated(web, server(2, true), server(4, true)), unchanged(jobs, queue(30)), object{address: "acme_queue.new", planned: "{}"}),
		"likely edit main.tf:2 Grow", "proven edit new.tf:1 Add")
}

func TestBlocksThatSwapAValueKeepTheirOwnLines(t *testing.T) {
	t.Parallel()
	r := casefile.NewRepo(t)
	two := "resource \"acme_queue\" \"a\" {\n  delay = %d\n}\nresource \"acme_queue\" \"b\" {\n  delay = %d\n}\n"
	r.Commit("Start", "main.tf", fmt.Sprintf(two, 1, 2))
	r.Commit("Swap", "main.tf", fmt.Sprintf(two, 2, 1))
	want(t, r.Dir, planOf(t, updated("acme_queue.a", queue(1), queue(2)), updated("acme_queue.b", queue(2), queue(1))), "proven edit main.tf:2 Swap", "proven edit main.tf:5 Swap")
}

func TestAnInstanceThatNoCommitBrought(t *testing.T) {
	t.Parallel()
	r := casefile.NewRepo(t)
	r.Commit("Start", "main.tf", "resource \"acme_queue\" \"jobs\" {\n  count = 2\n}\n")
	p := func() *plan.Plan {
		return planOf(t, unchanged(jobs+"[0]", "{}"), object{address: jobs + "[1]", planned: "{}"})
	}
	want(t, r.Dir, p(), "likely unexplained main.tf:1")
	text := p()
	text.Form = plan.Text
	want(t, r.Dir, text, "likely drift main.tf:1")
	edit(r, "Shrink", "= 2", "= 1")
	edit(r, "Grow", "= 1", "= 2")
	want(t, r.Dir, p(), "proven edit main.tf:2 Grow")
}
