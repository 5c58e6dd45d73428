package explain

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/report"
	"github.com/tfblame/tfblame/internal/secret"
	"github.com/tfblame/tfblame/internal/value"
)

// DigestValues gives each cause and hazard of the Analysis's own report a digest of the values that
// it changes, by which a baseline tells one drift of an argument from the next. Baselines store the
// digest, so what goes into it must not change.
//
// A secret is left out, and not hashed: whoever has the digest could try guesses against it.
func (a *Analysis) DigestValues(r *report.Report) {
	byCause, byAddress := map[string][]string{}, map[string][]string{}
	for _, h := range r.Hazards {
		byAddress[h.Address] = slices.Clone(h.Related)
	}
	for i, explained := range a.Changes {
		a.noteValues(explained, &r.Changes[i], byCause, byAddress)
	}
	// Outputs follow from resources, so they count only for a cause that changes nothing else.
	ofOutputs := map[string][]string{}
	for i, explained := range a.Outputs {
		a.noteValues(explained, &r.Outputs[i], ofOutputs, nil)
	}
	for i := range r.Changes {
		for _, id := range r.Changes[i].Causes {
			delete(ofOutputs, id)
		}
	}
	maps.Copy(byCause, ofOutputs)
	for i := range r.Causes {
		r.Causes[i].Values = []string{digest(byCause[r.Causes[i].ID])}
	}
	for i := range r.Hazards {
		r.Hazards[i].Values = digest(byAddress[r.Hazards[i].Address])
	}
}

// DigestChange gives a digest of the values of one change of the Analysis's own report, by its index.
func (a *Analysis) DigestChange(r *report.Report, i int) string {
	byCause := map[string][]string{}
	a.noteValues(a.Changes[i], &r.Changes[i], byCause, nil)
	lines := slices.Concat(slices.Collect(maps.Values(byCause))...)
	slices.Sort(lines)
	return digest(slices.Compact(lines))
}

// noteValues adds what the change does to the lines of its causes, and of its address if that has any.
func (a *Analysis) noteValues(explained *cause.Explained, shown *report.Change, byCause, byAddress map[string][]string) {
	change := explained.Change
	ids, first := map[*cause.Cause]string{}, map[*cause.Cause]bool{}
	for i, reason := range explained.Reasons {
		ids[reason.Cause], first[reason.Cause] = shown.Causes[i], startsChain(reason)
	}
	_, hasHazard := byAddress[shown.Address]
	if change.Action == plan.Create || change.Action == plan.Delete || change.Action == plan.Forget {
		line := shown.Action + " " + shown.Address
		if len(shown.Risks) > 0 {
			line += " " + canonical(a.withoutSecrets(change, nil, change.After.Value()))
		}
		for _, id := range ids {
			byCause[id] = append(byCause[id], line)
		}
	}
	for _, d := range explained.Differences {
		before, after := value.At(change.Before.Value(), d.Path...), value.At(change.After.Value(), d.Path...)
		line := shown.Address + " " + a.Secrets.Redact(a.Secrets.ShownPath(change, d.Path).String()) + " " +
			delta(a.withoutSecrets(change, d.Path, before), a.withoutSecrets(change, d.Path, after))
		for _, c := range d.Causes {
			// What is computed anew has another old value after every apply.
			if !recurs(c.Kind) && (after.IsKnown() || c.Kind == cause.Drift && first[c]) {
				byCause[ids[c]] = append(byCause[ids[c]], line)
			}
		}
		steady := !slices.ContainsFunc(d.Causes, func(c *cause.Cause) bool { return recurs(c.Kind) })
		if hasHazard && after.IsKnown() && steady && (d.Forces || change.Action == plan.Update) {
			byAddress[shown.Address] = append(byAddress[shown.Address], line)
		}
	}
	if hasHazard {
		byAddress[shown.Address] = append(byAddress[shown.Address], shown.Action)
	}
}

