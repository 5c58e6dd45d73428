package index

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// CanonicalID is the form in which ids are compared. APIs hand path-like ids back in varying case.
func CanonicalID(id string) string {
	if strings.HasPrefix(id, "/") {
		return strings.ToLower(id)
	}
	return id
}

// Owner gives the managed object that had the id before the plan, or nil. Where several share an
// id, as a bucket and its policy do, it is the parent: the one with the shortest type name.
func (x *Index) Owner(id string) *plan.Change { return x.owners()[CanonicalID(id)] }

// Named lists the instances, data sources included, whose id or name was the text before the plan.
// Those that change come first.
func (x *Index) Named(text string) []addr.Instance { return x.names()[CanonicalID(text)] }

func (x *Index) byID() map[string]*plan.Change {
	owners := map[string]*plan.Change{}
	for _, change := range x.Managed() {
		for _, id := range texts(change.Before, x.facts.IDs(change.Addr.Type)) {
			if other := owners[id]; other == nil || len(change.Addr.Type) < len(other.Addr.Type) {
				owners[id] = change
			}
		}
	}
	return owners
}

func (x *Index) byIdentifier() map[string][]addr.Instance {
	type entry struct {
		text     string
		instance addr.Instance
	}
	named, seen := map[string][]addr.Instance{}, map[entry]bool{}
	add := func(instance addr.Instance, object *plan.Object) {
		for _, text := range texts(object, x.facts.Identifiers(instance.Type)) {
			if e := (entry{text, instance}); !seen[e] {
				seen[e], named[text] = true, append(named[text], instance)
			}
		}
	}
	for _, change := range x.plan.Changes {
		if change.Action != plan.NoOp {
			add(change.Addr, change.Before)
		}
	}
	for _, instance := range slices.SortedFunc(maps.Keys(x.plan.Prior), addr.Instance.Compare) {
		add(instance, x.plan.Prior[instance])
	}
	return named
}

func texts(object *plan.Object, attributes []string) []string {
	var found []string
	for _, attribute := range attributes {
		if text, _ := value.Text(value.Attr(object.Value(), attribute)); text != "" {
			found = append(found, CanonicalID(text))
		}
	}
	return found
}
