package facts

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/value"
)

// SourceAttribute is the attribute of a resource or data source from which a value is taken whole.
type SourceAttribute struct{ Type, Attribute string }

// Shape shows what an attribute's values look like, so that one can be judged before it is known.
type Shape struct {
	Type, Attribute string
	Sample          string
	Source          string
}

// Traps returns the respellings of the type that a configuration alone can show.
func (f *Facts) Traps(typeName string) []*Respelling {
	return all(f, typeName, respellingsIn, func(r *Respelling) bool { return r.Type == typeName && r.Perpetual })
}

// NeverConverges returns the fact by which the value, or an element of it, will differ on every
// plan, or nil. The sources say where a value that is not known comes from.
func (f *Facts) NeverConverges(typeName, argument string, configured cty.Value, sources ...SourceAttribute) *Respelling {
	candidates := texts(plain(configured))
	for _, source := range sources {
		for _, shape := range f.shapes(source.Type) {
			if shape.Attribute == source.Attribute {
				candidates = append(candidates, shape.Sample)
			}
		}
	}
	for _, trap := range f.Traps(typeName) {
		if trap.covers(argument) && !trap.excepts(argument) && slices.ContainsFunc(candidates, trap.Written.MatchString) {
			return trap
		}
	}
	return nil
}

// StoredSpelling returns what to write for the configured value, where that follows from the value
// alone and the provider accepts it.
func (r *Respelling) StoredSpelling(configured cty.Value) (string, bool) {
	written, ok := value.Text(plain(configured))
	if !ok || r.Refused || !allows(r.Written, written) {
		return "", false
	}
	switch r.Rule {
	case ruleReplace:
		return r.Written.ReplaceAllString(written, r.Becomes), true
	case ruleLowerCase:
		return strings.ToLower(written), true
	}
	return "", false
}

func (f *Facts) shapes(typeName string) []*Shape {
	return all(f, typeName, func(in *file) []*Shape { return in.Shapes }, func(s *Shape) bool { return s.Type == typeName })
}