// recurs reports whether a cause of the kind gives other values from run to run, by its nature.
func recurs(kind cause.Kind) bool { return kind == cause.Unstable || kind == cause.DeferredRead }

// startsChain reports whether no other change lies between the cause and this one.
func startsChain(reason cause.Reason) bool {
	changes := 0
	for at := reason.Last; at != nil && changes < 2; at = at.Previous {
		if at.Change != nil {
			changes++
		}
	}
	return changes < 2
}

// withoutSecrets keeps of a value what a report may show.
func (a *Analysis) withoutSecrets(change *plan.Change, path plan.Path, v cty.Value) cty.Value {
	return a.strip(change, path, v, true)
}

func (a *Analysis) strip(change *plan.Change, path plan.Path, v cty.Value, mayHide bool) cty.Value {
	if !v.IsKnown() || v.IsNull() {
		return v
	}
	hides := mayHide && a.Secrets.Show(change, path, v) == secret.Mask
	if text, isText := value.Text(v); isText {
		if hides {
			return value.Null
		}
		return cty.StringVal(a.Secrets.Redact(text))
	}
	members, elements := map[string]cty.Value{}, []cty.Value{}
	for key, member := range value.Members(v) {
		member = a.strip(change, path.With(key), member, hides)
		// The keys of a secret map, and the length of a secret list, are secret too.
		if member.IsNull() || hides && !member.IsKnown() {
			continue
		}
		if name, named := key.Name(); named && value.IsMapping(v) {
			members[a.Secrets.Redact(name)] = member
		} else {
			elements = append(elements, member)
		}
	}
	switch {
	case len(members) > 0:
		return cty.ObjectVal(members)
	case len(elements) > 0:
		return cty.TupleVal(elements)
	}
	return value.Null
}

// delta spells out what goes and what comes. What stays is left out, since plan text hides it, and
// since an edit elsewhere in the argument does not make an accepted change another.
func delta(before, after cty.Value) string {
	old, now := canonical(before), canonical(after)
	if old == now {
		return ""
	}
	var lines []string
	switch {
	case value.IsMapping(before) && value.IsMapping(after):
		for _, side := range []cty.Value{before, after} {
			for key := range value.Members(side) {
				if inner := delta(value.At(before, key), value.At(after, key)); inner != "" {
					name, _ := key.Name()
					lines = append(lines, strconv.Quote(name)+"("+inner+")")
				}
			}
		}
	case value.IsSequence(before) && value.IsSequence(after):
		// An element counts whole, so that a rule's address is never parted from its port.
		gained := map[string]int{}
		for _, element := range value.Elements(before) {
			gained[canonical(element)]--
		}
		for _, element := range value.Elements(after) {
			gained[canonical(element)]++
		}
		for element, count := range gained {
			if count != 0 {
				lines = append(lines, strconv.Itoa(count)+element)
			}
		}
	}
	if len(lines) == 0 {
		return old + ">" + now
	}
	slices.Sort(lines)
	return strings.Join(slices.Compact(lines), ",")
}

// canonical writes a value that strip has made, the same whichever form of plan it is from.
func canonical(v cty.Value) string {
	if text, isText := value.Text(v); isText {
		if document, isJSON := value.Document(v); isJSON {
			return canonical(document)
		}
		return strconv.Quote(text)
	}
	if !v.IsKnown() {
		return "?"
	}
	var parts []string
	for key, member := range value.Members(v) {
		if name, _ := key.Name(); !value.IsMapping(v) {
			parts = append(parts, canonical(member))
		} else if text := canonical(member); text != `""` {
			parts = append(parts, strconv.Quote(name)+"="+text)
		}
	}
	if len(parts) == 0 {
		return `""`
	}
	return "[" + strings.Join(parts, ",") + "]"
}

func digest(lines []string) string {
	slices.Sort(lines)
	sum := sha256.Sum256([]byte(strings.Join(lines, "\x00")))
	return hex.EncodeToString(sum[:8])
}
