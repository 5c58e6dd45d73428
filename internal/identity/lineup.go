package identity

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// nameWeight lets a unique name outweigh any usual number of other arguments.
const nameWeight = 100

// A lineup compares the old elements of a count with the new ones.
type lineup struct {
	*scene
	indexes  []int
	elements map[int]*element
	// givers lists the indexes that lose each trait.
	givers map[trait][]int
	// held and wanted count the old and the new elements that have each trait, and olds and news all of them.
	held, wanted map[trait]int
	olds, news   int
	// varied marks the arguments, as traits with no text, in which the old elements differ.
	varied map[trait]bool
}

func (s *scene) lineUp(r *row) *lineup {
	l := &lineup{
		scene: s, elements: map[int]*element{}, givers: map[trait][]int{},
		held: map[trait]int{}, wanted: map[trait]int{}, varied: map[trait]bool{},
	}
	for _, index := range slices.Sorted(maps.Keys(r.elements)) {
		if !slices.ContainsFunc(r.elements[index], func(c *plan.Change) bool { return c.Action != plan.NoOp }) {
			continue
		}
		e := s.elementAt(r, index)
		l.indexes, l.elements[index] = append(l.indexes, index), e
		l.olds, l.news = l.olds+score(len(e.before) > 0), l.news+score(len(e.after) > 0)
		for t := range e.before {
			if l.held[t]++; e.after[t].change == nil {
				l.givers[t] = append(l.givers[t], index)
			}
		}
		for t := range e.after {
			l.wanted[t]++
		}
	}
	for t, count := range l.held {
		l.varied[t.argument()] = l.varied[t.argument()] || count < l.olds
	}
	return l
}

func (t trait) argument() trait { return trait{t.object, leaf{pattern: t.pattern}} }

// origins maps each index whose element came from another to that one.
func (l *lineup) origins() map[int]int {
	type choice struct{ index, margin int }
	const tied = -1
	choose := func(best map[int]choice, of, index, margin int) {
		if margin > best[of].margin {
			best[of] = choice{index, margin}
		} else if margin == best[of].margin {
			best[of] = choice{tied, margin}
		}
	}
	came, went := map[int]choice{}, map[int]choice{}
	for _, to := range l.indexes {
		for _, from := range l.donors(to) {
			if margin := l.margin(from, to); margin > 0 {
				choose(came, to, from, margin)
				choose(went, from, to, margin)
			}
		}
	}
	origins := map[int]int{}
	for to, from := range came {
		if from.index != tied && went[from.index].index == to {
			origins[to] = from.index
		}
	}
	return origins
}

// donors lists the indexes that lose a value which this one gains, and few others lose.
func (l *lineup) donors(to int) []int {
	var donors []int
	for t := range l.elements[to].after {
		if l.elements[to].before[t].change == nil && len(l.givers[t]) <= few {
			donors = append(donors, l.givers[t]...)
		}
	}
	slices.Sort(donors)
	return slices.Compact(donors)
}

// margin is by how much the new element at one index is more like the old one at another than unlike it.
func (l *lineup) margin(from, to int) int {
	old, fresh := l.elements[from], l.elements[to]
	margin := 0
	for t, at := range fresh.after {
		weight := l.weight(t, at)
		switch shared := old.before[t].change != nil; {
		case old.objects[t.object] == nil:
		case shared && fresh.before[t].change == nil && old.after[t].change == nil:
			// With cidrsubnet(range, 8, offset + count.index), a value slides though no element has.
			if l.dependence(at, old.objects[t.object].Addr) != onIndex {
				margin += weight
			}
		case shared:
		case l.wanted[t] == l.news && !l.varied[t.argument()]:
			// An edit of all instances tells none apart.
		case weight == nameWeight || l.dependence(at, old.objects[t.object].Addr) == onElement:
			margin -= weight
		}
	}
	return margin
}

