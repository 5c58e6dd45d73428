package history

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/live"
)

type checkout struct {
	*testing.T
	dir string
}

func newCheckout(t *testing.T) checkout {
	t.Helper()
	live.Need(t, "git")
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	c := checkout{t, t.TempDir()}
	c.git("init", "-q", "-b", "main")
	return c
}

func (c checkout) git(args ...string) string {
	c.Helper()
	settings := []string{"-C", c.dir, "-c", "user.name=committer", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always"}
	output, err := exec.CommandContext(c.Context(), "git", append(settings, args...)...).CombinedOutput()
	if err != nil {
		c.Fatalf("git %v: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

func (c checkout) write(namesAndTexts ...string) {
	c.Helper()
	for file := range slices.Chunk(namesAndTexts, 2) {
		name := filepath.Join(c.dir, file[0])
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o750), os.WriteFile(name, []byte(file[1]), 0o600)); err != nil {
			c.Fatal(err)
		}
	}
}

// commit uses the subject as the author's name too.
func (c checkout) commit(subject string, namesAndTexts ...string) string {
	c.Helper()
	c.write(namesAndTexts...)
	c.git("add", "-A")
	c.git("commit", "-q", "-m", subject, "--author", subject+" <test@example.com>", "--date", "2024-03-01T23:30:00-05:00")
	return c.git("rev-parse", "HEAD")
}

func (c checkout) open(dir string) *Repo {
	c.Helper()
	repo, err := Open(filepath.Join(c.dir, dir))
	if err != nil || repo == nil {
		c.Fatalf("Open = %v, %v", repo, err)
	}
	c.Cleanup(repo.Close)
	return repo
}

func (c checkout) clone(options ...string) checkout {
	c.Helper()
	clone := checkout{c.T, c.TempDir()}
	clone.git(slices.Concat([]string{"clone", "-q"}, options, []string{"file://" + filepath.ToSlash(c.dir), "."})...)
	return clone
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func load(at *Revision, present *config.Config, opts config.Options) (*config.Config, error) {
	return config.Load(present.Dir, at.Options(present, opts))
}

// wantBlame checks each line of a file against an author or a status.
func wantBlame(t *testing.T, repo *Repo, file string, sources map[string][]byte, want ...string) {
	t.Helper()
	var places []Place
	for i := range want {
		places = append(places, Place{file, i + 1})
	}
	blames, err := repo.Blame(places, sources)
	var got []string
	for _, place := range places {
		got = append(got, [...]string{"unknown", "", "uncommitted", "truncated"}[blames[place].Status]+blames[place].Commit.Author)
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("blame of %q = %v, %v; want %v", file, got, err, want)
	}
}

func TestHistoryIsOptional(t *testing.T) {
	c := newCheckout(t)
	if repo, err := Open(t.TempDir()); repo != nil || err != nil {
		t.Errorf("outside a repository, Open = %v, %v", repo, err)
	}
	t.Setenv("PATH", t.TempDir())
	repo, err := Open(c.dir)
	if repo != nil || err != nil {
		t.Errorf("with no git, Open = %v, %v", repo, err)
	}
	wantBlame(t, repo, "main.tf", nil, "unknown")
}

func TestBlame(t *testing.T) {
	c := newCheckout(t)
	c.write("envs/prod/main.tf", "a = 1\n")
	repo := c.open("envs/prod")
	if repo.Prefix != "envs/prod" {
		t.Errorf("Prefix = %q", repo.Prefix)
	}
	wantBlame(t, repo, "main.tf", nil, "uncommitted")
	c.commit("first", "envs/prod/main.tf", "a = 1\nb = 2\nc = 3\n", "modules/m.tf", "m = 1\n", ".gitignore", "secret.tfvars\n")
	hash := c.commit("second", "envs/prod/main.tf", "a = 1\nb = 20\nc = 3\n")
	c.write("envs/prod/main.tf", "\ufefflong = 0\r\na    = 1\r\nb    = 20\r\nc    = 30\r\n", "envs/prod/new.tf", "x\n",
		"envs/prod/secret.tfvars", "x\n", "envs/prod/.terraform/modules/m/main.tf", "x\n")

	wantBlame(t, repo, "main.tf", nil, "uncommitted", "first", "second", "uncommitted", "unknown")
	wantBlame(t, repo, "main.tf", map[string][]byte{"main.tf": []byte("b = 20\nc = 3\nplanned = 1")}, "second", "first", "unknown")
	wantBlame(t, repo, "../../modules/m.tf", nil, "first")
	wantBlame(t, repo, "new.tf", nil, "uncommitted")
	for _, file := range []string{"secret.tfvars", ".terraform/modules/m/main.tf", "../../../outside.tf", "gone.tf"} {
		wantBlame(t, repo, file, nil, "unknown")
	}
	place := Place{"main.tf", 3}
	got := must(repo.Blame([]Place{place}, nil))[place].Commit
	if got.Hash != hash || got.Subject != "second" || got.Date.Format("2006-01-02 15:04") != "2024-03-01 23:30" {
		t.Errorf("commit = %+v", got)
	}
}

func TestShallowClone(t *testing.T) {
	c := newCheckout(t)
	first := c.commit("first", "main.tf", "a\nb\nc\n")
	c.commit("second", "main.tf", "a\nB\nc\n")
	c.commit("third", "main.tf", "a\nB\nC\n")
	wantBlame(t, c.clone("--depth=1").open("."), "main.tf", nil, "truncated", "truncated", "truncated")
	wantBlame(t, c.clone("--depth=3").open("."), "main.tf", nil, "first", "second", "third")

	clone := c.clone("--depth=2")
	clone.git("config", "blame.showRoot", "true")
	repo := clone.open(".")
	wantBlame(t, repo, "main.tf", nil, "truncated", "truncated", "third")
	if _, err := repo.Base(first); err == nil || !strings.Contains(err.Error(), "shallow") {
		t.Errorf("Base of a commit that the clone lacks: %v", err)
	}
}

func TestBase(t *testing.T) {
	c := newCheckout(t)
	fork := c.commit("fork", "main.tf", "a\n")
	tip := c.commit("later", "other.tf", "b\n")
	c.git("checkout", "-q", "-b", "topic", fork)
	c.commit("topic", "main.tf", "A\n")
	repo := c.open(".")
	if base, at := must(repo.Base("main")), must(repo.At("main")); base.Hash != fork || at.Hash != tip {
		t.Errorf("Base = %s, At = %s", base.Hash, at.Hash)
	}
	for _, ref := range []string{"", "--all", "^main", "nowhere", "main..topic", "HEAD:main.tf", "a\x00b"} {
		if _, err := repo.Base(ref); err == nil {
			t.Errorf("Base(%q) gives no error", ref)
		}
	}
	c.git("merge", "-q", "-m", "merge", "main")
	if base := must(c.clone("--depth=1", "--no-single-branch").open(".").Base("origin/main")); base.Hash != tip {
		t.Errorf("Base of a shallow merge = %s, want %s", base.Hash, tip)
	}
}

func TestOddFileNames(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows refuses these names")
	}
	c := newCheckout(t)
	names := []string{"--help.tf", "*.tf", ":(top)x.tf", "a b\t\"c\".tf", "new\nline.tf", "ü.tf", "HEAD"}
	for i, name := range names {
		c.commit(fmt.Sprint("author", i), name, fmt.Sprintf("line %d\n", i))
	}
	repo := c.open(".")
	for i, name := range names {
		wantBlame(t, repo, name, nil, fmt.Sprint("author", i))
	}
}

func TestRepositoryConfigurationRunsNothing(t *testing.T) {
	c := newCheckout(t)
	c.commit("first", "main.tf", "locals {\n  a = 1\n}\n", ".gitattributes", "* filter=own diff=own\n")
	marker := filepath.ToSlash(filepath.Join(t.TempDir(), "ran"))
	for _, key := range []string{"core.fsmonitor", "core.pager", "diff.external", "diff.own.textconv", "filter.own.clean", "filter.own.smudge"} {
		c.git("config", key, "touch '"+marker+"'; cat")
	}
	c.git("config", "blame.ignoreRevsFile", "missing")
	c.write("main.tf", "locals {\n  a = 2\n}\n", "new.tf", "\n")
	t.Setenv("GIT_DIR", t.TempDir())
	repo := c.open(".")
	wantBlame(t, repo, "main.tf", nil, "first", "uncommitted")
	head := must(repo.Base("HEAD"))
	must(head.Diff("new.tf", nil))
	must(load(head, must(config.Load(c.dir, config.Options{})), config.Options{}))
	for entry, err := range head.Log(Scope{Paths: []string{"main.tf"}}) {
		repo.Branch(must(entry, err).Hash)
	}
	repo.Added(filepath.Join(c.dir, "main.tf"))
	if _, err := os.Stat(marker); err == nil {
		t.Error("a command from the repository's configuration ran")
	}
}

func TestLinksAndSubmodules(t *testing.T) {
	library, c := newCheckout(t), newCheckout(t)
	library.commit("library", "main.tf", "locals { v = 1 }\n")
	c.git("submodule", "add", "-q", "file://"+filepath.ToSlash(library.dir), "lib")
	c.write("common.tf", "locals { shared = 1 }\n", "root/main.tf", `module "m" { source = "../lib" }`)
	if err := os.Symlink("../common.tf", filepath.Join(c.dir, "root/link.tf")); err != nil {
		t.Skip(err)
	}
	c.commit("first")
	repo := c.open("root")
	wantBlame(t, repo, "link.tf", nil, "first")
	wantBlame(t, repo, "../lib/main.tf", nil, "library")

	c.write("common.tf", "locals { shared = 2 }\n", "lib/main.tf", "locals { v = 2 }\n")
	old := must(load(must(repo.At("HEAD")), must(config.Load(filepath.Join(c.dir, "root"), config.Options{})), config.Options{}))
	if got := old.Line("link.tf", 1) + old.Line("../lib/main.tf", 1); got != "locals { shared = 1 }locals { v = 1 }" {
		t.Errorf("old lines = %q", got)
	}
}

func TestLoadAtRevision(t *testing.T) {
	const calls = "variable \"v\" {}\nmodule \"same\" {\n source = \"x/y/z\"\n}\nmodule \"bumped\" {\n source = \"x/y/z\"\n version = %q\n}\n"
	c := newCheckout(t)
	c.commit("empty", ".gitignore", "secret.auto.tfvars\n")
	c.commit("first", "root/main.tf", fmt.Sprintf(calls, "1.0.0"), "root/gone.tf", `resource "a_b" "gone" {}`, "root/t.tpl", "old", "root/terraform.tfvars", "v = 1")
	c.git("rm", "-q", "root/gone.tf")
	c.write("root/main.tf", fmt.Sprintf(calls, "2.0.0"), "root/new.tf", `resource "a_b" "new" {}`, "root/t.tpl", "new",
		"root/secret.auto.tfvars", "v = 2", "root/new.tfvars", "v = 3", "root/.terraform/m/main.tf", `resource "a_b" "inner" {}`,
		"root/.terraform/modules/modules.json", `{"Modules":[{"Key":"same","Dir":".terraform/m"},{"Key":"bumped","Dir":".terraform/m"}]}`)
	opts := config.Options{VarFiles: []string{"new.tfvars"}}
	repo, present := c.open("root"), must(config.Load(filepath.Join(c.dir, "root"), opts))

	old := must(load(must(repo.At("HEAD")), present, opts))
	var got []string
	for _, resource := range old.Resources() {
		got = append(got, resource.Addr.String())
	}
	for _, file := range old.VarFiles {
		got = append(got, file.Name)
	}
	got = append(got, string(must(old.ReadFile("t.tpl"))))
	if want := []string{"a_b.gone", "module.same.a_b.inner", "terraform.tfvars", "secret.auto.tfvars", "old"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if len(old.Warnings) != 1 || !strings.Contains(old.Warnings[0], "module.bumped") {
		t.Errorf("Warnings = %v", old.Warnings)
	}
	if _, err := load(must(repo.At("HEAD~")), present, opts); !errors.Is(err, config.ErrNoConfiguration) {
		t.Errorf("before the root module: %v", err)
	}
}

func TestDiff(t *testing.T) {
	const old = "block \"a\" {\n  size = 1\n  zone = 2\n}\nblock \"b\" {\n  size = 1\n}\n"
	c := newCheckout(t)
	c.commit("first", "old.tf", old, ".gitignore", "secret.tfvars\n")
	c.git("mv", "old.tf", "main.tf")
	c.commit("rename")
	base := must(c.open(".").At("HEAD~"))

	diff := must(base.Diff("main.tf", []byte("# new\nblock \"a\" {\n  size = 1\n}\nblock \"b\" {\n  size   = 1\n  longer = 3\n}\n")))
	for line := range 10 {
		if diff.Changed(line) != (line == 1 || line == 7) {
			t.Errorf("Changed(%d) = %v", line, diff.Changed(line))
		}
	}
	if !slices.Equal(diff.Removed, []RemovedLine{{Line: 3, After: 3, Text: "  zone = 2"}}) || !diff.Touches(2, 4) || diff.Touches(2, 3) || diff.Touches(4, 6) {
		t.Errorf("Removed = %v", diff.Removed)
	}
	if fresh := must(base.Diff("new.tf", []byte("x\n"))); !fresh.Tracked || !fresh.Changed(1) {
		t.Errorf("a new file: %+v", fresh)
	}
	if secret := must(base.Diff("secret.tfvars", []byte("x\n"))); secret.Tracked || secret.Changed(1) {
		t.Errorf("an ignored file: %+v", secret)
	}
}

func TestMatchPairsEqualLinesInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(kinds int) (lines []string) {
		for range random.IntN(400) {
			lines = append(lines, fmt.Sprint(random.IntN(kinds)))
		}
		return lines
	}
	for kinds := 1; kinds < 600; kinds += 3 {
		old, present, last := text(kinds), text(kinds), -1
		for i, origin := range match(old, present) {
			if origin >= 0 && (origin <= last || old[origin] != present[i]) {
				t.Fatalf("with %d kinds, line %d is paired with %d", kinds, i, origin)
			}
			last = max(last, origin)
		}
	}
}

func TestManyEditsLeaveOtherLinesUnchanged(t *testing.T) {
	var old, present strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&old, "block b%d {\n  size = 1\n  zone = 1\n}\n", i)
		fmt.Fprintf(&present, "block b%d {\n  size = 2\n  zone = 1\n}\n", i)
	}
	if diff := Compare([]byte(old.String()), []byte(present.String())); len(diff.Removed) != 1000 {
		t.Errorf("%d lines are removed", len(diff.Removed))
	}
}

