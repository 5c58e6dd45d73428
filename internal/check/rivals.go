package check

import (
	"fmt"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// claim is one side's hold on a thing that two standalone resources can both set.
type claim struct {
	typeName, owns, keys string
	provider             *config.Provider
}

// ownClaim is a claim with the fact behind it.
type ownClaim struct {
	claim
	fact facts.Rival
}

// opposite is the claim of a rival on the same thing.
func (c ownClaim) opposite() claim {
	other := c.claim
	if other.typeName = c.fact.Other; c.typeName == c.fact.Other {
		other.typeName = c.fact.Type
	}
	return other
}

type claims struct {
	all        []view
	byInstance map[addr.Instance][]ownClaim
	claimants  map[claim][]view
}

func (s *checker) claims() *claims {
	c := &claims{byInstance: map[addr.Instance][]ownClaim{}, claimants: map[claim][]view{}}
	for _, block := range s.managed {
		known := s.facts.Rivals(block.Addr.Type)
		if len(known) == 0 {
			continue
		}
		for _, v := range s.viewsIn(s.static, block) {
			c.all = append(c.all, v)
			for _, fact := range known {
				if keys, sure := s.keys(v, fact.Keys); sure && v.exists() {
					c.add(v, ownClaim{claim{block.Addr.Type, fact.Owns, keys, block.Provider}, fact})
				}
			}
		}
	}
	return c
}

func (c *claims) add(v view, own ownClaim) {
	c.byInstance[v.instance] = append(c.byInstance[v.instance], own)
	// Two facts can give an instance the same claim.
	if others := c.claimants[own.claim]; len(others) == 0 || others[len(others)-1] != v {
		c.claimants[own.claim] = append(others, v)
	}
}

// findRivals is the half of two-owners in which neither owner is inline. The finding stands at the
// later of two blocks.
func findRivals(s *checker) []Finding {
	var found []Finding
	c, earlier := s.claims(), map[*config.Resource]bool{}
	for _, v := range c.all {
		for _, own := range c.byInstance[v.instance] {
			if others := c.claimants[own.opposite()]; len(others) > 0 && others[0].block != v.block && earlier[others[0].block] {
				found = append(found, rivalry(v.block, others[0].block, own.fact))
			}
		}
		earlier[v.block] = true
	}
	return found
}

func rivalry(block, other *config.Resource, fact facts.Rival) Finding {
	if block.Module.Downloaded {
		block, other = other, block
	}
	f := at(block, block.Header, other.Header)
	f.Summary = fmt.Sprintf("%s and %s both set the %s, so they undo each other on every apply", block.Addr, other.Addr, fact.Owns)
	f.Advice = "Keep one owner: merge the two"
	f.Evidence = Rivals{Block: block, Other: other, Fact: fact}
	return f
}

// keys spells the arguments by their values, or by the attributes that they are.
func (s *checker) keys(v view, patterns []string) (keys string, sure bool) {
	for _, pattern := range patterns {
		set := v.body.Attr(pattern).Value()
		key := value.Render(set)
		if !set.IsWhollyKnown() {
			var sources []string
			for p := range v.body.Possibilities(split(pattern)...) {
				if p.Role != trace.Verbatim || p.Settled {
					return "", false
				}
				if p.Source != nil {
					sources = append(sources, s.spell(p.Source))
				}
			}
			if len(sources) != 1 {
				return "", false
			}
			key = sources[0]
		}
		keys += key + "\n"
	}
	return keys, true
}

// spell names a source. An object's id and its unique name both stand for the object.
func (s *checker) spell(source *trace.Source) string {
	attribute := source.Path.String()
	if name := s.facts.UniqueName(source.Instance.Type); name != nil && attribute == name.Argument {
		attribute = "id"
	}
	return fmt.Sprint(source.Instance, source.Name, attribute)
}

// exists reports whether the instance is there for sure: no count on the way to it is unknown.
func (v view) exists() bool {
	meta, in := &v.block.Meta, v.instance.Module
	for v.world.Expansion(in, meta).Known {
		if in.IsRoot() {
			return true
		}
		meta = &meta.Module.Call.Meta
		in, _, _ = in.Split()
	}
	return false
}
