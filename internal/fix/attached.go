package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/fix/edit"
	"github.com/tfblame/tfblame/internal/hazard"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// The first minor versions of Terraform with these features. Every OpenTofu has the first two.
const (
	hasCarrier = 4
	hasImport  = 5
	hasRemoved = 7
)

const stillAttached = "The old parent cannot be deleted while this is attached to it."

// A tie is a child that holds the attribute target of its parent, at path.
type tie struct {
	child, parent *plan.Change
	path          plan.Path
	target        string
	why           string // a comment for the code
}

func holds(held, wanted cty.Value) bool {
	return !value.Empty(wanted) && (value.Same(held, wanted) ||
		slices.ContainsFunc(value.Elements(held), func(element cty.Value) bool { return value.Same(element, wanted) }))
}

// unblock offers the ways to let a replaced object be deleted.
func (s *stack) unblock(h *hazard.Hazard) []*Candidate {
	if h.Change == nil || h.Change.Action != plan.Replace {
		return nil
	}
	var ties []tie
	inUse := false
	for _, link := range h.Links {
		if link.Blocking == nil || !link.Blocking.Attached {
			inUse = true
			continue
		}
		ties = append(ties, tie{link.Change, h.Change, link.Path, link.Target, stillAttached})
	}
	if inUse {
		// Creating first lets every user, attached or not, move over before the delete.
		return s.createFirst(h.Change)
	}
	return s.untie(ties)
}

// keepChild offers the ways to have a child created again with the parent that takes it along.
func (s *stack) keepChild(h *hazard.Hazard) []*Candidate {
	if h.Change == nil || len(h.Links) == 0 || h.Links[0].Change.Action != plan.Replace {
		return nil
	}
	link := h.Links[0]
	return s.untie([]tie{{h.Change, link.Change, link.Path, link.Target, "Deleting the parent deletes this too, unseen by Terraform."}})
}

// untie offers each way for the ties that allow it, and a later way for the rest.
func (s *stack) untie(ties []tie) []*Candidate {
	ways := []func(*config.Resource, tie) *Candidate{s.byTrigger, s.byAttachment, s.byCarrier}
	var candidates []*Candidate
	for first := range ways {
		candidates = append(candidates, each(ties, func(t tie) *Candidate {
			child := s.block(t.child.Addr.Resource)
			for _, way := range ways[first:] {
				if child == nil {
					break
				}
				if c := way(child, t); c != nil {
					return s.sparing(t.child, c)
				}
			}
			return nil
		}))
	}
	return candidates
}

// sparing refuses a candidate that replaces an object which holds data.
func (s *stack) sparing(child *plan.Change, c *Candidate) *Candidate {
	if store := s.Facts.Store(child.Addr.Type); store != nil && slices.Contains(c.replaces, child.Addr) {
		c.refusal = fmt.Sprintf("it would replace %s and lose its %s", child.Addr, store.Holds)
	}
	return c
}

// tied lists the instances of the child's block that hold a parent which this plan replaces.
func (s *stack) tied(t tie) []addr.Instance {
	children := []addr.Instance{t.child.Addr}
	for _, parent := range s.Index.Instances(t.parent.Addr.Static()) {
		for _, child := range s.Index.Instances(t.child.Addr.Static()) {
			if parent.Destroys() && child.After != nil && holds(value.At(child.Before.Value(), t.path...), value.Attr(parent.Before.Value(), t.target)) {
				children = append(children, child.Addr)
			}
		}
	}
	return distinct(children)
}

func (s *stack) byTrigger(child *config.Resource, t tie) *Candidate {
	reference := s.parentReference(child, t)
	if reference == "" {
		return nil
	}
	c := s.followParent(child, t.parent.Addr.Resource, reference, t.why)
	c.replaces = s.tied(t)
	return c
}

