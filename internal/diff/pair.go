package diff

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/value"
)

// maxComparisons bounds the search for like elements, which compares each old one with each new one.
const maxComparisons = 2500

// element is one old element with the new one that it became. Either may be null.
type element struct {
	index         int
	before, after cty.Value
}

// pairing holds the indexes of the elements that have no partner yet.
type pairing struct {
	before, after []cty.Value
	gone, added   []int
	pairs         []element
}

// pair lists the elements that differ between two sequences, whatever their order.
func pair(before, after []cty.Value) []element {
	p := pairing{before: before, after: after, gone: indexes(before), added: indexes(after)}
	p.byKey(value.Render)
	p.pairs = nil
	p.byKey(func(v cty.Value) string { return value.Render(Trim(v)) })
	p.byKey(func(v cty.Value) string {
		if name, ok := Name(v); ok {
			return name.Path.String() + value.Render(name.Value)
		}
		return ""
	})
	if len(p.gone)*len(p.added) <= maxComparisons {
		p.byLikeness(len(before) == 1 && len(after) == 1)
	}
	for _, i := range p.gone {
		p.pairs = append(p.pairs, element{i, before[i], value.Null})
	}
	for _, i := range p.added {
		p.pairs = append(p.pairs, element{i, value.Null, after[i]})
	}
	return p.pairs
}

func indexes(list []cty.Value) []int {
	all := make([]int, len(list))
	for i := range all {
		all[i] = i
	}
	return all
}

// byKey pairs the elements that have the same key, unless it is empty.
func (p *pairing) byKey(key func(cty.Value) string) {
	waiting := map[string][]int{}
	for _, i := range p.gone {
		if k := key(p.before[i]); k != "" {
			waiting[k] = append(waiting[k], i)
		}
	}
	taken := map[int]bool{}
	p.added = slices.DeleteFunc(p.added, func(j int) bool {
		k := key(p.after[j])
		if len(waiting[k]) == 0 {
			return false
		}
		i := waiting[k][0]
		waiting[k], taken[i] = waiting[k][1:], true
		p.pairs = append(p.pairs, element{j, p.before[i], p.after[j]})
		return true
	})
	p.gone = slices.DeleteFunc(p.gone, func(i int) bool { return taken[i] })
}

// byLikeness pairs the elements that are more alike than not, the closest first. With alone, the
// two are the only elements, as with a block that can be given once.
func (p *pairing) byLikeness(alone bool) {
	type candidate struct {
		i, j     int
		likeness float64
	}
	var candidates []candidate
	for _, i := range p.gone {
		for _, j := range p.added {
			if l := likeness(p.before[i], p.after[j]); l > 0.5 || alone {
				candidates = append(candidates, candidate{i, j, l})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.likeness, a.likeness) })
	for _, c := range candidates {
		if i, j := slices.Index(p.gone, c.i), slices.Index(p.added, c.j); i >= 0 && j >= 0 {
			p.gone, p.added = slices.Delete(p.gone, i, i+1), slices.Delete(p.added, j, j+1)
			p.pairs = append(p.pairs, element{c.j, p.before[c.i], p.after[c.j]})
		}
	}
}

// likeness is the share of what two elements set that is the same. Two names make two things.
func likeness(a, b cty.Value) float64 {
	if isText(a) && isText(b) {
		return value.Resemblance(a.AsString(), b.AsString())
	}
	_, named := Name(a)
	if _, alsoNamed := Name(b); named && alsoNamed || !value.IsMapping(a) || !value.IsMapping(b) {
		return 0
	}
	same, set := 0, 0
	for _, key := range keysOfBoth(a, b) {
		if x, y := value.At(a, key), value.At(b, key); y.IsKnown() && (!value.Empty(x) || !value.Empty(y)) {
			if set++; value.Alike(x, y) {
				same++
			}
		}
	}
	return float64(same) / float64(max(set, 1))
}
