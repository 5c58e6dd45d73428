package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// action is how an action is drawn and spoken of.
type action struct{ name, symbol, noun, done string }

// actions are in the order of the harm that they can do.
var actions = []action{
	{actionDelete, "-", "deletion", "deleted"},
	{actionReplace, "-/+", "replacement", "replaced"},
	{actionForget, ".", "removal from state", "forgotten"},
	{actionUpdate, "~", "update", "updated"},
	{actionCreate, "+", "creation", "created"},
	{actionRead, "<=", "deferred read", "read"},
}

// noun is what a change is counted as.
func (c *Change) noun() string {
	if c.isOutput() {
		return "output"
	}
	return actionNamed(c.Action).noun
}

func (c *Change) isOutput() bool { return strings.HasPrefix(c.Address, OutputPrefix) }

func actionNamed(name string) action {
	if i := slices.IndexFunc(actions, func(a action) bool { return a.name == name }); i >= 0 {
		return actions[i]
	}
	return action{name, "?", "change", "changed"}
}

func actionRank(name string) int { return slices.Index(actions, actionNamed(name)) }

func (c *Change) symbol() string {
	if c.Action == actionReplace && c.CreateFirst {
		return "+/-"
	}
	return actionNamed(c.Action).symbol
}

func (l Location) String() string {
	if l.Line == 0 {
		return l.File
	}
	return l.File + ":" + strconv.Itoa(l.Line)
}

// number groups digits in threes.
func number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", number(n/1000), n%1000)
}

// count gives "1 cause" or "2 causes". In a phrase such as "removal from state" the head takes the s.
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if head, tail, ok := strings.Cut(noun, " from "); ok {
		return number(n) + " " + head + "s from " + tail
	}
	return number(n) + " " + noun + "s"
}

func agree(n int, singular, plural string) string {
	if n == 1 {
		return singular
	}
	return plural
}

// series gives "a, b and c".
func series(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// some names the first few items, and counts the rest.
func some(items []string, limit int) string {
	if len(items)-1 > limit {
		items = append(items[:limit:limit], number(len(items)-limit)+" more")
	}
	return series(items)
}

// tally gives "2 replacements and 1 update".
func tally(changes []*Change) string {
	byAction := groupBy(changes, (*Change).noun)
	slices.SortStableFunc(byAction, func(a, b []*Change) int {
		return cmp.Or(falseFirst(a[0].isOutput(), b[0].isOutput()), cmp.Compare(actionRank(a[0].Action), actionRank(b[0].Action)))
	})
	var parts []string
	for _, same := range byAction {
		parts = append(parts, count(len(same), same[0].noun()))
	}
	return series(parts)
}

// foldedName is the address of a lone instance, or the block of several.
func foldedName(changes []*Change) string {
	if len(changes) == 1 {
		return changes[0].Address
	}
	return changes[0].block()
}

// foldedNote follows a foldedName: "×40 in 2 stacks (new)".
func foldedNote(changes []*Change) string {
	var parts []string
	first := changes[0]
	if len(changes) > 1 {
		parts = append(parts, "×"+number(len(changes)))
	}
	if first.Stack != "" {
		where := first.Stack
		if stacks := groupBy(changes, func(c *Change) string { return c.Stack }); len(stacks) > 1 {
			where = count(len(stacks), "stack")
		}
		parts = append(parts, "in "+where)
	}
	if first.Deposed != "" {
		parts = append(parts, "(deposed)")
	}
	if first.KeepsOld {
		parts = append(parts, "(old object kept)")
	}
	if first.Comparison != "" {
		parts = append(parts, "("+string(first.Comparison)+")")
	}
	return strings.Join(parts, " ")
}

func (b *Blame) String() string {
	const shortHash = 7
	if b.Uncommitted {
		return "uncommitted"
	}
	parts := []string{b.Commit[:min(len(b.Commit), shortHash)], b.Author}
	if !b.Date.IsZero() {
		parts = append(parts, b.Date.Format(time.DateOnly))
	}
	return joinFilled(": ", joinFilled(", ", append(parts, b.Branch)...), b.Subject)
}

// author says whom to ask about a line.
func (b *Blame) author() string {
	switch {
	case b == nil, b.Author == "" && !b.Uncommitted:
		return ""
	case b.Uncommitted:
		return "uncommitted"
	}
	return "by " + b.Author
}

// joinFilled joins the parts that are not empty.
func joinFilled(separator string, parts ...string) string {
	return strings.Join(filter(parts, func(part *string) bool { return *part != "" }), separator)
}

// tags are the short words that qualify an entry: "drift, likely, new".
func tags(kind, confidence string, baseline *Baseline, more ...string) string {
	parts := []string{kind}
	if confidence == confidenceLikely {
		parts = append(parts, confidenceLikely)
	}
	if baseline != nil {
		parts = append(parts, string(baseline.Status))
	}
	return joinFilled(", ", append(parts, more...)...)
}

func (c *Cause) tags() string {
	origin := map[Origin]string{OriginPullRequest: "in this pull request", OriginPending: "pending already"}[c.Origin]
	kind := c.Kind
	if kind == c.label() {
		kind = ""
	}
	return tags(kind, c.Confidence, c.Baseline, origin)
}

func (h *Hazard) tags() string { return tags(h.Kind, h.Confidence, h.Baseline, inStack(h.Stack)) }

func (f *Finding) tags() string { return tags(f.Rule, "", f.Baseline, inStack(f.Stack)) }

func inStack(stack string) string {
	if stack == "" {
		return ""
	}
	return "in " + stack
}

// label is the word that heads a cause. No label approves: the verdict "intended" says only that
// an edit or a request lies behind the change.
func (c *Cause) label() string {
	switch {
	case c.Verdict == verdictIntended && c.Kind == kindEdit:
		return labelEdit
	case c.Verdict == verdictIntended:
		return labelNote
	case slices.Contains(verdicts, c.Verdict):
		return c.Verdict
	}
	return labelOther
}

func (f *Fix) label() string {
	if f.Proven {
		return "Fix (proven)"
	}
	return "Fix (not proven)"
}

// editsWithin returns the first edits whose diffs and headings fit in so many lines.
func (f *Fix) editsWithin(lines int) []Edit {
	for i, edit := range f.Edits {
		if lines -= len(edit.diff()) + 1; lines < 0 {
			return f.Edits[:i]
		}
	}
	return f.Edits
}

// diff gives an edit as lines that begin with - or +.
func (e Edit) diff() []string {
	var lines []string
	for _, side := range [][2]string{{"- ", e.OldText}, {"+ ", e.NewText}} {
		for line := range strings.Lines(strings.Trim(side[1], "\r\n")) {
			lines = append(lines, side[0]+strings.TrimRight(line, "\r\n"))
		}
	}
	if e.OldText == "" && e.Start != e.End {
		lines = slices.Insert(lines, 0, "- …")
	}
	return lines
}

func (e Edit) location() *Location { return &Location{File: e.File, Line: e.Start.Line} }

// arrow gives "before → after", where there is either.
func arrow(before, after string) string {
	if before == "" && after == "" {
		return ""
	}
	return cmp.Or(before, "(none)") + " → " + cmp.Or(after, "(none)")
}

// unlessNamed gives the address, or nothing if the text names it already.
func unlessNamed(address, text string) string {
	if strings.Contains(text, address) {
		return ""
	}
	return address
}