// byAttachment moves the link into a resource of its own, which is replaced with the parent.
func (s *stack) byAttachment(child *config.Resource, t tie) *Candidate {
	fact, link := s.Facts.Attachment(child.Addr.Type, t.path.Pattern()), child.Body.Attributes[t.path.Head()]
	anchor, ok := s.anchor(s.Config.Root, child.Addr)
	if fact == nil || fact.ImportID == "" || link == nil || !ok || !s.atLeast(hasImport) {
		return nil
	}
	name := freeResourceName(child.Module, fact.Type, child.Addr.Name)
	c := &Candidate{
		Title: fmt.Sprintf("Attach %s by a separate %s", child.Addr, fact.Type),
		Cost:  "The import blocks hold this stack's ids, and can go after the apply. Other stacks that use the module need their own.",
		effects: effects{
			adds: []string{fact.Type + "." + name}, alters: []argument{{child.Header, link.Name}},
			spares: s.tied(t),
		},
	}
	var imports []string
	for _, instance := range s.Index.Instances(child.Addr) {
		own, _ := value.Text(value.Attr(instance.Before.Value(), fact.ChildAttribute))
		parent, attached := value.Text(value.At(instance.Before.Value(), t.path...))
		if attached && parent != "" && instance.After != nil {
			to := addr.Resource{Module: instance.Addr.Module, Type: fact.Type, Name: name}.Instance(instance.Addr.Key)
			imports = append(imports, importBlock(to, strings.NewReplacer("{child}", own, "{parent}", parent).Replace(fact.ImportID)))
		}
	}
	attachment := fmt.Sprintf("resource %q %q {\n%s%s%s = %s%s.%s\n%s = %s\n}", fact.Type, name, s.providerLine(child), s.repetition(&child.Meta),
		fact.ChildArgument, local(child.Addr), ownKey(&child.Meta), fact.ChildAttribute, fact.ParentArgument, s.text(link.Expr.Range()))
	c.Ops = []edit.Op{
		edit.Remove{At: link.SrcRange},
		edit.After{Block: anchor, Text: strings.Join(imports, "\n\n")},
		edit.After{Block: child.Block.Range(), Comment: "Replaced with the parent, and so detached before the parent is deleted.", Text: attachment},
	}
	return c
}

func (s *stack) providerLine(block *config.Resource) string {
	if provider := block.Block.Body.Attributes["provider"]; provider != nil {
		return s.text(provider.SrcRange) + "\n"
	}
	return ""
}

func importBlock(to addr.Instance, id string) string {
	return fmt.Sprintf("import {\nto = %s\nid = %s\n}", to, quoted(id))
}

// byCarrier lets a terraform_data hold the link, for a parent that replace_triggered_by cannot name.
func (s *stack) byCarrier(child *config.Resource, t tie) *Candidate {
	link := child.Body.Attributes[t.path.Head()]
	// A link that stays the same while the parent is replaced would never fire.
	if link == nil || !s.atLeast(hasCarrier) || value.At(t.child.After.Value(), t.path[0]).IsWhollyKnown() {
		return nil
	}
	c := s.carrier(child, link.Name, "input", s.text(link.Expr.Range()), t.why)
	c.Replace, c.replaces = s.tied(t), s.tied(t)
	c.Title = fmt.Sprintf("Replace %s with its parent, by a terraform_data that carries its %s", child.Addr, link.Name)
	c.Cost = "A new terraform_data fires only from the next plan on, so plan this once with " + shellFlags("-replace", c.Replace) + "."
	return c
}

// carrier adds a terraform_data that holds an expression in the given argument, and replaces the block when that changes.
func (s *stack) carrier(block *config.Resource, purpose, holder, expr, why string) *Candidate {
	name := carrierName(block, purpose)
	return &Candidate{
		Ops: []edit.Op{
			edit.After{Block: block.Block.Range(), Comment: why, Text: fmt.Sprintf("resource %q %q {\n%s%s = %s\n}", carrierType, name, s.repetition(&block.Meta), holder, expr)},
			edit.Include{Slot: lifecycleSlot(block, "replace_triggered_by"), Text: carrierReference(block, purpose)},
		},
		effects: effects{adds: []string{carrierType + "." + name}},
	}
}

// carrierType belongs to the language, not to a provider.
const carrierType = "terraform_data"

func carrierName(block *config.Resource, purpose string) string {
	name := block.Addr.Name + "_" + purpose
	for other := range block.Module.Resources {
		if other != block.Addr && other.Name == block.Addr.Name && other.Mode == addr.Managed {
			name = noun(block.Addr.Type) + "_" + block.Addr.Name + "_" + purpose
		}
	}
	return freeResourceName(block.Module, carrierType, name)
}

func carrierReference(block *config.Resource, purpose string) string {
	return carrierType + "." + carrierName(block, purpose) + ownKey(&block.Meta)
}
