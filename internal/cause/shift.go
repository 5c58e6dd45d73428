package cause

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/identity"
	"github.com/tfblame/tfblame/internal/invert"
)

// shifted files the instances that slide, and those that come or go with them, under one cause.
func (a *analyzer) shifted(shift identity.Shift) {
	name := strings.TrimPrefix(shift.In.Static().String()+"."+shift.Block, ".")
	c := &Cause{
		Kind: Address, grounds: evidence.SameObject, Readdressing: Readdressing{Shifted: true},
		Summary: "The instances of " + name + " slide to other indexes, because an element came or went before the end of the list",
		Advice:  "key the instances with for_each, and add moved blocks (tfblame fix)",
	}
	if meta := shift.Meta; meta != nil {
		if c.At, name = repeater(meta), ""; meta.Module.Downloaded {
			c.At, c.Advice = a.listBehind(shift.In, meta), "change the list only at its end, or give each object its new index with terraform state mv"
		}
	}
	c = a.intern(name, c)
	// With as many instances as before, the elements may have been edited in place.
	c.uncertain = c.uncertain || !shift.Resized
	c.Moves = append(c.Moves, shift.Pairs...)
	for _, instance := range shift.Affected {
		a.moved[instance] = c
	}
	for _, pair := range shift.Pairs {
		a.slid[pair.To] = pair
	}
}

// listBehind is the user's own list behind a count in a downloaded module, or else the module's call.
func (a *analyzer) listBehind(in addr.Module, meta *config.Meta) hcl.Range {
	if x := a.applied.Expansion(in, meta); x != nil {
		lost := slices.Concat(invert.Lost(x, addr.IndexKey(len(x.Keys)), len(x.Keys)+1)...)
		slices.SortStableFunc(lost, func(x, y invert.Suspect) int { return cmp.Compare(y.Weight, x.Weight) })
		for _, suspect := range lost {
			if !suspect.Module.Downloaded && suspect.Kind == invert.Removed && suspect.Name == "" {
				return suspect.At
			}
		}
	}
	return outermostDownloaded(meta.Module).Call.Header
}
