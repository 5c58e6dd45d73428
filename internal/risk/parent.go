package risk

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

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

// hadAt gathers the old texts at a path. With per, each counts along with what its object had there.
func (p *peers) hadAt(path addr.Path, per ...string) *oldTexts {
	key := path.Pattern() + " " + strings.Join(per, " ")
	had := p.had[key]
	if had != nil {
		return had
	}
	had = &oldTexts{counts: map[string]int{}}
	for _, change := range p.changes {
		for _, text := range textsAt(change.Before.Value(), path) {
			had.counts[along(text, change.Before.Value(), per)]++
			if strings.Contains(text, "*") {
				had.wildcards = append(had.wildcards, text)
			}
		}
	}
	p.had[key] = had
	return had
}

// along gives a text in lower case, followed by what an object has in some arguments.
func along(text string, object cty.Value, arguments []string) string {
	for _, name := range arguments {
		text += "\x00" + strings.Join(value.Texts(value.Attr(object, name)), "\x00")
	}
	return strings.ToLower(text)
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
	if p := f.parentWith(f.parentKey(change)); p != nil && (kept || p.stays()) &&
		p.byType[change.Addr.Type] != nil && (change.Before == nil || p.formerly[change.Before]) {
		return p
	}
	if kept {
		return newParent().add(change)
	}
	return nil
}

// peers are the parent's settings of the step's own type, its own change among them.
func (s *step) peers() *peers { return s.parent.byType[s.change.Addr.Type] }
