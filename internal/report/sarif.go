package report

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"path"
	"slices"
	"strconv"
	"strings"
)

const (
	sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
	// maxCodeFlows is how many blocks under one cause get their chain.
	maxCodeFlows = 20
	// sarifItems is the length of a list within a message.
	sarifItems = 8
)

type sarifWriter struct {
	*outline
	opts  Options
	run   sarifRun
	rules map[string]bool
	// hashes counts the results so far that have each line hash.
	hashes map[string]int
}

// writeSARIF gives one result for each hazard, cause and finding. Nothing is merged, so that each
// keeps its fingerprint.
func writeSARIF(out *bufio.Writer, r *Report, opts Options) error {
	w := &sarifWriter{outline: newOutline(r, false), opts: opts, rules: map[string]bool{}, hashes: map[string]int{}}
	w.run = sarifRun{ColumnKind: "unicodeCodePoints", Invocations: w.invocations(), Results: []sarifResult{}}
	w.run.Tool.Driver = sarifDriver{Name: "tfblame", Version: opts.Version, Rules: []sarifRule{}}
	for _, h := range pointers(r.Hazards) {
		e := hazardEntry([]*Hazard{h}, sarifItems)
		if change := w.changes[instance{h.Stack, h.Address}]; e.location == nil && change != nil {
			e.location = change.Location
		}
		w.add(w.result(labelHazard, h.Kind, e, h.Stack), h.Baseline, h.Fingerprint, h.Values)
	}
	for _, group := range w.risks {
		w.addRisk(group)
	}
	for _, s := range w.sections {
		w.addCause(s)
	}
	for _, f := range pointers(r.Findings) {
		w.add(w.result(labelFinding, f.Rule, f.entry(sarifItems), f.Stack), f.Baseline, f.Fingerprint)
	}
	encoder := newJSONEncoder(out)
	encoder.encoder.SetIndent("", "  ")
	encoder.value(sarifLog{sarifSchema, "2.1.0", []sarifRun{w.run}})
	encoder.raw("\n")
	return encoder.err
}

func (w *sarifWriter) invocations() []sarifInvocation {
	invocation := sarifInvocation{ExecutionSuccessful: w.Gap != GapFailed && len(filter(w.Stacks, (*Stack).failed)) == 0}
	notify := func(level, text string) {
		invocation.Notifications = append(invocation.Notifications, sarifNotification{level, sarifMessage(text)})
	}
	for _, stack := range w.stacksWithErrors() {
		notify("error", stack.Name+": "+stack.Error)
	}
	for _, warning := range w.warnings() {
		notify("warning", warning)
	}
	rest := *w.Report
	rest.Stacks, rest.Warnings, rest.Unseen = nil, nil, nil
	for _, a := range (&outline{Report: &rest}).asides() {
		for _, item := range a.items {
			notify("note", a.title+": "+joinFilled(" ", item.name, item.text))
		}
	}
	return []sarifInvocation{invocation}
}

// addRisk counts a risk as accepted where all its causes are.
func (w *sarifWriter) addRisk(group *riskGroup) {
	result := w.result(labelRisk, group.Kind, group.entry(sarifItems), group.changes[0].Stack)
	if group.cause == nil {
		w.add(result, nil, "")
		return
	}
	baseline := group.cause.Baseline
	for _, id := range group.Causes {
		if other := w.causes[id]; other != nil && !other.Baseline.Known() {
			baseline = other.Baseline
		}
	}
	w.add(result, baseline, group.cause.Fingerprint, append([]string{group.Kind, group.Path}, group.cause.Values...)...)
}

func (w *sarifWriter) addCause(s *section) {
	e := s.entry(sarifItems)
	folds := groupBy(s.changes, (*Change).fold)
	slices.SortStableFunc(folds, func(a, b []*Change) int { return falseFirst(!a[0].destroys(), !b[0].destroys()) })
	var names []string
	destroyed := 0
	for _, changes := range folds {
		names = append(names, joinFilled(" ", changes[0].Action, foldedName(changes), foldedNote(changes), objectNames(changes, sarifItems)))
		if changes[0].destroys() {
			destroyed++
		}
		e.location = cmp.Or(e.location, changes[0].Location)
	}
	if len(names) > 0 {
		e.notes = slices.Insert(e.notes, 0, note{label: "Changes", text: some(names, max(destroyed, sarifItems))})
	}
	if values := s.firstValues(sarifItems); values != "" {
		e.notes = append(e.notes, note{label: "Values", text: values})
	}
	result := w.result("cause", cmp.Or(s.Kind, "none"), e, cmp.Or(s.Stacks...))
	if s.tree.destroys && result.Level == "note" {
		result.Level = "warning"
	}
	for _, changes := range folds[:min(len(folds), maxCodeFlows)] {
		result.CodeFlows = append(result.CodeFlows, w.codeFlow(s.Cause, changes[0], e.location))
	}
	w.add(result, s.Baseline, s.Fingerprint, s.Values...)
}

// codeFlow gives a step that has no line that of the step before it, as viewers need one.
func (w *sarifWriter) codeFlow(cause *Cause, change *Change, at *Location) sarifCodeFlow {
	steps := []sarifFlowLocation{{w.location(at, cause.Summary)}}
	for _, step := range change.steps(cause.ID) {
		at = cmp.Or(step.Location, at)
		steps = append(steps, sarifFlowLocation{w.location(at, step.sentence())})
	}
	return sarifCodeFlow{sarifMessage(change.Address + " " + change.fate()), []sarifThreadFlow{{steps}}}
}

