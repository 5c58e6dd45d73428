package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/report"
)

// grade is how well a change is explained. A plan gets the worst grade of its changes.
type grade int

const (
	exact grade = iota
	incomplete
	wrong
	wrongAndProven
)

func (g grade) String() string {
	return [...]string{"exact", "incomplete", "wrong", "WRONG AND PROVEN"}[g]
}

type judgement struct {
	address string
	grade   grade
	why     string
	// of are the mutations that bring the change about.
	of []int
}

// recorded is a case, with all that is known of it.
type recorded struct {
	truth
	dir     string
	root    *root
	changes []resourceChange
	also    readings
	// commits holds the commit of each mutation, or "". It is nil where tfblame is given no history.
	commits []string
}

// judge grades each change that Terraform planned. One that the report omits is incomplete.
func (c recorded) judge(got report.Report) (all []judgement) {
	causes := map[string]report.Cause{}
	for _, cause := range got.Causes {
		causes[cause.ID] = cause
	}
	planned := effectsOf(c.changes)
	for _, address := range slices.Sorted(maps.Keys(planned)) {
		var given []report.Cause
		if i := slices.IndexFunc(got.Changes, func(change report.Change) bool { return change.Address == address }); i >= 0 {
			for _, id := range got.Changes[i].Causes {
				given = append(given, causes[id])
			}
		}
		all = append(all, c.judgeChange(address, planned[address], given))
	}
	return all
}

func (c recorded) judgeChange(address string, joint effect, given []report.Cause) judgement {
	may, must := c.behindChange(address, joint)
	j := judgement{address: address, of: must}
	if len(must) == 0 {
		j.of = may
	}
	miss := func(g grade, why string) {
		j.grade = max(j.grade, g)
		j.why += "; " + why
	}
	if len(given) == 0 {
		miss(incomplete, "no cause")
	}
	named := map[int]bool{}
	for _, cause := range given {
		fitting := slices.DeleteFunc(slices.Clone(may), func(i int) bool { return !c.fits(c.Mutations[i], address, cause) })
		for _, i := range fitting {
			// An instance that slid has a new address. The edit alone does not say so.
			slid := c.Mutations[i].Kind == kindInsertion && strings.HasSuffix(address, "]") && !joint.whole()
			named[i] = named[i] || !slid || cause.Kind == "address"
		}
		switch {
		case cause.Kind == "unexplained":
			miss(incomplete, describe(cause))
		case len(fitting) == 0:
			miss(wrongly(cause), describe(cause))
		case c.commits == nil || slices.ContainsFunc(fitting, func(i int) bool { return c.commits[i] == commitOf(cause) }):
		case !slices.ContainsFunc(fitting, func(i int) bool { return c.isOwn(c.Mutations[i], address, cause) }):
		case commitOf(cause) == "":
			miss(incomplete, describe(cause)+" has no commit")
		default:
			miss(wrongly(cause), describe(cause)+" has another commit: "+cause.Blame.Subject)
		}
	}
	for _, i := range must {
		if !named[i] {
			miss(incomplete, "omits "+c.Mutations[i].String())
		}
	}
	j.why = joint.Action + " " + address + j.why
	return j
}

// behindChange returns the mutations that may be named for a change, since each changes the object
// when planned alone, and those that must be, since that still shows.
func (c recorded) behindChange(address string, joint effect) (may, must []int) {
	old := address
	for _, m := range c.Mutations {
		if m.Kind == kindRename {
			if rest, ok := strings.CutPrefix(address, m.Renamed[1]); ok {
				old = m.Renamed[0] + rest
			}
		}
	}
	for i, m := range c.Mutations {
		alone, ok := m.Effects[address]
		if !ok {
			alone, ok = m.Effects[old]
		}
		if ok && alone.showsIn(joint) {
			must = append(must, i)
		}
		if ok || m.Kind == kindRename && old != address && strings.HasPrefix(address, m.Renamed[1]) {
			may = append(may, i)
		}
	}
	// Two mutations may together make an instance that neither makes alone.
	if block, _, indexed := strings.Cut(old, "["); indexed && joint.Action == "create" {
		for i, m := range c.Mutations {
			for other, alone := range m.Effects {
				if strings.HasPrefix(other, block+"[") && share(alone.known(), joint.Comes) && !slices.Contains(may, i) {
					may = append(may, i)
				}
			}
		}
	}
	return may, must
}

// fits reports whether a cause is a right answer for what a mutation does to an object.
func (c recorded) fits(m mutation, address string, cause report.Cause) bool {
	if c.isOwn(m, address, cause) {
		return true
	}
	// A lookup that waits for a replaced object is a cause of its own, on a line that no commit changed.
	return m.Answers[0].Kind == "edit" && cause.Kind == "deferred-read" && c.also.deferred[address]
}

// isOwn reports whether a cause is the mutation itself.
func (c recorded) isOwn(m mutation, address string, cause report.Cause) bool {
	answers, at := m.Answers, cause.Location
	if m.Kind == kindDependsOn {
		if answers = m.Answers[:1]; strings.HasPrefix(address, m.Target) {
			answers = m.Answers[1:]
		}
	}
	return at != nil && slices.ContainsFunc(answers, func(a answer) bool {
		if a.Starts != nil {
			return cause.Kind == a.Kind && slices.ContainsFunc(a.Starts, func(start string) bool { return strings.HasPrefix(at.Source, start) })
		}
		rightKind := cause.Kind == a.Kind || a.Kind == "edit" && cause.Kind == "address" && c.also.sameObject
		return rightKind && at.File == a.At.File && at.Line == c.root.line(a.At, c.edits())
	})
}

func commitOf(cause report.Cause) string {
	if cause.Blame == nil {
		return ""
	}
	return cause.Blame.Commit[:min(len(cause.Blame.Commit), shortCommit)]
}

func wrongly(cause report.Cause) grade {
	if cause.Confidence == "proven" {
		return wrongAndProven
	}
	return wrong
}

func describe(cause report.Cause) string {
	text := cause.Confidence + " " + cause.Kind
	if at := cause.Location; at != nil {
		text += fmt.Sprintf(" at %s:%d", at.File, at.Line)
	}
	return text
}

// falseHazards lists those that cannot be real: a collision with no object of that name, or any other
// hazard that the root does not list for the type, or that is on an object which is not destroyed.
func (c recorded) falseHazards(got report.Report) (found []string) {
	for _, h := range got.Hazards {
		real := slices.ContainsFunc(c.changes, func(change resourceChange) bool {
			if change.Address != h.Address {
				return false
			}
			if h.Kind == "name-collision" {
				return slices.ContainsFunc(c.changes, func(other resourceChange) bool {
					name := nameOf(other.Change.Before)
					return other.Type == change.Type && name != nil && name == nameOf(change.Change.After)
				})
			}
			return slices.Contains(change.Change.Actions, "delete") && slices.Contains(c.root.Hazards, h.Kind+" "+change.Type)
		})
		if !real && c.root.madeUp {
			found = append(found, fmt.Sprintf("%s %s on %s: %s", h.Confidence, h.Kind, h.Address, h.Summary))
		}
	}
	return found
}

func nameOf(object map[string]any) any {
	if metadata := objects(object["metadata"]); len(metadata) > 0 {
		object = metadata[0]
	}
	for _, argument := range []string{"name", "alarm_name", "account_id"} {
		if name, ok := object[argument].(string); ok {
			return name
		}
	}
	return nil
}
