package main

import (
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// readings are the right answers to a changed literal, other than an edit, that only the plan's values show.
type readings struct {
	// sameObject is set where an object is deleted and created again under its unique name. One
	// for_each key for another is otherwise an edit.
	sameObject bool
	// deferred holds the changes that lose a value only because a lookup waits for an object that keeps it.
	deferred map[string]bool
}

func readingsOf(p *plan.Plan) readings {
	found := readings{deferred: map[string]bool{}}
	deleted, created := map[[2]string]bool{}, map[[2]string]bool{}
	for _, change := range p.Changes {
		switch change.Action {
		case plan.Delete:
			deleted[uniqueName(change.Addr.Type, change.Before)] = true
		case plan.Create:
			created[uniqueName(change.Addr.Type, change.After)] = true
		}
	}
	for name := range deleted {
		found.sameObject = found.sameObject || name[1] != "" && created[name]
	}
	kept := keptAnswers(p)
	for _, change := range p.Changes {
		for key, after := range value.Members(change.After.Value()) {
			if text, _ := value.Text(value.At(change.Before.Value(), key)); !after.IsKnown() && kept[text] {
				found.deferred[change.Addr.String()] = true
			}
		}
	}
	return found
}

// uniqueName gives an object's type and name. The name is "" where there is none.
func uniqueName(typeName string, object *plan.Object) [2]string {
	var name string
	if fact := facts.Builtin().UniqueName(typeName); fact != nil {
		name, _ = value.Text(value.At(object.Value(), addr.Attr(strings.Split(fact.Argument, ".")...)...))
	}
	return [2]string{typeName, name}
}

// keptAnswers lists the strings that a deferred lookup answered of an object in the plan, and that the object keeps.
func keptAnswers(p *plan.Plan) map[string]bool {
	kept := map[string]bool{}
	for _, lookup := range p.Changes {
		answer := p.Previous[lookup.Addr].Value()
		at := slices.IndexFunc(p.Changes, func(c *plan.Change) bool {
			return lookup.Action == plan.Read && c.Addr.Mode == addr.Managed && c.Addr.Type == facts.Builtin().Reads(lookup.Addr.Type) &&
				!answer.IsNull() && value.Same(value.Attr(c.Before.Value(), "id"), value.Attr(answer, "id"))
		})
		if at < 0 {
			continue
		}
		for key, old := range value.Members(answer) {
			if text, _ := value.Text(old); !value.Empty(old) && text != "" && value.Same(old, value.At(p.Changes[at].After.Value(), key)) {
				kept[text] = true
			}
		}
	}
	return kept
}
