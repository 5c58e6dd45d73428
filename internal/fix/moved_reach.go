package fix

import (
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// A refactor is all the renames of a plan. It says how much one moved block may cover.
type refactor struct {
	*stack
	newAddress, oldAddress map[addr.Instance]addr.Instance
	// ambiguous holds the blocks of which some instance is in a tie.
	ambiguous map[addr.Resource]bool
	// under lists the plan's objects by each step of their address, with its key and without.
	under   map[endpoint][]*plan.Change
	reaches map[statement]*reach
}

// An endpoint is one side of a moved block. Where neither side has a key, each stands for all instances.
type endpoint struct {
	address string
	whole   bool
}

// A reach is what a moved block does to the objects that it carries along without a pair.
type reach struct{ effects }

func (s *stack) refactor() *refactor {
	if s.renames != nil {
		return s.renames
	}
	r := &refactor{
		stack: s, newAddress: map[addr.Instance]addr.Instance{}, oldAddress: map[addr.Instance]addr.Instance{},
		ambiguous: map[addr.Resource]bool{}, under: map[endpoint][]*plan.Change{}, reaches: map[statement]*reach{},
	}
	for _, c := range s.Causes {
		if c.Tie != nil {
			for _, instance := range slices.Concat(c.Tie.Old, c.Tie.New) {
				r.ambiguous[instance.Resource] = true
			}
		}
	}
	for _, c := range s.Causes {
		for _, move := range c.Moves {
			if !c.Shifted && !r.tied(move) {
				r.newAddress[move.From], r.oldAddress[move.To] = move.To, move.From
			}
		}
	}
	for _, change := range s.Plan.Changes {
		if change.Addr.Mode != addr.Managed {
			continue
		}
		for _, step := range change.Addr.Steps() {
			for _, at := range []endpoint{{step.Declaration.String(), true}, {step.String(), false}} {
				r.under[at] = append(r.under[at], change)
			}
		}
	}
	s.renames = r
	return r
}

func (r *refactor) tied(move cause.Move) bool {
	return r.ambiguous[move.From.Resource] || r.ambiguous[move.To.Resource]
}

// widest states a move as that of a module call, a module instance, a block or one instance:
// the first that gives every object under it the right address. The reach is nil for the last.
func (r *refactor) widest(move cause.Move) (statement, *reach) {
	from, to := move.From.Steps(), move.To.Steps()
	outer, inner := 0, 0
	for outer < min(len(from), len(to))-1 && from[outer] == to[outer] && r.editable(to[outer+1].In) {
		outer++
	}
	for outer+inner < min(len(from), len(to))-1 && addr.Relative(from[len(from)-1-inner:]) == addr.Relative(to[len(to)-1-inner:]) {
		inner++
	}
	for _, start := range slices.Compact([]int{outer, 0}) {
		for cut := inner; cut >= 0; cut-- {
			old, fresh := from[start:len(from)-cut], to[start:len(to)-cut]
			forms := [][2][]addr.Step{{old, fresh}}
			if old[len(old)-1].Key == fresh[len(fresh)-1].Key {
				forms = slices.Insert(forms, 0, [2][]addr.Step{withoutLastKey(old), withoutLastKey(fresh)})
			}
			for _, form := range forms {
				// Which key an object had is a fact of this state, and no module can state it for all its callers.
				if start > 0 && slices.ContainsFunc(form[0], func(step addr.Step) bool { return !step.Key.IsNone() }) {
					continue
				}
				st := statement{in: old[0].In.Static(), from: addr.Relative(form[0]), to: addr.Relative(form[1])}
				if reached := r.reachOf(st); reached != nil {
					st.about = move.To.Resource
					return st, reached
				}
			}
		}
	}
	return statementOf(move), nil
}

func (r *refactor) editable(in addr.Module) bool {
	module := r.Config.Module(in)
	return module != nil && !module.Downloaded
}

func withoutLastKey(steps []addr.Step) []addr.Step {
	steps = slices.Clone(steps)
	steps[len(steps)-1].Key = addr.Key{}
	return steps
}

// reachOf follows a statement through every instance of its module's source. It is nil where the
// statement would not take effect, or would give some object an address that is not its own.
func (r *refactor) reachOf(st statement) *reach {
	if known, asked := r.reaches[st]; asked {
		return known
	}
	found := &reach{}
	carried := map[addr.Instance]bool{}
	whole := !strings.HasSuffix(st.from, "]") && !strings.HasSuffix(st.to, "]")
	for _, home := range r.instancesOfSource(r.Config.Module(st.in)) {
		from, to := addr.Declaration{In: home, Name: st.from}.String(), addr.Declaration{In: home, Name: st.to}.String()
		if !r.carry(endpoint{from, whole}, endpoint{to, whole}, found, carried) {
			found = nil
			break
		}
	}
	if found != nil {
		found.readdresses = append(found.readdresses, func(i addr.Instance) bool { return carried[i] })
	}
	r.reaches[st] = found
	return found
}

// instancesOfSource lists the instances of every call that shares the module's files.
func (s *stack) instancesOfSource(of *config.Module) []addr.Module {
	var instances []addr.Module
	for _, module := range s.Config.Modules() {
		if module.Dir == of.Dir {
			instances = append(instances, s.world.Modules(module)...)
		}
	}
	return instances
}

func (r *refactor) carry(from, to endpoint, found *reach, carried map[addr.Instance]bool) bool {
	arriving := map[addr.Instance]bool{}
	for _, old := range r.under[from] {
		target, err := addr.ParseInstance(to.address + old.Addr.String()[len(from.address):])
		if err != nil || old.Action != plan.Delete {
			return false
		}
		arriving[target], carried[old.Addr], carried[target] = true, true, true
		paired, hasPair := r.newAddress[old.Addr]
		_, taken := r.oldAddress[target]
		switch fresh := r.Index.Change(target); {
		case hasPair && paired == target:
		case hasPair || taken || r.ambiguous[old.Addr.Resource]:
			return false
		case fresh == nil:
			found.drops = append(found.drops, old.Addr)
		case r.cannotBecome(old, fresh):
			found.replaces = append(found.replaces, target)
		default:
			return false
		}
	}
	// Terraform moves nothing to an address that is in use, as after an apply that stopped halfway.
	return !slices.ContainsFunc(r.under[to], func(fresh *plan.Change) bool {
		_, hasPair := r.oldAddress[fresh.Addr]
		return fresh.Before != nil || hasPair && !arriving[fresh.Addr]
	})
}

// cannotBecome reports whether the old object would be replaced at the new one's address.
func (r *refactor) cannotBecome(old, fresh *plan.Change) bool {
	if block := r.Config.Resource(fresh.Addr.Resource); block == nil || block.IgnoreAll != nil || len(block.IgnoreChanges) > 0 {
		return false
	}
	for key, after := range value.Members(fresh.After.Value()) {
		name, _ := key.Name()
		_, isPlain := value.Text(after)
		if isPlain && r.Facts.ForcesReplacement(fresh.Addr.Type, name) && !value.Alike(after, value.At(old.Before.Value(), key)) {
			return true
		}
	}
	return false
}
