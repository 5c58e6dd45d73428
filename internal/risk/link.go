package risk

import (
	"path"
	"regexp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// parentKey tells parents apart. A role, a bucket and a queue often share one name.
type parentKey struct{ typePattern, name string }

// maxSiblings bounds the search for an instance that knows the old link, which is made for each new one.
const maxSiblings = 200

func (rule *settingRule) link(object *plan.Object) cty.Value {
	for _, name := range rule.Links {
		if target := value.Attr(object.Value(), name); !target.IsKnown() || !value.Empty(target) {
			return target
		}
	}
	return value.Null
}

// oldest is the object as it was, or else as it will be.
func oldest(change *plan.Change) *plan.Object {
	if change.Before != nil {
		return change.Before
	}
	return change.After
}

// parentKey has the name that the parent had, which is empty for a change that has no known parent.
func (f *Finder) parentKey(change *plan.Change) parentKey {
	about := f.aboutType(change.Addr.TypeName())
	switch {
	case about.setting == nil:
		return parentKey{}
	case len(about.setting.Links) == 0:
		return parentKey{name: change.Addr.Type}
	}
	target := about.setting.link(oldest(change))
	if !target.IsKnown() {
		target = f.formerLink(change, about)
	}
	name, _ := value.Text(target)
	if about.setting.Paths && name != "" {
		name = path.Base(name)
	}
	return parentKey{about.parentType, name}
}

// formerLink finds the parent of a new setting whose link is unknown, if that is so because the
// parent is replaced. Another instance of the block may have the old link. Otherwise the parent is
// the only object of its type that gets a new id, in the setting's module or else in the plan.
func (f *Finder) formerLink(change *plan.Change, about typeRules) cty.Value {
	siblings := f.index.OfBlock(change.Addr.Resource)
	for _, sibling := range siblings[:min(len(siblings), maxSiblings)] {
		if sibling.Before != nil && sibling.Addr.Module == change.Addr.Module && !about.setting.link(sibling.After).IsKnown() {
			return about.setting.link(sibling.Before)
		}
	}
	candidates := f.newcomersOf(about.parentType)
	if len(candidates) > maxSiblings {
		return value.Null
	}
	if near := slices.DeleteFunc(slices.Clone(candidates), func(c *plan.Change) bool { return c.Addr.Module != change.Addr.Module }); len(near) > 0 {
		candidates = near
	}
	if len(candidates) != 1 {
		return value.Null
	}
	return value.Attr(candidates[0].Before.Value(), "id")
}

// newcomersOf lists the changes that create or replace an object of some types.
func (f *Finder) newcomersOf(typePattern string) []*plan.Change {
	found, seen := f.newcomers[typePattern]
	if !seen {
		found = slices.DeleteFunc(f.ofTypes(typePattern), func(c *plan.Change) bool { return !c.Creates() })
		f.newcomers[typePattern] = found
	}
	return found
}

func (f *Finder) ofTypes(pattern string) []*plan.Change {
	types, matches := regexp.MustCompile("^(?:"+pattern+")$"), map[string]bool{}
	return slices.DeleteFunc(slices.Clone(f.index.Managed()), func(c *plan.Change) bool {
		if _, seen := matches[c.Addr.Type]; !seen {
			matches[c.Addr.Type] = types.MatchString(c.Addr.Type) && f.aboutType(c.Addr.Type).setting == nil
		}
		return !matches[c.Addr.Type] || c.Deposed != ""
	})
}

func (f *Finder) parentWith(key parentKey) *parent {
	if key.name == "" {
		return nil
	}
	if f.parents == nil {
		f.gatherParents()
	}
	return f.parents[key]
}

func (f *Finder) gatherParents() {
	f.parents = map[parentKey]*parent{}
	patterns := map[string]bool{}
	for _, change := range f.index.Managed() {
		if key := f.parentKey(change); key.name != "" && change.Deposed == "" {
			if f.parents[key] == nil {
				f.parents[key], patterns[key.typePattern] = newParent(), true
			}
			f.parents[key].add(change)
		}
	}
	for pattern := range patterns {
		for _, owner := range f.ofTypes(pattern) {
			var names []string
			for _, attribute := range rules().LinkTargets {
				for _, name := range value.Texts(value.Attr(oldest(owner).Value(), attribute)) {
					names = append(names, name, path.Base(name))
				}
			}
			slices.Sort(names)
			for _, name := range slices.Compact(names) {
				if p := f.parents[parentKey{pattern, name}]; p != nil {
					p.owners = append(p.owners, owner)
				}
			}
		}
	}
}
