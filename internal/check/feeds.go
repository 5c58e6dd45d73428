package check

import (
	"iter"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/trace"
)

// A feed is a source outside the configuration that a value may wait for.
type feed struct {
	*trace.Source
	// block is the resource or data source, where the source is an attribute.
	block *config.Resource
	role  trace.Role
	under []string
	// relayed marks one that is reached through an argument of a managed resource.
	relayed bool
}

// feeds goes on where the tracer stops. An attribute that is also an argument has that argument's
// value, and the rest of a data source's answer waits for all its arguments.
func (s *checker) feeds(world *trace.World, possibilities iter.Seq[trace.Possibility]) []feed {
	type attribute struct {
		instance addr.Instance
		pattern  string
		role     trace.Role
	}
	var found []feed
	followed := map[attribute]bool{}
	add := func(possibilities iter.Seq[trace.Possibility], via *feed) {
		for p := range possibilities {
			if p.Source == nil || p.Settled {
				continue
			}
			o := feed{Source: p.Source, role: p.Role, under: p.Under}
			if o.Kind == trace.Attribute {
				o.block = s.blocks[o.Instance.Static()]
			}
			if via != nil {
				o.role, o.under, o.relayed = max(o.role, via.role), via.under, via.relayed
			}
			found = append(found, o)
		}
	}
	add(possibilities, nil)
	for i := 0; i < len(found); i++ {
		via := found[i]
		var names []string
		switch {
		case via.block == nil:
			continue
		case via.configured():
			names, via.relayed = split(via.Path.Pattern()), via.relayed || via.managed()
		case via.block.Addr.Mode == addr.Data:
			via.role = max(via.role, trace.Operand)
		case s.facts.Traits(via.block.Addr.Type).Mirrors[via.Path.Head()] != "":
			names, via.relayed = split(via.Path.Pattern()), true
			names[0] = s.facts.Traits(via.block.Addr.Type).Mirrors[names[0]]
		default:
			continue
		}
		key := attribute{via.Instance, joined(names), via.role}
		if body := s.view(world, via.Instance).body; body != nil && !followed[key] {
			followed[key] = true
			add(body.Possibilities(names...), &via)
		}
	}
	return found
}

// feedsAt returns the feeds of an argument.
func (s *checker) feedsAt(v view, pattern string) []feed {
	return s.feeds(v.world, v.body.Possibilities(split(pattern)...))
}

// configured reports whether the feed is an attribute that its own block sets, as against one
// that the provider makes up.
func (o feed) configured() bool {
	if o.block == nil {
		return false
	}
	_, set := written(o.block, o.Path.Head())
	return set
}

func (o feed) managed() bool { return o.block != nil && o.block.Addr.Mode == addr.Managed }
