package fix

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/report"
)

// maxChangesListed keeps the account of a large plan short. Destroys are always listed.
const maxChangesListed = 20

var standingText = map[Standing]string{
	Proven: "proven", Validated: "validated, not planned", Unproven: "unproven", Upstream: "unproven, for the module's maintainers",
}

// A printer writes an account as text.
type printer struct {
	*Account
	out strings.Builder
}

// WriteText tells what was fixed and what was not, and ends with the diff. git apply skips the prose.
func (a *Account) WriteText(w io.Writer) error {
	t := &printer{Account: a}
	t.line("%s", t.headline())
	for _, warning := range a.Analysis.Warnings {
		t.line("Warning: %s", warning)
	}
	t.leftAlone()
	t.problems()
	t.changes()
	for _, part := range a.parts() {
		if err := t.patch(part); err != nil {
			return err
		}
	}
	_, err := io.WriteString(w, t.out.String())
	return err
}

// prose makes text safe to show. No name in it can start a line of its own and pass for part of the diff.
func (a *Account) prose(text string) string { return report.Visible(a.Analysis.Secrets.Redact(text)) }

func (t *printer) line(format string, args ...any) {
	t.out.WriteString(t.prose(fmt.Sprintf(format, args...)) + "\n")
}

func (t *printer) headline() string {
	fixed := 0
	for _, p := range t.Problems {
		if p.Chosen != nil {
			fixed++
		}
	}
	switch {
	case len(t.Problems) > 0:
		return fmt.Sprintf("%s, %d with a fix. %s.", count(len(t.Problems), "problem", "problems"), fixed, count(t.Trials, "trial", "trials"))
	case t.Analysis.Plan == nil:
		return "Nothing to fix."
	case t.Analysis.Plan.Errored:
		return "The plan failed, and fix has no edit for that: tfblame explain tells why it did."
	case t.Analysis.Plan.Incomplete:
		return "No fix: the plan is cut short, so it may have changes that are not seen."
	case len(listChanges(t.Analysis.Plan)) == 0:
		return "Nothing to fix: the plan changes no resource."
	}
	return "Nothing to fix: no change is avoidable, so the plan is left alone."
}

// leftAlone says which causes are neither intended nor offered a fix, and why.
func (t *printer) leftAlone() {
	final := cmp.Or(t.After, t.Analysis)
	changes := func(kind cause.Kind) (addresses []addr.Instance) {
		for _, c := range final.Causes {
			if c.Kind == kind && !slices.ContainsFunc(t.Problems, func(p *Problem) bool { return p.Kind() == string(kind) }) {
				for _, change := range c.Changes {
					addresses = append(addresses, change.Addr)
				}
			}
		}
		return addresses
	}
	if drifted := changes(cause.Drift); len(drifted) > 0 && t.Drift == Revert {
		t.line("The apply reverts an outside change to %s. To stop that, pass --drift=keep or --drift=adopt.", list(drifted))
	} else if len(drifted) > 0 {
		t.line("The apply still reverts an outside change to %s.", list(drifted))
	}
	if imported := changes(cause.Import); len(imported) > 0 && t.Drift != Adopt {
		t.line("The apply changes %s as it imports it. To write the live values into its block, pass --drift=adopt.", list(imported))
	}
	if unexplained := changes(cause.Unexplained); len(unexplained) > 0 {
		t.line("The cause of the change to %s is not known, so there is nothing to try.", list(unexplained))
	}
}

func (t *printer) problems() {
	told := map[string]bool{}
	for _, p := range t.Problems {
		// One fix often serves a hazard of each instance.
		if p.Chosen != nil {
			edits := fmt.Sprintf("%#v", p.Chosen.Ops)
			if told[edits] {
				continue
			}
			told[edits] = true
		}
		summary, at := p.Describe()
		t.line("")
		t.line("%s: %s", p.Kind(), summary)
		if at.Filename != "" && !p.Uncovered {
			t.line("  %s:%d", at.Filename, at.Start.Line)
		}
		for _, rejected := range p.Rejected {
			t.line("  Rejected: %s, because %s", rejected.Title, rejected.Reason)
		}
		if p.Chosen == nil {
			t.line("  No fix. %s", sentence(p.Advice))
			continue
		}
		t.line("  Fix (%s): %s", standingText[p.Standing], p.Chosen.Title)
		t.line("  Cost: %s", cmp.Or(p.Chosen.Cost, "None."))
		if len(p.Chosen.Callers) > 0 {
			t.line("  Shared with: %s", strings.Join(p.Chosen.Callers, "; "))
		}
	}
}

func sentence(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

func (t *printer) changes() {
	if t.After == nil {
		return
	}
	for i, p := range []*plan.Plan{t.Analysis.Plan, t.After.Plan} {
		changes := listChanges(p)
		t.line("")
		t.line("%s: %s", []string{"Before", "After"}[i], count(len(changes), "change", "changes"))
		folded := 0
		for n, change := range changes {
			if n < maxChangesListed || change.Destroys() {
				t.line("  %-7s %s", change.Action, change.Addr)
			} else {
				folded++
			}
		}
		if folded > 0 {
			t.line("  and %d more that destroy nothing", folded)
		}
	}
}

func listChanges(p *plan.Plan) []*plan.Change {
	return slices.DeleteFunc(slices.Clone(p.Changes), func(change *plan.Change) bool { return !acts(change) })
}

func (t *printer) patch(part part) error {
	patch, err := t.diff(part.files)
	if err != nil {
		return err
	}
	margin := ""
	t.line("")
	switch part.status {
	case offered:
		t.line("Nothing is written yet: pass --write, or give this output to git apply.")
	case saved:
		t.line("Written. Plan again: the old plan does not have these edits.")
	case savedBefore:
		t.line("The files have these edits already. Plan again: the old plan does not.")
	case blocked:
		t.line("Not written: %s.", part.reason)
	case unproven:
		t.line("Unproven, and so never written: %s.", part.reason)
	case upstream:
		t.line("A downloaded module is never edited. This patch is for its maintainers:")
		margin = "  | " // so that git apply does not take it
	}
	if replace := t.replacements(); len(replace) > 0 && part.status != upstream {
		t.line("The next plan needs %s, this once.", shellFlags("-replace", replace))
	}
	if len(patch.Withheld) > 0 {
		t.line("The diff leaves out %s, where a changed line holds a secret or a control character. Only --write makes the whole fix.", list(patch.Withheld))
	}
	if patch.Base != "." {
		t.line("Its paths start from %s.", patch.Base)
	}
	if patch.Bare && part.status != saved {
		t.line("Lines with secrets are cut from its context, so git apply needs --unidiff-zero.")
	}
	t.line("")
	for line := range strings.Lines(patch.Text) {
		t.out.WriteString(margin + line)
	}
	return nil
}

func (t *printer) replacements() []addr.Instance {
	var all []addr.Instance
	for _, p := range t.Problems {
		if p.Chosen != nil && p.Standing != Upstream {
			all = append(all, p.Chosen.Replace...)
		}
	}
	return all
}
