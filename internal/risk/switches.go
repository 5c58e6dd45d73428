package risk

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/diff"
	"github.com/tfblame/tfblame/internal/value"
)

// aBlock is the value of a block that is present, as the rules read it.
var aBlock = cty.StringVal("block")

// switches checks each plain value that changes against the switches and the retentions.
func (s *step) switches() {
	before := s.before
	peers := s.peers()
	if s.after.IsNull() && peers.remains {
		return // The setting lives on in another resource, which is judged instead.
	}
	if before.IsNull() && peers.deleted != nil {
		before = peers.deleted.Before.Value()
	}
	for _, key := range s.differing {
		for _, part := range diff.Values(value.At(before, key), value.At(s.after, key)) {
			if !part.InDocument {
				s.part(append(addr.Path{key}, part.Path()...), part, before)
			}
		}
	}
}

func (s *step) part(path addr.Path, part diff.Part, before cty.Value) {
	holder := path[:len(path)-1]
	switch {
	case value.IsMapping(part.Before) && part.After.IsNull() && value.Empty(value.At(s.after, holder...)):
		// The plan of a new object lacks the blocks that the provider fills in later.
		if !s.change.Creates() {
			s.blockGoes(path, part.Before)
		}
	case value.IsMapping(part.After) && part.Before.IsNull():
		if value.Empty(value.At(before, holder...)) {
			s.flip(holder, value.Null, aBlock)
		}
		leaves(part.After, path, func(at addr.Path, leaf cty.Value) { s.retention(at, value.Null, leaf) })
	case part.After.IsKnown() && !value.IsCollection(part.Before) && !value.IsCollection(part.After):
		if !s.flip(path, part.Before, part.After) {
			s.retention(path, part.Before, part.After)
		}
	}
}

// blockGoes judges a block by its own toggle, where it has one. Its other members say nothing: a
// disk that is removed does not lose its encryption.
func (s *step) blockGoes(path addr.Path, block cty.Value) {
	for _, name := range rules().Toggles {
		if toggle, has := value.Member(block, addr.NameKey(name)); has && !toggle.IsNull() {
			s.flip(path.With(addr.NameKey(name)), toggle, value.Null)
			return
		}
	}
	s.flip(path[:len(path)-1], aBlock, value.Null)
}

func (s *step) flip(path addr.Path, before, after cty.Value) (found bool) {
	from, _ := value.Text(before)
	to, _ := value.Text(after)
	for _, rule := range s.about(s.change.Addr.TypeName(), path).switches {
		if !rule.From.has(from) || !rule.To.has(to) || rule.NotFrom.has(from) || !value.Empty(value.Attr(s.after, rule.UnlessSet)) || s.peerHad(path, to, rule.Per) {
			continue
		}
		// A resource that goes is one risk, however many of its arguments would be.
		if !s.after.IsNull() || !slices.ContainsFunc(s.risks, func(r Risk) bool { return r.Kind == rule.Kind }) {
			s.add(rule.Kind, path, s.transition(path, before, after, "goes"))
		}
		return true
	}
	return false
}

// peerHad reports whether the parent had the value already, from another resource.
func (s *step) peerHad(path addr.Path, text string, per []string) bool {
	own := slices.DeleteFunc(textsAt(s.before, path), func(old string) bool { return !strings.EqualFold(old, text) })
	return s.peers().hadAt(path, per...).counts[along(text, s.after, per)] > len(own)
}

func (s *step) transition(path addr.Path, before, after cty.Value, verb string) string {
	name := path.Pattern()
	show := func(v cty.Value) string { return s.secrets.Show(s.change, path, v) }
	switch {
	case after.RawEquals(aBlock):
		return name + " is added"
	case before.RawEquals(aBlock):
		return name + " is removed"
	case before.IsNull():
		return name + " becomes " + show(after)
	case after.IsNull():
		return name + " was " + show(before) + ", and is no longer set"
	}
	return name + " " + verb + " from " + show(before) + " to " + show(after)
}

// quantity is a number with its unit, as in "30", "86400s" and "P7D".
var quantity = regexp.MustCompile(`^(\pL*)(\d+(?:\.\d+)?)(\pL*)$`)

// shorter reports whether two quantities have one unit, and the first is less. Zero means off for
// some arguments and no limit for others, so it is not compared.
func shorter(a, b string) bool {
	x, y := quantity.FindStringSubmatch(a), quantity.FindStringSubmatch(b)
	if x == nil || y == nil || x[1] != y[1] || x[3] != y[3] {
		return false
	}
	less, _ := strconv.ParseFloat(x[2], 64)
	more, _ := strconv.ParseFloat(y[2], 64)
	return less > 0 && less < more
}

func (s *step) retention(path addr.Path, before, after cty.Value) {
	rule := s.about(s.change.Addr.TypeName(), path).retention
	from, _ := value.Text(before)
	to, _ := value.Text(after)
	switch {
	case rule == nil || rule.Forever.has(to) || !quantity.MatchString(to) || !s.standsBeside(rule.Beside, path):
	case shorter(to, from):
		s.add(Retention, path, s.transition(path, before, after, "falls"))
	case rule.Forever.has(from) && !s.hadLimit(rule, path, to):
		s.add(Retention, path, path.Pattern()+" becomes "+s.secrets.Show(s.change, path, after)+", where there was no limit")
	}
}

// standsBeside reports whether the outermost block on a path holds a value, if one is wanted.
func (s *step) standsBeside(wanted whole, path addr.Path) bool {
	return wanted.Regexp == nil || len(path) > 2 && blockHolds(value.At(s.after, path[:2]...), wanted)
}

func blockHolds(block cty.Value, wanted whole) (found bool) {
	leaves(block, nil, func(_ addr.Path, leaf cty.Value) {
		text, _ := value.Text(leaf)
		found = found || wanted.has(text)
	})
	return found
}

// hadLimit reports whether some element had a limit as short, as when a rule is only renamed.
func (s *step) hadLimit(rule *retentionRule, path addr.Path, limit string) bool {
	limits := slices.Collect(maps.Keys(s.peers().hadAt(path).counts))
	if rule.Beside.Regexp != nil {
		blocks := slices.DeleteFunc(value.Elements(value.At(s.before, path[0])), func(block cty.Value) bool { return !blockHolds(block, rule.Beside) })
		limits = textsAt(cty.ObjectVal(map[string]cty.Value{path.Head(): cty.TupleVal(blocks)}), path)
	}
	return slices.ContainsFunc(limits, func(old string) bool { return !rule.Forever.has(old) && !shorter(limit, old) })
}
