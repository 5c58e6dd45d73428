package risk

import (
	"slices"

	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// parent is an object together with the resources that are its settings, such as a security group
// and its rules. What moves from one of them to another loosens nothing.
type parent struct {
	settings []*plan.Change
	// owners are the objects that have the name or id by which the settings point at their parent.
	owners []*plan.Change

	// What the members allow before and after the plan is worked out once.
	flows      *[2]flows
	statements *[2]statements
}

func (p *parent) members() []*plan.Change { return slices.Concat(p.owners, p.settings) }

// stays reports whether the parent exists both before and after the plan. One that is managed
// elsewhere is taken to.
func (p *parent) stays() bool {
	return len(p.owners) == 0 ||
		slices.ContainsFunc(p.owners, func(c *plan.Change) bool { return c.Before != nil }) &&
			slices.ContainsFunc(p.owners, func(c *plan.Change) bool { return c.After != nil })
}

// parentOf returns nil for an object that comes or goes alone, or along with its parent.
func (f *Finder) parentOf(change *plan.Change) *parent {
	kept := change.Before != nil && change.After != nil
	if p := f.parentNamed(f.parentName(change)); p != nil && (kept || p.stays()) {
		if slices.ContainsFunc(p.settings, func(c *plan.Change) bool { return c.Before == change.Before }) || change.Before == nil {
			return p
		}
	}
	if kept {
		return &parent{settings: []*plan.Change{change}}
	}
	return nil
}

// parentName is the name that the parent had. Where it is replaced, the link of a new setting is
// unknown, but another instance of the block may have the old one.
func (f *Finder) parentName(change *plan.Change) string {
	link := f.aboutType(change.Addr.TypeName()).link
	if link == "" {
		return ""
	}
	object := change.Before
	if object == nil {
		object = change.After
	}
	target := value.Attr(object.Value(), link)
	if !target.IsKnown() {
		siblings := f.index.OfBlock(change.Addr.Resource)
		for _, sibling := range siblings[:min(len(siblings), maxSiblings)] {
			if sibling.Before != nil && sibling.Addr.Module == change.Addr.Module && !value.Attr(sibling.After.Value(), link).IsKnown() {
				target = value.Attr(sibling.Before.Value(), link)
			}
		}
	}
	name, _ := value.Text(target)
	return name
}

// maxSiblings bounds that search, which is made for each new instance of a block.
const maxSiblings = 200

func (f *Finder) parentNamed(name string) *parent {
	if name == "" {
		return nil
	}
	if f.parents == nil {
		f.parents = map[string]*parent{}
		f.gatherSettings()
		f.gatherOwners()
	}
	return f.parents[name]
}

func (f *Finder) gatherSettings() {
	for _, change := range f.index.Managed() {
		if name := f.parentName(change); name != "" && change.Deposed == "" {
			if f.parents[name] == nil {
				f.parents[name] = &parent{}
			}
			f.parents[name].settings = append(f.parents[name].settings, change)
		}
	}
}

func (f *Finder) gatherOwners() {
	for _, change := range f.index.Managed() {
		if f.aboutType(change.Addr.Type).link != "" || change.Deposed != "" {
			continue
		}
		object := change.Before
		if object == nil {
			object = change.After
		}
		var names []string
		for _, attribute := range rules().LinkTargets {
			names = append(names, value.Texts(value.Attr(object.Value(), attribute))...)
		}
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			if p := f.parents[name]; p != nil {
				p.owners = append(p.owners, change)
			}
		}
	}
}

// peers are the parent's settings of the step's own type, its own change among them.
func (s *step) peers() []*plan.Change {
	return slices.DeleteFunc(slices.Clone(s.parent.settings), func(c *plan.Change) bool { return c.Addr.Type != s.change.Addr.Type })
}
