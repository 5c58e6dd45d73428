package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/lifecycle"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/purpose"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// ignoredEdits judges each path that the trial's configuration ignores and the plan's does not.
func (h *comparison) ignoredEdits() (found []objection) {
	fixed := func(c *cause.Cause) bool { return h.fixed[c] != nil }
	for _, block := range h.after.Config.Resources() {
		old := h.Config.Resource(block.Addr)
		for _, ignored := range lifecycle.IgnoredPaths(block, h.Facts) {
			if old == nil || lifecycle.Ignores(old, h.Facts, ignored.Path) {
				continue
			}
			ignored.Path = h.after.reachOf(block, ignored)
			for _, change := range h.Index.Instances(block.Addr) {
				guarded := h.after.guarded(change.Addr, ignored.Path.Head())
				found = object(found, change.Addr, "", h.ignoringHides(change, ignored.Path, guarded, fixed))
				// The fix may itself write what it ignores.
				if node := h.after.configured(change.Addr, ignored.Path); node != nil && !guarded && h.hidesLater(change.Addr, ignored.Path, node, fixed) {
					found = object(found, change.Addr, "", hiddenLater(change.Addr, ignored.Path))
				}
			}
		}
	}
	return found
}

// reachOf returns all that an entry makes Terraform ignore, which for a key in brackets is the whole of an object.
func (s *stack) reachOf(block *config.Resource, ignored lifecycle.Ignored) plan.Path {
	last := len(ignored.Path) - 1
	_, named := ignored.Path[last].Name()
	if last > 0 && named && strings.HasSuffix(s.text(ignored.At), "]") && s.holdsObject(block, ignored.Path[:last]) {
		return ignored.Path[:last]
	}
	return ignored.Path
}

// guarded reports whether the argument takes its whole value from blocks whose change replaces the object.
func (s *stack) guarded(instance addr.Instance, name string) bool {
	block, node := s.Config.Resource(instance.Resource), s.configured(instance, plan.Attr(name))
	if block == nil || node == nil {
		return false
	}
	sources := node.Sources()
	return len(sources) > 0 && !slices.ContainsFunc(sources, func(source *trace.Source) bool {
		return !slices.ContainsFunc(block.ReplaceTriggeredBy, func(entry config.Entry) bool {
			trigger, _ := block.Module.Referenced(entry.Traversal)
			return trigger != nil && trigger.Addr == source.Instance.Static()
		})
	})
}

// ignoringHides says why the path of an instance must not be ignored, or gives "". guarded says that
// a trigger lands later edits, and fixed tells the causes whose differences are meant to go.
func (s *stack) ignoringHides(change *plan.Change, path plan.Path, guarded bool, fixed func(*cause.Cause) bool) string {
	node := s.configured(change.Addr, path)
	if node == nil {
		return ""
	}
	if node.Unstable() {
		if job := s.job(s.Config.Resource(change.Addr.Resource), path.Head()); job != nil {
			return meantToRun(job.Addr)
		}
	}
	if change.Before != nil && change.After != nil {
		if reason := s.hidesNow(change, path, node, fixed); reason != "" {
			return reason
		}
	}
	if guarded || !s.hidesLater(change.Addr, path, node, fixed) {
		return ""
	}
	return hiddenLater(change.Addr, path)
}

func hiddenLater(instance addr.Instance, path plan.Path) string {
	return fmt.Sprintf("a later edit of what else goes into %s of %s would never reach the plan", path, instance)
}

func (s *stack) hidesNow(change *plan.Change, path plan.Path, node *trace.Node, fixed func(*cause.Cause) bool) string {
	hidden := fmt.Sprintf("%s of %s has a real change too, which would be hidden", path, change.Addr)
	for _, c := range s.causesAt(change.Addr, path) {
		switch applied := s.Plan.Previous[change.Addr]; {
		case !fixed(c):
			return hidden
		case c.Kind == cause.Normalization:
			if s.differsInMoreThanSpelling(change, path, s.misspellings(c)) {
				return hidden
			}
		case c.Kind == cause.Drift || c.Kind == cause.Conflict:
			if applied != nil && !satisfies(node.Value(), value.At(applied.Value(), path...)) {
				return hidden
			}
		}
	}
	stored := value.At(change.Before.Value(), path...)
	switch {
	case !node.Unstable():
		return ""
	case value.Empty(stored):
		return fmt.Sprintf("%s of %s is new, and would never be set", path, change.Addr)
	case s.differsBesideUnstable(change.Addr, path, stored), !purpose.MayHaveGiven(node, stored):
		return hidden
	}
	return ""
}

// hidesLater reports whether anything feeds the path but what the fix is about.
func (s *stack) hidesLater(instance addr.Instance, path plan.Path, node *trace.Node, fixed func(*cause.Cause) bool) bool {
	switch configured := node.Value(); {
	case node.Unstable():
		return !purpose.IsStamp(node)
	case node.Missing(), configured.IsWhollyKnown() && len(value.Texts(configured)) == 0 && len(node.Sources()) == 0:
		return false
	case value.IsCollection(configured):
		return true
	}
	// With --drift=keep the user hands this very value over to others, in every instance of its block.
	return !slices.ContainsFunc(s.Index.Instances(instance.Static()), func(sibling *plan.Change) bool {
		return slices.ContainsFunc(s.causesAt(sibling.Addr, path), func(c *cause.Cause) bool { return c.Kind == cause.Drift && fixed(c) })
	})
}

// causesAt returns the causes that act directly on the path of an instance.
func (s *stack) causesAt(instance addr.Instance, path plan.Path) []*cause.Cause {
	return slices.DeleteFunc(slices.Clone(s.causesOf(instance)), func(c *cause.Cause) bool {
		return !slices.ContainsFunc(s.startsOn(c, instance), func(start cause.Start) bool { return len(start.Path) > 0 && start.Path.Overlaps(path) })
	})
}

// job returns the block that an unstable argument keeps firing, or nil.
func (s *stack) job(block *config.Resource, name string) *config.Resource {
	key := argumentOf{block.Addr.Instance(addr.Key{}), name}
	if _, known := s.jobs[key]; !known {
		s.jobs[key] = s.purpose.Job(block, name)
	}
	return s.jobs[key]
}
