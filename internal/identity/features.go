package identity

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
)

// few is the number of holders up to which a value is always worth a look.
const few = 4

// A feature is something that old objects of a type are looked up by: a value, or a part of the address.
type feature struct {
	typeName string
	leaf
}

// These stand in a feature's pattern, where no argument's name can.
const (
	anyObject   = ""
	sameKeys    = "[keys]"
	sameLabel   = "[label]"
	sameModule  = "[module]"
	sameAddress = "[address]"
)

// A featureIndex finds the unpaired old objects that are like a new one, without comparing all with all.
type featureIndex struct {
	holders  map[feature][]*oldObject
	features map[*oldObject][]feature
	// left counts the holders that are not removed. Lists are pruned only once they are short.
	left map[feature]int
}

func (s *scene) indexFeatures() *featureIndex {
	x := &featureIndex{map[feature][]*oldObject{}, map[*oldObject][]feature{}, map[feature]int{}}
	for _, old := range s.olds {
		for _, f := range featuresOf(old.Change, old.steps, old.Addr.Static().String(), old.Before.Value()) {
			if list := x.holders[f]; len(list) == 0 || list[len(list)-1] != old {
				x.holders[f], x.features[old] = append(list, old), append(x.features[old], f)
				x.left[f]++
			}
		}
	}
	return x
}

func featuresOf(change *plan.Change, steps []addr.Step, block string, values cty.Value) []feature {
	typeName, keys := change.Addr.Type, keysOf(steps)
	features := []feature{
		{typeName, leaf{anyObject, ""}},
		{typeName, leaf{sameKeys, keys}},
		{typeName, leaf{sameLabel, change.Addr.Name + keys}},
		{typeName, leaf{sameModule, change.Addr.Module.String() + keys}},
		{typeName, leaf{sameAddress, block + keys}},
	}
	eachLeaf(values, nil, func(path plan.Path, v cty.Value) { features = append(features, feature{typeName, leafAt(path, v)}) })
	return features
}

func (x *featureIndex) remove(old *oldObject) {
	for _, f := range x.features[old] {
		x.left[f]--
	}
	delete(x.features, old)
}

// having returns the holders of a feature that are left.
func (x *featureIndex) having(f feature) []*oldObject {
	if len(x.holders[f]) > x.left[f] {
		x.holders[f] = slices.DeleteFunc(slices.Clone(x.holders[f]), func(old *oldObject) bool { return x.features[old] == nil })
	}
	return x.holders[f]
}

// like returns all the objects of the type if they are few, and else the holders of the rarest
// features. Where even those are too many, it returns some of them, and complete is false.
func (x *featureIndex) like(features []feature) (found []*oldObject, complete bool) {
	rarest := features[0]
	if x.left[rarest] <= maxCompared {
		return x.having(rarest), true
	}
	for _, f := range features {
		if left := x.left[f]; left > 0 && left < x.left[rarest] {
			rarest = f
		}
	}
	if x.left[rarest] > maxCompared {
		return x.having(rarest)[:maxCompared], false
	}
	found = slices.Clone(x.having(rarest))
	for _, f := range features {
		if x.left[f] > few || len(found) >= 2*maxCompared {
			continue
		}
		for _, old := range x.having(f) {
			if !slices.Contains(found, old) {
				found = append(found, old)
			}
		}
	}
	return found, true
}
