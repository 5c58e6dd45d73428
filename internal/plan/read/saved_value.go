package read

import (
	"math/big"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
)

var packedNull = []byte{0xc0}

// packed returns the checked content of a DynamicValue.
func (w *wire) packed(message []byte) []byte {
	data := w.get(message, 1).bytes
	if len(data) == 0 {
		return packedNull
	}
	if err := checkPacked(data); err != nil {
		w.fail(err)
		return packedNull
	}
	return data
}

func packedObject(data []byte, sensitive []plan.Path) *plan.Object {
	if slices.Equal(data, packedNull) {
		return nil
	}
	return plan.LazyObject(func() cty.Value { return unpack(data) }, tidyPaths(sensitive)...)
}

func (w *wire) path(message []byte) plan.Path {
	path := plan.Path{}
	for _, step := range w.fields(message) {
		key := addr.NameKey(w.get(step.bytes, 1).String())
		if element := w.get(step.bytes, 2).bytes; element != nil {
			key = keyOf(unpack(w.packed(element)))
		}
		if key.IsNone() {
			break
		}
		path = append(path, key)
	}
	return path
}

// keyOf gives the zero Key for an element of a set, where a path ends.
func keyOf(key cty.Value) addr.Key {
	switch {
	case key.Type().Equals(cty.String):
		return addr.NameKey(key.AsString())
	case key.Type().Equals(cty.Number):
		if index, accuracy := key.AsBigFloat().Int64(); accuracy == big.Exact {
			return addr.IndexKey(int(index))
		}
	}
	return addr.Key{}
}
