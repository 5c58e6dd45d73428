package read

import (
	"regexp"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/plan"
)

// This file reads the output of Terraform before 0.12.

const mismatch = "diffs didn't match during apply"

var (
	legacyHeader    = regexp.MustCompile(`^(-/\+|<=|[-+~]) ` + addressPattern + `((?: \([a-z ]+\))*)$`)
	legacyAttribute = regexp.MustCompile(`^([^\s"]+) ?:\s+((?:"|<computed>|<sensitive>).*)$`)
	legacyCount     = regexp.MustCompile(`\d+ error(?:\(s\)|s)? occurred:$`)
	legacyField     = regexp.MustCompile(`^(Terraform Version|Resource ID|Mismatch reason): (.*)$`)
)

func (r *textReader) legacyChange() bool {
	match := legacyHeader.FindStringSubmatch(r.peek())
	if match == nil {
		return false
	}
	// On its own, such a line could as well be an item of a list.
	hasBody := len(r.lines) > 1 && legacyAttribute.MatchString(strings.TrimSpace(r.lines[1]))
	address := shownAddress(match[2])
	if address == nil || !hasBody && !r.run.listing() && match[1] != "-/+" && (match[1] != "-" || !r.legacy) {
		return false
	}
	r.next()
	r.legacy = true
	change := &plan.Change{Addr: *address, Action: symbols[match[1]].Action, Elided: []plan.Path{{}}}
	if strings.Contains(match[3], "tainted") {
		change.Reason = plan.Tainted
	}
	r.legacyBody(change)
	r.addChange(change)
	return true
}

// legacyBody keeps what lies below a top-level attribute flat, under keys such as "0.size".
func (r *textReader) legacyBody(change *plan.Change) {
	top := newMembers()
	for ; r.more(); r.next() {
		match := legacyAttribute.FindStringSubmatch(r.peek())
		if match == nil {
			break
		}
		name, key, nested := strings.Cut(match[1], ".")
		value, rest := cutLegacyValue(match[2])
		pair := both(value)
		if text, changes := strings.CutPrefix(rest, " => "); changes {
			pair.after, rest = cutLegacyValue(text)
		}
		if strings.Contains(rest, "forces new resource") && name != "id" {
			change.ReplacePaths = append(change.ReplacePaths, plan.Attr(name))
		}
		if !nested {
			top.set(name, pair, false)
			continue
		}
		if top.blocks[name] == nil {
			top.blocks[name] = &blockSet{labelled: newMembers()}
			change.Elided = append(change.Elided, plan.Attr(name))
		}
		if key == "#" || key == "%" {
			top.blocks[name].unknown = !pair.after.IsKnown()
		} else {
			top.blocks[name].labelled.set(key, pair, false)
		}
	}
	value := top.sides()
	change.ReplacePaths = tidyPaths(change.ReplacePaths)
	setObjects(change, plan.NewObject(value.before), plan.NewObject(value.after))
}

func cutLegacyValue(text string) (value cty.Value, rest string) {
	shown, rest, _ := strings.Cut(text, ">")
	if shown += ">"; strings.HasPrefix(text, `"`) {
		shown, rest = cutQuoted(text)
	}
	switch {
	case shown == "<computed>", strings.HasPrefix(shown, "${"):
		return cty.DynamicVal, rest
	case shown == "":
		return null, rest
	case shown == "<sensitive>" && strings.Contains(rest, "attribute changed") && !strings.Contains(rest, "=>"):
		return cty.StringVal(plan.MaskedChanged), rest
	case shown == "<sensitive>":
		return cty.StringVal(plan.Masked), rest
	}
	return cty.StringVal(shown), rest
}

// legacyErrors reads one item of the list below "N error(s) occurred:", or a mismatch in a debug log.
func (r *textReader) legacyErrors() bool {
	line := r.peek()
	if strings.Contains(line, "Error refreshing state: ") || strings.Contains(line, "Error running plan: ") {
		r.run.Errored = true
	}
	if strings.HasSuffix(line, " occurred:") && legacyCount.MatchString(line) {
		r.legacy = true
		return false
	}
	if before, _, found := strings.Cut(line, ": "+mismatch); found {
		r.next()
		r.legacy = true
		address := shownAddress(before[strings.LastIndexByte(before, ' ')+1:])
		r.addFailure(plan.Failure{Summary: mismatch, Detail: r.mismatchReport(), Addr: address})
		return true
	}
	item, isItem := strings.CutPrefix(line, "* ")
	hasStatus := isItem && len(r.lines) > 1 && strings.HasPrefix(strings.TrimSpace(r.lines[1]), "status code: ")
	if !isItem || !r.legacy && !hasStatus {
		return false
	}
	r.next()
	failure := plan.Failure{Summary: item}
	if subject, message, ok := strings.Cut(item, ": "); ok {
		if failure.Addr = shownAddress(strings.TrimSuffix(subject, " (destroy)")); failure.Addr != nil {
			failure.Summary = message
		}
	}
	if hasStatus {
		failure.Detail = r.next()
	}
	r.addFailure(failure)
	return true
}

// mismatchReport keeps the fields that say what differed, and leaves out the two dumps of values.
func (r *textReader) mismatchReport() string {
	var fields []string
	for ; r.more(); r.next() {
		line := r.peek()
		if match := legacyField.FindStringSubmatch(line); match != nil {
			if fields = append(fields, line); match[1] == "Terraform Version" {
				r.run.Version = match[2]
			}
		} else if line != "" && !strings.HasPrefix(line, "Please include") {
			break
		}
	}
	return strings.Join(fields, "; ")
}
