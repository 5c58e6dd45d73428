package identity

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// A user is an object or a root output that refers to a new object.
type user struct {
	instance addr.Instance
	output   hclsyntax.Expression
	// body is its arguments, or the output's value, in the planned world.
	body *trace.Node
	// created is set for a user that is new itself. Any other has what it stored, and what it depended on.
	created      *newObject
	stored       cty.Value
	dependencies []addr.Resource
}

// evaluate gives the user's body in another world, or nil.
func (u *user) evaluate(w *trace.World) *trace.Node {
	if u.output != nil {
		return w.EvalIn(addr.Module{}, u.output)
	}
	return w.Body(u.instance)
}

// A reference reads one attribute of a new object.
type reference struct {
	to   *newObject
	path plan.Path
}

func (s *scene) references(n *trace.Node) []reference {
	var found []reference
	if n == nil || !n.Varies() {
		return nil
	}
	for _, source := range n.Sources() {
		if to := s.newAt[source.Instance]; to != nil && source.Kind == trace.Attribute {
			found = append(found, reference{to, source.Path})
		}
	}
	return found
}

// findUsers links each new object to all that refer to it.
func (s *scene) findUsers(shifts []Shift) {
	for _, n := range s.news {
		if n.body == nil {
			continue
		}
		u := &user{instance: n.Addr, body: n.body, created: n}
		n.refers = map[string][]*newObject{}
		for _, key := range n.body.Keys() {
			name, _ := key.Name()
			for _, r := range s.references(n.body.Member(key)) {
				n.refers[name] = append(n.refers[name], r.to)
				r.to.addUser(u)
			}
		}
	}
	// An instance that slid has the past of the one whose place it takes, and the others there have none.
	formerly := map[addr.Instance]*plan.Change{}
	for _, shift := range shifts {
		for _, instance := range shift.Affected {
			formerly[instance] = &plan.Change{}
		}
		for _, pair := range shift.Pairs {
			formerly[pair.To] = s.Index.Change(pair.From)
		}
	}
	for _, change := range s.Plan.Changes {
		past := change
		if slid := formerly[change.Addr]; slid != nil {
			past = slid
		}
		if stored := s.stored(past); change.Deposed == "" && change.Action != plan.NoOp && change.After != nil && stored != nil {
			s.addSurvivor(&user{instance: change.Addr, body: s.planned.Body(change.Addr), stored: stored.Value(), dependencies: stored.Dependencies})
		}
	}
	for _, change := range s.Plan.Outputs {
		if output := s.Config.Root.Outputs[change.Name]; change.Action == plan.Update && output != nil && output.Value != nil {
			u := &user{output: output.Value.Expr, stored: change.Before.Value()}
			u.body = u.evaluate(s.planned)
			s.addSurvivor(u)
		}
	}
}

// stored returns a change's object as the last apply left it, or nil.
func (s *scene) stored(change *plan.Change) *plan.Object {
	if change.Action == plan.Create {
		return nil
	}
	if previous := s.Plan.Previous[change.Addr]; previous != nil && (change.Before == nil || len(previous.Dependencies) > 0) {
		return previous
	}
	return change.Before
}

func (s *scene) addSurvivor(u *user) {
	references := s.references(u.body)
	for _, r := range references {
		r.to.addUser(u)
	}
	if len(references) > 0 {
		s.survivors = append(s.survivors, u)
	}
}

func (n *newObject) addUser(u *user) {
	if len(n.users) == 0 || n.users[len(n.users)-1] != u {
		n.users = append(n.users, u)
	}
}

// A use is a smallest part of a user that refers to new objects, with what that part stored.
type use struct {
	user       *user
	path       plan.Path
	references []reference
	stored     cty.Value
	// edits are the user's other strings that change.
	edits *[]edit
}

// observe splits a user into its uses.
func (m *matching) observe(u *user, stored cty.Value) {
	m.split(use{user: u, stored: stored, edits: new([]edit)}, u.body)
}

func (m *matching) split(whole use, n *trace.Node) {
	if whole.references = m.references(n); len(whole.references) == 0 {
		if e := (edit{textOf(whole.stored), textOf(n.Value())}); e.stored != e.wanted && !masked(whole.stored) && !m.isTag(whole.user.instance.Type, whole.path) {
			*whole.edits = append(*whole.edits, e)
		}
		return
	}
	part := func(key addr.Key, stored cty.Value) {
		next := whole
		next.path, next.stored = whole.path.With(key), stored
		m.split(next, n.Member(key))
	}
	if n.IsMapping() && value.IsMapping(whole.stored) {
		for _, key := range n.Keys() {
			part(key, value.At(whole.stored, key))
		}
	} else if partners := matchElements(n, whole.stored); partners != nil {
		for i, key := range n.Keys() {
			part(key, partners[i])
		}
	} else if !value.Empty(whole.stored) {
		m.uses = append(m.uses, whole)
	}
}

// matchElements finds the stored element of each member of a sequence by what is known of the
// member, since positions mean nothing in a set. It is nil unless each has exactly one.
func matchElements(n *trace.Node, stored cty.Value) []cty.Value {
	elements := value.Elements(stored)
	switch {
	case !n.IsSequence() || len(elements) == 0 || len(elements) > maxElements || n.Len() > maxElements:
		return nil
	case len(elements) == 1 && n.Len() == 1:
		return elements
	}
	var partners []cty.Value
	for _, member := range n.Members() {
		fitting := slices.DeleteFunc(slices.Clone(elements), func(element cty.Value) bool { return !holdsKnownParts(element, member.Value()) })
		if len(fitting) != 1 {
			return nil
		}
		partners = append(partners, fitting[0])
	}
	return partners
}

func holdsKnownParts(stored, wanted cty.Value) bool {
	for key, member := range value.Members(wanted) {
		if !holdsKnownParts(value.At(stored, key), member) {
			return false
		}
	}
	return value.IsCollection(wanted) || !wanted.IsKnown() || wanted.IsNull() || value.Alike(stored, wanted)
}
