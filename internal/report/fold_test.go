package report

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

var shapes = [][3]int{{10000, 2, 1}, {10000, 500, 1}, {10000, 500, 300}, {3000, 3000, 3000}}

func checkDestroysShown(t *testing.T, r *Report, out string) {
	t.Helper()
	// Both a block and a lone instance end in the block's name.
	shown := map[string]bool{}
	for _, match := range regexp.MustCompile("(?:-/\\+|-|\\*\\*delete\\*\\*|\\*\\*replace\\*\\*|delete|replace)\\s+`?module\\S*\\.(b\\d+)").FindAllStringSubmatch(out, -1) {
		shown["module.app.terraform_data."+match[1]] = true
	}
	for _, change := range r.Changes {
		if change.destroys() && !shown[change.Block] {
			t.Fatalf("%s is destroyed, and not shown", change.Block)
		}
	}
}

func TestLargePlansFoldButShowEveryDestroy(t *testing.T) {
	for _, shape := range shapes {
		t.Run(fmt.Sprint(shape), func(t *testing.T) {
			r := largePlan(shape[0], shape[1], shape[2])
			text := render(t, r, Options{})
			if lines := strings.Count(text, "\n"); lines >= 100 {
				t.Errorf("the text has %d lines", lines)
			}
			checkDestroysShown(t, r, text)

			markdown := render(t, r, Options{Format: FormatMarkdown, LinkBase: "https://example.com/r"})
			if len(markdown) > maxCommentSize {
				t.Errorf("the comment has %d bytes", len(markdown))
			}
			checkDestroysShown(t, r, strings.Split(markdown, "<summary>Chains")[0])
		})
	}
}

func TestSARIFNamesEveryDestroy(t *testing.T) {
	r := largePlan(1000, 500, 1)
	r.Hazards = nil
	checkDestroysShown(t, r, render(t, r, Options{Format: FormatSARIF}))
}

func TestFullTextFoldsOnlyInstances(t *testing.T) {
	text := render(t, largePlan(600, 300, 300), Options{Full: true})
	if _, body, _ := strings.Cut(text, "\n"); strings.Contains(text, "…") || strings.Count(body, " ×2 ") != 300 {
		t.Errorf("something is left out:\n%.2000s", text)
	}
}

func TestCommentFitsWhateverItHolds(t *testing.T) {
	destroyAll := largePlan(10000, 10000, 1)
	for i := range destroyAll.Changes {
		destroyAll.Changes[i].Action = "delete"
	}
	comment := render(t, destroyAll, Options{Format: FormatMarkdown})
	rest := regexp.MustCompile(`\*\*… and (\d),(\d+) deletions in [\d,]+ blocks\*\*`).FindStringSubmatch(comment)
	if named := strings.Count(strings.Split(comment, "<summary>Chains")[0], "**delete**"); rest == nil || rest[1]+rest[2] != fmt.Sprint(10000-named) || named < 1000 {
		t.Errorf("%d deletions are named, and the rest counted as %v", named, rest)
	}
	long := render(t, withUserText(strings.Repeat("é` \x1b", 20000)), Options{Format: FormatMarkdown, LinkBase: "https://example.com/r"})
	for _, out := range []string{comment, long} {
		if len(out) > maxCommentSize || !strings.HasPrefix(out, Marker("")+"\n") {
			t.Errorf("the comment has %d bytes and begins %.20q", len(out), out)
		}
	}
}

func TestTheOpenPartOfACommentFitsOneScreen(t *testing.T) {
	const width, height = 130, 40
	for _, shape := range [][3]int{{100, 100, 100}, {100, 100, 1}, {100, 20, 5}} {
		r := largePlan(shape[0], shape[1], shape[2])
		for i := 0; i < len(r.Changes); i += 10 {
			r.Changes[i].Risks = []Risk{{Kind: "retention", Summary: fmt.Sprint("days falls to ", i), Causes: r.Changes[i].Causes}}
		}
		open, _, _ := strings.Cut(render(t, r, Options{Format: FormatMarkdown}), "<details>")
		lines := 0
		for line := range strings.Lines(strings.NewReplacer("`", "", "**", "").Replace(open)) {
			lines += 1 + len([]rune(line))/width
		}
		if lines > height {
			t.Errorf("%v takes %d lines:\n%s", shape, lines, open)
		}
		checkDestroysShown(t, r, open)
		for _, change := range r.Changes {
			if name := strings.TrimPrefix(change.Block, "module.app"); len(change.Risks) > 0 && !strings.Contains(open, name+"`") {
				t.Errorf("%v hides the risk of %s", shape, change.Address)
			}
		}
	}
}

func TestAHundredDestroyedBlocksFitOneScreen(t *testing.T) {
	r := largePlan(100, 100, 100)
	for i := range r.Changes {
		c := &r.Changes[i]
		c.Action, c.Identity = "replace", &Identity{Before: fmt.Sprintf(`name = "a-rather-long-name-%d"`, i), After: `name = "another"`}
		c.ForcedBy = c.Causes
		c.Risks = []Risk{{Kind: riskPhrases[i%len(riskPhrases)].kind, Summary: fmt.Sprintf("risk %d.", i), Causes: c.Causes}}
	}
	comment := render(t, r, Options{Format: FormatMarkdown})
	open, _, _ := strings.Cut(comment, "<details>")
	if lines := screenLines(open); lines > screenHeight || !regexp.MustCompile(`\d+ blocks:\*\* \d+ .terraform_data`).MatchString(open) {
		t.Errorf("the open part takes %d lines, or does not count the rest:\n%s", lines, open)
	}
	for _, kind := range riskPhrases {
		if !strings.Contains(open, " more "+kind.kind+" risks, in ") {
			t.Errorf("the %s risks are not in the open:\n%s", kind.kind, open)
		}
	}
	lists, _, _ := strings.Cut(comment, "<summary>Chains")
	checkDestroysShown(t, r, lists)
	for _, c := range r.Changes {
		if !strings.Contains(lists, c.Risks[0].Summary) {
			t.Errorf("%q is nowhere in the comment", c.Risks[0].Summary)
		}
	}
}

func TestCausesOnOneLineFold(t *testing.T) {
	r := largePlan(9, 9, 9)
	for i := range r.Causes {
		r.Causes[i].Verdict, r.Causes[i].Location = "review", r.Causes[0].Location
	}
	if text := render(t, r, Options{}); strings.Count(text, "REVIEW") != 1 || !strings.Contains(text, "Likewise: local.size_1 changed") {
		t.Errorf("got:\n%s", text)
	}
}

func TestColorAddsOnlyColor(t *testing.T) {
	colored := render(t, everyField(), Options{Color: true, Width: 80})
	stripped := regexp.MustCompile("\x1b\\[[0-9;]+m").ReplaceAllString(colored, "")
	if stripped == colored || stripped != render(t, everyField(), Options{Width: 80}) {
		t.Errorf("got:\n%s", colored)
	}
}

func TestLinks(t *testing.T) {
	opts := Options{Root: "envs/prod", LinkBase: "https://example.com/r/"}
	for file, want := range map[string]string{
		"main.tf":                        "https://example.com/r/envs/prod/main.tf#L3",
		"../../modules/a (b)/x#.tf":      "https://example.com/r/modules/a%20%28b%29/x%23.tf#L3",
		"../../../outside.tf":            "",
		"/etc/shared.tfvars":             "",
		".terraform/modules/vpc/main.tf": "",
	} {
		if got := opts.link(Location{File: file, Line: 3}); got != want {
			t.Errorf("link(%q) = %q, want %q", file, got, want)
		}
	}
}
