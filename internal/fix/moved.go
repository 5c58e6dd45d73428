package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/fix/edit"
	"github.com/tfblame/tfblame/internal/plan"
)

// A statement is one moved block. Its addresses are relative to the module that holds it.
type statement struct {
	in       addr.Module
	from, to string
	about    addr.Resource
}

// keepAddress offers moved blocks: as few as possible in the module that owns them, and else one
// for each instance in the root.
func (s *stack) keepAddress(c *cause.Cause) []*Candidate {
	if c.Shifted {
		return []*Candidate{s.rekey(c)}
	}
	var retyped []*Candidate
	var compact, explicit []statement
	for _, move := range c.Moves {
		if move.From.Type != move.To.Type {
			retyped = append(retyped, s.retype(move, "id"))
		}
		compact = append(compact, s.widest(move, c.Moves))
		explicit = append(explicit, statement{addr.Module{}, move.From.String(), move.To.String(), move.To.Resource})
	}
	return []*Candidate{s.movedBlocks(c.Moves, compact), s.movedBlocks(c.Moves, explicit), combine(retyped...)}
}

// widest states a move as that of a whole module, a whole block or one instance.
func (s *stack) widest(move cause.Move, all []cause.Move) statement {
	from, to := move.From, move.To
	in := commonModule(from.Module, to.Module)
	for module := s.Config.Module(in); !in.IsRoot() && (module == nil || module.Downloaded); module = s.Config.Module(in) {
		in, _, _ = in.Split()
	}
	strip := func(address string) string {
		if in.IsRoot() {
			return address
		}
		return strings.TrimPrefix(address, in.String()+".")
	}
	if oldCall, newCall, ok := renamedCall(from, to); ok && in.Contains(oldCall) && in.Contains(newCall) && s.vacated(oldCall) && s.fresh(newCall) {
		return statement{in.Static(), strip(oldCall.String()), strip(newCall.String()), to.Resource}
	}
	keepsKeys := !slices.ContainsFunc(all, func(other cause.Move) bool {
		return other.From.Resource == from.Resource && (other.To.Resource != to.Resource || other.From.Key != other.To.Key)
	})
	if keepsKeys && s.Config.Resource(from.Resource) == nil {
		return statement{in.Static(), strip(from.Resource.String()), strip(to.Resource.String()), to.Resource}
	}
	return statement{in.Static(), strip(from.String()), strip(to.String()), to.Resource}
}

func commonModule(a, b addr.Module) addr.Module {
	for !a.Contains(b) {
		a, _, _ = a.Split()
	}
	return a
}

// renamedCall returns the two module instances whose names alone tell the addresses apart.
func renamedCall(from, to addr.Instance) (oldCall, newCall addr.Module, ok bool) {
	if local(from.Resource) != local(to.Resource) || from.Key != to.Key {
		return oldCall, newCall, false
	}
	oldCall, newCall = from.Module, to.Module
	for !oldCall.IsRoot() && !newCall.IsRoot() {
		oldParent, oldName, oldKey := oldCall.Split()
		newParent, newName, newKey := newCall.Split()
		if oldName != newName || oldKey != newKey {
			return oldCall, newCall, !oldCall.Contains(newCall) && !newCall.Contains(oldCall)
		}
		oldCall, newCall = oldParent, newParent
	}
	return oldCall, newCall, false
}

// vacated reports whether the plan keeps nothing in the module instance.
func (s *stack) vacated(module addr.Module) bool {
	return !slices.ContainsFunc(s.Plan.Changes, func(c *plan.Change) bool { return module.Contains(c.Addr.Module) && c.After != nil })
}

// fresh reports whether the module instance has no object yet.
func (s *stack) fresh(module addr.Module) bool {
	return !slices.ContainsFunc(s.Plan.Changes, func(c *plan.Change) bool { return module.Contains(c.Addr.Module) && c.Before != nil })
}

func (s *stack) movedBlocks(moves []cause.Move, statements []statement) *Candidate {
	involved := map[addr.Instance]bool{}
	var pairs []string
	for _, move := range moves {
		involved[move.From], involved[move.To] = true, true
	}
	for _, statement := range statements {
		pairs = append(pairs, statement.from+" to "+statement.to)
	}
	ops := s.writeMoves(statements)
	if len(ops) == 0 {
		return nil
	}
	return &Candidate{
		Title: "Record the move of " + list(pairs), Ops: ops,
		effects: effects{neutral: true, readdresses: []func(addr.Instance) bool{func(i addr.Instance) bool { return involved[i] }}},
	}
}

// writeMoves returns ops that add the statements, or nil if a module has no file for them.
func (s *stack) writeMoves(statements []statement) []edit.Op {
	var afters []edit.After
	written := map[statement]bool{}
	for _, st := range statements {
		module := s.Config.Module(st.in)
		key := statement{in: st.in, from: st.from, to: st.to}
		if written[key] {
			continue
		}
		written[key] = true
		anchor, ok := s.anchor(module, st.about)
		if !ok {
			return nil
		}
		text := fmt.Sprintf("moved {\nfrom = %s\nto = %s\n}", st.from, st.to)
		if i := slices.IndexFunc(afters, func(a edit.After) bool { return a.Block == anchor }); i < 0 {
			afters = append(afters, edit.After{Block: anchor, Text: text})
		} else if !strings.Contains(afters[i].Text, text) {
			afters[i].Text += "\n\n" + text
		}
	}
	var ops []edit.Op
	for _, after := range afters {
		ops = append(ops, after)
	}
	return ops
}
