package trace

import (
	"crypto/sha1" // to recognise what providers store, not to protect anything
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/value"
)

// digestOf reports whether stored is a hash of the text, which some providers keep in its place.
func digestOf(v, stored cty.Value) bool {
	text, _ := value.Text(v)
	want, ok := digest(stored)
	if !ok {
		return false
	}
	decoded, _ := base64.StdEncoding.DecodeString(text)
	return slices.ContainsFunc([][]byte{[]byte(text), decoded}, func(content []byte) bool {
		short, long := sha1.Sum(content), sha256.Sum256(content)
		return slices.Equal(want, short[:]) || slices.Equal(want, long[:])
	})
}

func digest(v cty.Value) ([]byte, bool) {
	text, _ := value.Text(v)
	if len(text) != 2*sha1.Size && len(text) != 2*sha256.Size {
		return nil, false
	}
	sum, err := hex.DecodeString(text)
	return sum, err == nil
}

// Transformed reports whether the provider stores something other than what it is given, so that
// the stored value says nothing of the old expression's.
func (m Mismatch) Transformed() bool {
	if m.Kind != Differs || m.Node.IsCollection() || m.Node.IsNull() {
		return false
	}
	v := m.Node.Value()
	_, isDigest := digest(v)
	if _, wasDigest := digest(m.Stored); wasDigest && !isDigest {
		return true
	}
	_, isDocument := value.Document(m.Stored)
	return !isDocument && m.Planned != cty.NilVal && m.Planned.IsKnown() && v.IsKnown() && !m.Node.Varies() && !value.Alike(v, m.Planned)
}

// Cosmetic reports whether a JSON document differs from the stored one only by what providers add to it.
func (m Mismatch) Cosmetic() bool {
	stored, ok := value.Document(m.Stored)
	if !ok || m.Kind != Differs {
		return false
	}
	document := m.Node.document()
	return document != nil && !slices.ContainsFunc(Mismatches(document, stored, cty.NilVal), Mismatch.IsSet)
}

// IsSet reports whether the configuration says something of the part, rather than leave it to the provider.
func (m Mismatch) IsSet() bool { return m.Kind != Unset }