func (w *sarifWriter) result(family, kind string, e entry, stack string) sarifResult {
	e.location = cmp.Or(e.location, &Location{File: cmp.Or(stack, ".")})
	levels := map[string]string{labelHazard: "error", labelRisk: "warning", labelFinding: "warning", verdictAvoidable: "warning", verdictReview: "warning"}
	result := sarifResult{
		RuleID: w.rule(family, kind), Level: cmp.Or(levels[e.label], "note"),
		Locations: []sarifLocation{w.location(e.location, "")}, Fixes: w.fixes(e.fix),
	}
	lines := []string{e.summary + " (" + joinFilled(", ", e.label, e.tags) + ")"}
	for _, n := range e.notes {
		if n.location == nil {
			lines = append(lines, joinFilled(": ", n.label, n.text))
			continue
		}
		related := w.location(n.location, joinFilled(": ", n.label, n.location.Source))
		related.ID = len(result.RelatedLocations) + 1
		result.RelatedLocations = append(result.RelatedLocations, related)
	}
	if e.advice != "" {
		lines = append(lines, e.adviceLabel()+": "+e.advice)
	}
	if e.fix != nil {
		lines = append(lines, e.fix.sentences()...)
	}
	result.Message = sarifMessage(lines...)
	return result
}

// add leaves out what the baseline accepts: GitHub ignores suppressions, and closes an alert only
// when its result is gone.
func (w *sarifWriter) add(result sarifResult, baseline *Baseline, fingerprint string, values ...string) {
	if baseline.Known() && !w.opts.Full {
		return
	}
	if fingerprint != "" {
		// GitHub matches alerts by this one key. It holds the values, so that an alert which was
		// dismissed does not cover the next drift of the same argument.
		sum := sha256.Sum256([]byte(fingerprint + strings.Join(slices.Sorted(slices.Values(values)), "")))
		hash := hex.EncodeToString(sum[:8])
		w.hashes[hash]++
		result.PartialFingerprints = map[string]string{"tfblame/v1": fingerprint, "primaryLocationLineHash": hash + ":" + strconv.Itoa(w.hashes[hash])}
	}
	switch {
	case baseline.Known():
		result.BaselineState = "unchanged"
		result.Suppressions = []sarifSuppression{{"external", Visible(baseline.Reason)}}
	case baseline != nil:
		result.BaselineState = "new"
	}
	w.run.Results = append(w.run.Results, result)
}

// rule returns the id of a rule, which it describes on first use.
func (w *sarifWriter) rule(family, kind string) string {
	id := family + "/" + kind
	if !w.rules[id] {
		w.rules[id] = true
		meaning := map[string]string{
			labelHazard:  "A way in which the apply will fail or do harm",
			labelRisk:    "A change that loosens something",
			labelFinding: "A trap in the configuration",
			"cause":      "A cause of planned changes",
		}[family]
		help := "Run `tfblame rules " + kind + "` for a description and an example."
		if family == labelRisk {
			help = "See docs/risks.md in tfblame's documentation."
		}
		w.run.Tool.Driver.Rules = append(w.run.Tool.Driver.Rules, sarifRule{
			ID:               id,
			ShortDescription: sarifMessage("Terraform " + family + ": " + kind),
			FullDescription:  sarifMessage(meaning + ": " + kind + "."),
			Help:             sarifMessage(help),
		})
	}
	return id
}

// location falls back on the root module's directory and on line 1, since GitHub requires a file and a region.
func (w *sarifWriter) location(at *Location, message string) sarifLocation {
	at = cmp.Or(at, &Location{File: "."})
	location := sarifLocation{Physical: sarifPhysical{w.artifact(at.File), sarifRegion{StartLine: max(at.Line, 1)}}}
	if message != "" {
		location.Message = sarifMessage(message)
	}
	return location
}

func (w *sarifWriter) artifact(file string) sarifArtifact {
	file = w.opts.inRepository(Location{File: file}).File
	if path.IsAbs(file) {
		return sarifArtifact{"file://" + escapePath(file)}
	}
	return sarifArtifact{escapePath(file)}
}

func (w *sarifWriter) fixes(f *Fix) []sarifFix {
	if f == nil || len(f.Edits) == 0 {
		return nil
	}
	fix := sarifFix{Description: sarifMessage(f.sentences()...)}
	for _, edits := range groupBy(f.Edits, func(e Edit) string { return e.File }) {
		change := sarifArtifactChange{Artifact: w.artifact(edits[0].File)}
		for _, e := range edits {
			region := sarifRegion{e.Start.Line, e.Start.Column, e.End.Line, e.End.Column}
			change.Replacements = append(change.Replacements, sarifReplacement{region, sarifText{e.NewText}})
		}
		fix.ArtifactChanges = append(fix.ArtifactChanges, change)
	}
	return []sarifFix{fix}
}

func (f *Fix) sentences() []string {
	sentences := []string{f.label() + ": " + f.Title}
	if f.Cost != "" {
		sentences = append(sentences, "Cost: "+f.Cost)
	}
	return sentences
}

// In a SARIF message, {0} is a placeholder and [text](target) a link.
var (
	placeholderEscaper = strings.NewReplacer("{", "{{", "}", "}}")
	linkEscaper        = strings.NewReplacer("[", `\[`, "]", `\]`, `\`, `\\`)
)

func sarifMessage(lines ...string) sarifText {
	visible := make([]string, len(lines))
	for i, line := range lines {
		visible[i] = Visible(line)
	}
	text := placeholderEscaper.Replace(strings.Join(visible, "\n"))
	// The brackets of an address are left alone where no link can form, since some viewers show the backslashes.
	if strings.Contains(text, "](") {
		text = linkEscaper.Replace(text)
	}
	return sarifText{text}
}