func TestALogCanBeReadAgainFromItsStart(t *testing.T) {
	c := newCheckout(t)
	c.commit("first", "prod/main.tf", "a\n")
	c.commit("elsewhere", "dev/main.tf", "a\n")
	c.commit("second", "prod/main.tf", "b\n")
	c.commit("notes", "prod/notes.md", "c\n")
	head, scope := must(c.open("prod").At("HEAD")), Scope{Paths: []string{"main.tf"}}
	log, selects := head.Log(scope), head.Selects(scope)
	for range log {
		break
	}
	for range 2 {
		var got []string
		for entry, err := range log {
			got = append(got, fmt.Sprint(must(entry, err).Subject, " ", selects(entry)))
		}
		if want := []string{"notes false", "second true", "first true"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAMovedRootModuleIsReadByAbsoluteNames(t *testing.T) {
	c := newCheckout(t)
	c.commit("Start", "old/unit.hcl", "inputs = {}\n")
	c.git("mv", "old", "new")
	c.commit("Move")
	repo := c.open("new")
	before, err := repo.At("HEAD^")
	if err != nil {
		t.Fatal(err)
	}
	if text, err := config.Read(before.Moved("HEAD"), filepath.Join(repo.Top, "new", "unit.hcl")); string(text) != "inputs = {}\n" {
		t.Errorf("got %q, %v", text, err)
	}
}