// weight is how well a trait identifies an element: a name best, and a string better than a number.
func (l *lineup) weight(t trait, at location) int {
	if slices.Contains(l.namingOf(at.change).name, t.pattern) {
		return nameWeight
	}
	return (1 + score(at.isText)) * (1 + score(l.Facts.ForcesReplacement(at.change.Addr.Type, t.pattern)))
}

// A dependence says what makes a value differ between two instances of a count.
type dependence uint8

const (
	onElement dependence = iota // other literals or inputs, such as those of a list
	onIndex                     // count.index alone
	onSibling                   // another instance of a resource
	onNothing                   // it does not differ
)

func (l *lineup) dependence(at location, other addr.Instance) dependence {
	if l.applied == nil {
		return onElement
	}
	one, two := l.applied.Body(at.change.Addr), l.applied.Body(other)
	if one == nil || two == nil {
		return onElement
	}
	for _, key := range at.path {
		if one.Nested(plan.Path{key}).Missing() {
			break
		}
		one, two = one.Nested(plan.Path{key}), two.Nested(plan.Path{key})
	}
	if !slices.EqualFunc(one.Literals(), two.Literals(), func(x, y *trace.Node) bool { return x.Range() == y.Range() }) || !slices.Equal(partsTaken(one), partsTaken(two)) {
		return onElement
	}
	found := onIndex
	same := slices.EqualFunc(one.Sources(), two.Sources(), func(x, y *trace.Source) bool {
		if x.Instance != y.Instance {
			found = onSibling
		}
		return x.Instance.Static() == y.Instance.Static() && slices.Equal(x.Path, y.Path)
	})
	switch {
	case !same:
		return onElement
	case value.Same(one.Value(), two.Value()):
		return onNothing
	}
	return found
}

// partsTaken lists the keys by which a value picks from computed collections, such as the result of split.
// A number, as from range, is only an index by another name.
func partsTaken(n *trace.Node) (keys []addr.Key) {
	n.Walk(func(at *trace.Node, deciding bool) {
		if at.Op == trace.OpPart && !deciding && at.Value().Type() != cty.Number {
			keys = append(keys, at.Key)
		}
	})
	return keys
}

// pairs pairs the objects of an old element with those of the new one that it has become.
func (l *lineup) pairs(from, to int) []Pair {
	old, fresh := l.elements[from], l.elements[to]
	byObject := map[string]*Pair{}
	for name, change := range fresh.objects {
		if was := old.objects[name]; was != nil && was.Before != nil && change.After != nil {
			byObject[name] = &Pair{From: was.Addr, To: change.Addr, Evidence: Arguments}
		}
	}
	given, shown := map[trait]bool{}, map[trait]bool{}
	for _, side := range []traits{old.before, old.after} {
		for t := range side {
			shown[t.argument()] = true
		}
	}
	for t, at := range fresh.after {
		given[t.argument()] = true
		switch pair := byObject[t.object]; {
		case pair == nil:
		case old.before[t].change != nil:
			if l.weight(t, at) == nameWeight {
				pair.Evidence = UniqueName
			}
		case l.Plan.Partial() && old.objects[t.object].After != nil && !shown[t.argument()]:
			// Plan text hides it at the old index because it is unchanged there.
		default:
			if d := l.dependence(at, pair.From); d == onElement || d == onNothing {
				pair.Edited = append(pair.Edited, at.path)
				pair.MayBeReplaced = pair.MayBeReplaced || l.Facts.ForcesReplacement(pair.To.Type, t.pattern)
			}
		}
	}
	for t, at := range old.before {
		if pair := byObject[t.object]; pair != nil && !given[t.argument()] && value.At(fresh.objects[t.object].After.Value(), at.path...).IsKnown() {
			pair.Edited = append(pair.Edited, at.path)
		}
	}
	var pairs []Pair
	for _, name := range slices.Sorted(maps.Keys(byObject)) {
		slices.SortFunc(byObject[name].Edited, func(a, b plan.Path) int { return slices.CompareFunc(a, b, addr.Key.Compare) })
		pairs = append(pairs, *byObject[name])
	}
	return pairs
}
