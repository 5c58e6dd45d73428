package risk

import (
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// parent is an object together with the resources that are its settings, such as a security group
// and its rules. What moves from one of them to another loosens nothing.
type parent struct {
	settings []*plan.Change
	// owners are the objects that have the name or id by which the settings point at their parent.
	owners []*plan.Change

	// formerly holds the old objects of the settings, and byType the settings of each type.
	formerly map[*plan.Object]bool
	byType   map[string]*peers

	// What the members allow before and after the plan is worked out once.
	flows      *[2]flows
	statements *[2]statements
}

// peers are the settings of one type that a parent has.
type peers struct {
	changes []*plan.Change
	// deleted is the first that goes, and remains is set if any does not.
	deleted *plan.Change
	remains bool
	had     map[string]*oldTexts
}

// oldTexts are what some objects had at one path.
type oldTexts struct {
	// counts is by the text in lower case.
	counts    map[string]int
	wildcards []string
	everyone  bool
}

func newParent() *parent {
	return &parent{formerly: map[*plan.Object]bool{}, byType: map[string]*peers{}}
}

func (p *parent) add(setting *plan.Change) *parent {
	p.settings, p.formerly[setting.Before] = append(p.settings, setting), true
	same := p.byType[setting.Addr.Type]
	if same == nil {
		same = &peers{had: map[string]*oldTexts{}}
		p.byType[setting.Addr.Type] = same
	}
	same.changes, same.remains = append(same.changes, setting), same.remains || setting.After != nil
	if setting.After == nil && same.deleted == nil {
		same.deleted = setting
	}
	return p
}

func (p *peers) hadAt(path addr.Path) *oldTexts {
	had := p.had[path.Pattern()]
	if had != nil {
		return had
	}
	had = &oldTexts{counts: map[string]int{}}
	for _, change := range p.changes {
		for _, text := range textsAt(change.Before.Value(), path) {
			had.counts[strings.ToLower(text)]++
			had.everyone = had.everyone || rules().Everyone.has(text)
			if strings.Contains(text, "*") {
				had.wildcards = append(had.wildcards, text)
			}
		}
	}
	p.had[path.Pattern()] = had
	return had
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
	if p := f.parentNamed(f.parentName(change)); p != nil && (kept || p.stays()) &&
		p.byType[change.Addr.Type] != nil && (change.Before == nil || p.formerly[change.Before]) {
		return p
	}
	if kept {
		return newParent().add(change)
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
				f.parents[name] = newParent()
			}
			f.parents[name].add(change)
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
func (s *step) peers() *peers { return s.parent.byType[s.change.Addr.Type] }
