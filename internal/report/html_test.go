package report

import (
	"context"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// twoStacks has one address in two stacks, with a cause in each, and a third stack that does nothing.
func twoStacks(dev string) *Report {
	replace := func(stack, cause string) Change {
		return Change{Address: "a_port.web", Action: "replace", Causes: []string{cause}, Stack: stack}
	}
	return &Report{
		Stacks: []Stack{{Name: dev}, {Name: "prod"}, {Name: "quiet"}},
		Causes: []Cause{
			{ID: "c1", Kind: "normalization", Verdict: "avoidable", Summary: "The API respells it", Advice: "Write it as stored"},
			{ID: "c2", Kind: "edit", Verdict: "review", Summary: "The port has changed"},
		},
		Changes: []Change{replace(dev, "c1"), replace("prod", "c2")},
	}
}

// fanOut has one cause that deletes so many blocks.
func fanOut(blocks int) *Report {
	r := largePlan(blocks, blocks, 1)
	r.Hazards = nil
	for i := range r.Changes {
		r.Changes[i].Action = "delete"
	}
	return r
}

func TestStacksShareANodeOnlyUnderTheSameCauses(t *testing.T) {
	nodes := func(r *Report) int {
		return len(filter(newPage(newOutline(r, true), Options{}).Nodes, func(n **pageNode) bool { return (*n).Kind == "change" }))
	}
	r := twoStacks("dev")
	if got := nodes(r); got != 2 {
		t.Errorf("two causes lead to %d nodes", got)
	}
	r.Changes[1].Causes = r.Changes[0].Causes
	if got := nodes(r); got != 1 {
		t.Errorf("one cause leads to %d nodes", got)
	}
}

func TestHTMLInBrowser(t *testing.T) {
	ctx := startBrowser(t)
	for _, group := range []func(context.Context, *testing.T){testContent, testSearch, testKeyboard, testLayout, testSafety} {
		group(ctx, t)
	}
}

func testContent(ctx context.Context, t *testing.T) {
	t.Helper()
	t.Run("causes flow to changes from left to right", func(t *testing.T) {
		b := open(ctx, t, deferredLookup())
		b.wantCount(".node", 8)
		b.wantCount("#graph path", 6)
		b.holds(`drawn.lines.every(({edge: [from, to]}) =>
			drawn.nodes.get(from).getBoundingClientRect().right < drawn.nodes.get(to).getBoundingClientRect().left)`)
		b.wantText(".node.stacked", "×3")
	})

	t.Run("a click shows source, values and fix", func(t *testing.T) {
		b := open(ctx, t, everyField())
		b.wantText("#panel", "DependencyViolation")
		b.click(".node.replace:has(.hazard)")
		b.wantText("#panel", "vpc_id = local.vpc_id", `- "vpc-0a1b"`, "forces replacement", "Drop the depends_on")
		b.want(`document.querySelector("#panel a").href`, "https://example.com/r/modules/service/main.tf#L13")
	})

	t.Run("the first screen is enough to decide", func(t *testing.T) {
		b := open(ctx, t, pullRequest())
		b.wantText("h1", `destroys a_table.orders ("orders")`)
		b.wantText("#alerts .risk", `policy now allows "s3:*"`, "policy.tf:4")
		b.wantText("#causes .row", `"orders" → "orders-v2"`, "by data", "destroys a_table.orders")
		b.holds(box("#destroys") + ".bottom < innerHeight")
		b.click("#causes .edit")
		b.wantText("#panel", `+ "s3:*"`, "- two")
	})

	t.Run("stacks are kept apart, and all are named", func(t *testing.T) {
		b := open(ctx, t, twoStacks("dev"))
		b.click(`.node[data-key="a_port.web in prod"]`)
		b.wantText("#panel", "The port has changed")
		b.wantNoText("#panel", "Write it as stored")
		b.wantText("#asides", "Stacks with no changes", "quiet")
	})

	t.Run("an instance shows only its own hazard", func(t *testing.T) {
		r := &Report{}
		for address, action := range map[string]string{"a.b[0]": "replace", "a.b[1]": "delete"} {
			r.Changes = append(r.Changes, Change{Address: address, Block: "a.b", Action: action})
			r.Hazards = append(r.Hazards, Hazard{Kind: "data-loss", Address: address, Summary: address + " loses its data"})
		}
		b := open(ctx, t, r)
		for selector, other := range map[string]string{".node.delete": "a.b[0]", ".node.replace": "a.b[1]"} {
			b.click(selector)
			b.wantText("#panel", "loses its data")
			b.wantNoText("#panel", other)
		}
	})

	t.Run("no changes is one line, in a theme that lasts", func(t *testing.T) {
		const background = "getComputedStyle(document.body).backgroundColor"
		b := open(ctx, t, &Report{})
		b.wantText("h1", "No changes.")
		b.holds(`["search", "frame", "panel"].every((id) => !byId(id).checkVisibility())`)
		before := b.eval(background)
		b.click("#theme")
		b.reopen()
		if b.eval(background) == before {
			t.Errorf("the background stays %s", before)
		}
	})
}

func testSearch(ctx context.Context, t *testing.T) {
	t.Helper()
	t.Run("search and filters narrow the picture, but not the destroys", func(t *testing.T) {
		b := open(ctx, t, deferredLookup())
		b.press("/")
		b.want("document.activeElement.id", "search")
		b.press(kb.Escape, "Payments")
		b.wantCount(".node", 2)
		b.wantText("#panel h2", "tags.Team is new")
		b.press("?")
		b.wantText("#status", "Nothing matches")
		b.wantNoText("#panel", "tags.Team")
		b.press(kb.Escape)
		b.click(".filter.avoidable")
		b.wantCount(".node", 2)
		b.wantCount("#destroys .chip", 2)
		b.click("#destroys .chip")
		b.wantText(`.node[aria-current="true"]`, "aws_security_group.this")

		for text, want := range map[string]string{"deferred-read": "A lookup", "avoidable": "A lookup", "remove depends_on": "A lookup", "intended": "tags.Team"} {
			b.search(text)
			b.wantCount("#causes .row", 1)
			b.wantText("#panel h2", want)
		}
	})

	t.Run("the URL keeps the selection, the search and the filters", func(t *testing.T) {
		b := open(ctx, t, deferredLookup())
		b.search("vpc")
		b.click(".filter.edit")
		b.click(".node.stacked")
		link := b.eval("location.hash")
		b.reopen()
		b.want("searchBox.value", "vpc")
		b.wantCount(`.filter.edit[aria-pressed="false"]`, 1)
		b.wantText("#panel h2", "ingress_rule.http")
		b.search("payments")
		b.eval("location.hash = '" + link + "'")
		b.do(chromedp.WaitReady(chromedp.CSS(`.node.stacked[aria-current="true"]`)))
	})

	t.Run("a huge plan folds", func(t *testing.T) {
		b := open(ctx, t, largePlan(4000, 500, 300))
		b.holds("drawn.nodes.size < 200")
		b.wantCount("#destroys .chip", 50)
		b.click("#more")
		b.holds("drawn.nodes.size > 200")
		b.wantCount(".node:focus", 1)
		b.search(`"k7"].terraform_data.b498`)
		b.wantText("#panel", "1 of 8 instances", `module.app["k7"].terraform_data.b498`)
	})
}

func testKeyboard(ctx context.Context, t *testing.T) {
	t.Helper()
	t.Run("the keyboard reaches every node, and keeps its place", func(t *testing.T) {
		b := open(ctx, t, deferredLookup())
		b.do(chromedp.Focus(chromedp.CSS("#zoom-in")))
		b.press(kb.Tab, kb.ArrowRight, kb.ArrowRight)
		b.wantText("#panel h2", "data.aws_subnet.first")
		b.press(kb.ArrowLeft, kb.ArrowLeft, kb.ArrowDown, kb.ArrowRight)
		b.wantText(".node:focus", "aws_sqs_queue.jobs")
		b.search("jobs")
		b.press(kb.Escape)
		b.wantText(".node:focus", "aws_sqs_queue.jobs")
		b.press(kb.Tab)
		b.want("document.activeElement.id", "panel")
	})

	t.Run("the cause of 400 deletions is near, by eye and by key", func(t *testing.T) {
		b := open(ctx, t, fanOut(400))
		b.holds(box(`.node.cause[aria-current="true"]`) + ".top < innerHeight")
		b.holds(`[...main.querySelectorAll("button")].filter((button) => button.tabIndex === 0).length < 12`)
		b.do(chromedp.Focus(chromedp.CSS("#destroys .chip")))
		b.press(kb.ArrowRight, kb.Enter)
		b.wantText("#panel h2", "terraform_data.b1")

		b.emulateMedia("print")
		defer b.emulateMedia("")
		b.holds(`byId("plain").checkVisibility() && !byId("app").checkVisibility() && document.body.offsetHeight > 4 * innerHeight`)
		b.wantText("#plain", "terraform_data.b399")
	})
}

func testLayout(ctx context.Context, t *testing.T) {
	t.Helper()
	t.Run("Fit shows the last node", func(t *testing.T) {
		b := open(ctx, t, deferredLookup())
		b.click("#zoom-in")
		b.click("#zoom-fit")
		b.holds(`[...drawn.nodes.values()].every((node) => node.getBoundingClientRect().right < ` + box("#frame") + ".right)")
		b.holds(box("#frame") + ".right <= " + box("#panel") + ".left")
	})

	t.Run("a phone scrolls as one page, with the causes first", func(t *testing.T) {
		b := openSized(ctx, t, pullRequest(), 360, 640)
		b.holds(box("#causes .row") + ".bottom < innerHeight && " + box("#causes") + ".top < " + box("#alerts") + ".top")
		b.holds("document.documentElement.scrollWidth <= innerWidth && document.documentElement.scrollHeight > innerHeight")
		b.click("#causes .edit")
		b.holds("panel.scrollHeight <= panel.clientHeight && panel.clientHeight > 300 && " + box("#panel") + ".top < innerHeight / 2")
		b.holds(`panel.previousElementSibling.matches('[aria-current="true"]')`)
		b.click(".node.replace")
		b.holds(box("#panel") + ".top < innerHeight / 2")
	})

	t.Run("a long name stays in its node", func(t *testing.T) {
		b := openSized(ctx, t, twoStacks(strings.Repeat("environment_", 8)), 360, 640)
		b.holds(`[...document.querySelectorAll(".node, .row, .chip, html")].every((element) => element.scrollWidth <= element.clientWidth)`)
	})
}

func testSafety(ctx context.Context, t *testing.T) {
	t.Helper()
	t.Run("users' text stays text", func(t *testing.T) {
		b := open(ctx, t, withUserText(awkwardText))
		b.holds(`[...main.querySelectorAll("[data-key]")].every((item) => (item.click(), !document.querySelector("img, #app script")))`)
		b.wantText(".node.cause", "<script>document.title='ran'</script>", `\x1b[2J`)
		b.holds(`document.title.startsWith("tfblame")`)
		b.want(`document.head.appendChild(document.createElement("style")).sheet`, "null")
		b.want(`(() => { try { document.body.innerHTML = "<b>" } catch (error) { return error.name } })()`, "TypeError")
	})
}
