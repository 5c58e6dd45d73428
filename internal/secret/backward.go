package secret

import (
	"slices"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// secrecy is the reason for which a value is secret.
type secrecy uint8

const (
	open secrecy = iota
	// byMark is for what a schema or a variable calls sensitive. Such a place often takes harmless
	// values too, such as a host's name, so other uses of what gives it are not secret for that.
	byMark
	byName
)

func secrecyOf(marked, named bool) secrecy {
	switch {
	case named:
		return byName
	case marked:
		return byMark
	}
	return open
}

// backward finds what gives a value that is secret, or else what gives its members that are so by name.
func (f *flow) backward(n *trace.Node, secret secrecy) {
	switch {
	case n == nil:
	case n.IsCollection():
		for _, key := range n.Keys() {
			f.backward(n.Member(key), max(secret, secrecyOf(false, isSecretKey(key) || isLabelledNode(n, key))))
			if name, named := key.Name(); secret != open && named && (n.Core.Op != trace.OpSource || n.Core.Source.Kind == trace.Input) {
				f.mapKeys = append(f.mapKeys, name)
			}
		}
	case secret == open:
		f.learnNamed(addr.Resource{}, nil, n.Value())
		if n.Core.Op == trace.OpCall { // such as jsonencode of an object with a password in it
			for _, input := range n.Core.Inputs {
				if input.IsCollection() && input.Core.Op == trace.OpCollection && !f.searched[input.Core] {
					f.searched[input.Core] = true
					f.backward(input, open)
				}
			}
		}
	case value.Empty(n.Value()) || isBool(n.Value()):
	case secret == byMark:
		f.learn(n.Value())
		f.hideLiterals(n)
	default:
		f.backwardFromNamed(n)
	}
}

func isLabelledNode(pair *trace.Node, key addr.Key) bool {
	return key == addr.NameKey("value") && isLabelledSecret(pair.Value(), key)
}

func (f *flow) backwardFromNamed(n *trace.Node) {
	source := n.Core.Source
	switch {
	case n.Core.Op != trace.OpSource:
		if n.Core.Expr != nil {
			f.isSecret(n.Core.Expr.Range())
		}
	case source.Kind == trace.Input && len(source.Path) == 0:
		f.variables[source.Name] = true
	case source.Kind == trace.Attribute && slices.Contains(f.facts.Identifiers(source.Instance.TypeName()), source.Path.String()):
		return // it names the object that keeps the secret
	case source.Kind == trace.Attribute && len(source.Path) > 0:
		f.derive(f.change(source.Instance), source.Path)
	}
	f.learn(n.Value())
	f.hideLiterals(n)
}

func (f *flow) hideLiterals(n *trace.Node) {
	for _, literal := range n.Literals() {
		if v := literal.Value(); !v.IsNull() && (literal == n.Core || !value.Empty(v) && !isBool(v)) {
			f.hide(literal.Range())
		}
	}
}

// backwardFromArgument is backward for the part of an argument at a path.
func (f *flow) backwardFromArgument(change *plan.Change, path addr.Path, n *trace.Node) {
	if n == nil || n.IsNull() {
		return
	}
	marked := slices.ContainsFunc(marks(change), func(mark addr.Path) bool { return path.HasPrefix(mark) })
	switch {
	case f.certainlySecret(change.Addr.Resource, path) && !n.IsBlocks():
		f.backward(n, secrecyOf(true, isSecretKey(path[len(path)-1])))
		f.learnChangedKeys(value.At(change.Before.Value(), path...), value.At(change.After.Value(), path...))
	case n.IsCollection():
		for _, key := range n.Keys() {
			if isLabelledNode(n, key) {
				f.backward(n.Member(key), byName)
			}
			f.backwardFromArgument(change, path.With(key), n.Member(key))
		}
		if marked && n.IsMapping() && n.Core.Expr != nil && !n.Sensitive() {
			f.hide(n.Core.Expr.Range())
		}
	case marked && !n.Sensitive() && !isBool(n.Value()): // by a schema that is not known here
		f.hideLiterals(n)
	case (marked || f.namedSecret(change.Addr.Resource, path)) && differs(change, path) && !isBool(n.Value()):
		// Any of the literals may be what changes, and a report would quote it.
		f.hideLiterals(n)
	default:
		if marked && n.Expr != nil {
			f.hideWritten(n.Expr, false)
		}
		f.backward(n, open)
	}
}

func differs(change *plan.Change, path addr.Path) bool {
	return change.Before != nil && change.After != nil && !value.Same(value.At(change.Before.Value(), path[0]), value.At(change.After.Value(), path[0]))
}
