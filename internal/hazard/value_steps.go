package hazard

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// Step is one place on the way to an error.
type Step struct {
	Text string
	At   hcl.Range
}

const (
	// maxOrigins is the number of lines past which a value has no origin worth naming.
	maxOrigins = 3
	// maxVisits bounds one walk.
	maxVisits = 2000
	// maxNames bounds the names that are offered in place of a missing one.
	maxNames = 8
)

// walk follows a value back to where it is given.
type walk struct {
	ends   []valueEnd
	visits int
}

// valueEnd is where a value is given, with the references that bring it to the error, the last first.
type valueEnd struct {
	node    *trace.Node
	through []Step
}

func (w *walk) from(n *trace.Node, through []Step) {
	if w.visits++; w.visits > maxVisits || len(w.ends) > maxOrigins {
		return
	}
	if name := referenceIn(n.Expr); name != "" && (len(through) == 0 || through[len(through)-1].At != n.Expr.Range()) {
		through = append(slices.Clip(through), Step{Text: name, At: n.Expr.Range()})
	}
	var next []*trace.Node
	switch {
	case n.Op == trace.OpPass:
		next = []*trace.Node{n.Inner}
	case n.Op == trace.OpCall || n.Op == trace.OpPart:
		next = relevant(n.Inputs)
	case n.Op == trace.OpCollection && n.Failed():
		next = onlyOf(n.Members(), (*trace.Node).Failed)
	}
	if len(next) == 0 && !slices.ContainsFunc(w.ends, func(end valueEnd) bool { return end.node == n || n.Op == trace.OpLiteral && end.node.Expr == n.Expr }) {
		w.ends = append(w.ends, valueEnd{n, through})
	}
	for _, input := range next {
		w.from(input, through)
	}
}

// relevant picks the operands that fail, or else those that come from elsewhere. One that is
// written out beside them, as the 0 of `var.size > 0` is, belongs to the rule.
func relevant(operands []*trace.Node) []*trace.Node {
	if failed := onlyOf(operands, (*trace.Node).Failed); len(failed) > 0 {
		return failed
	}
	return onlyOf(operands, func(n *trace.Node) bool { return n.Expr == nil || len(n.Expr.Variables()) > 0 })
}

// referenceIn names the reference that an expression is, without keys, which may be secret.
func referenceIn(expr hclsyntax.Expression) string {
	traversal, is := expr.(*hclsyntax.ScopeTraversalExpr)
	if !is {
		return ""
	}
	names := []string{traversal.Traversal.RootName()}
	for _, step := range traversal.Traversal[1:] {
		attribute, named := step.(hcl.TraverseAttr)
		if !named {
			break
		}
		names = append(names, attribute.Name)
	}
	return strings.Join(names, ".")
}

// follow adds the steps from where the value at fault is given to the error, and the advice that fits them.
func (s *predictor) follow(h *Hazard, at atFault) {
	if at.evaluate == nil {
		return
	}
	n := at.evaluate()
	if holds, known := n.Truth(); at.rule != "" && known && holds {
		h.Advice = "The files at hand give a value that passes. Look for another in -var, a TF_VAR_ variable or a --var-file, and plan again"
		return
	}
	var w walk
	w.from(n, nil)
	for _, other := range at.others[:min(len(at.others), maxListed)] {
		w.from(other.evaluate(), nil)
	}
	if len(w.ends) > maxOrigins || w.visits > maxVisits {
		return
	}
	for _, end := range w.ends {
		origin, advice := s.origin(end.node, h.Error)
		if origin.Text == "" || len(end.through) == 0 && end.node.Op != trace.OpMissing && h.Range.Start.Line == origin.At.Start.Line {
			continue
		}
		// A run's output does not record the variables, so only the error can confirm what a file gives.
		text, _ := end.node.Text()
		confirmed := !s.Plan.Partial() || at.refuted() || text != "" && strings.Contains(h.Error, text)
		if !confirmed && end.node.Op != trace.OpSource && slices.ContainsFunc(end.through, func(step Step) bool { return strings.HasPrefix(step.Text, "var.") }) {
			origin.Text += ", unless the run was given another"
		}
		origin.Text = s.redact(origin.Text)
		slices.Reverse(end.through)
		h.Steps, h.Advice = slices.Concat(h.Steps, []Step{origin}, end.through), s.redact(advice)
	}
}

// origin says what gives a value, and what to do about it. It quotes no value: the line shows that, masked.
func (s *predictor) origin(n *trace.Node, failure string) (step Step, advice string) {
	switch source := n.Source; {
	case n.Op == trace.OpMissing && n.Within != nil:
		return s.missing(n)
	case n.Op == trace.OpFixed || n.Op == trace.OpMissing:
		return Step{}, ""
	case n.Op != trace.OpSource:
		return Step{Text: "The value is given here", At: n.Range()}, correctTheValue
	case source.Kind == trace.Input:
		how := cmp.Or(s.Config.Passed[source.Name], "-var, a TF_VAR_ variable or a file that tfblame was not given")
		return Step{Text: "var." + source.Name + " is set by " + how, At: source.At}, correctTheValue
	case source.Kind != trace.Attribute && source.Kind != trace.Instances:
		return Step{Text: "The value comes from " + source.Name, At: source.At}, correctTheValue
	}
	source := n.Source
	step.At, step.Text = s.header(source.Instance), "The value comes from "+source.Instance.String()
	if last := len(source.Path) - 1; last >= 0 && strings.Contains(failure, "attribute named "+quotedName(source.Path[last])) {
		step.Text = source.Instance.String() + " has no " + source.Path.String()
		return step, adviceOnMissing(source.Instance)
	}
	return step, "Mend the error, and plan again"
}

func quotedName(key addr.Key) string {
	name, _ := key.Name()
	return `"` + name + `"`
}

func (s *predictor) missing(n *trace.Node) (step Step, advice string) {
	holder := n.Within.Core
	step, advice = Step{Text: "This has no " + plan.Path{n.Key}.String(), At: holder.Range()}, "Correct the key, or add it where the value is given"
	if holder.Op == trace.OpSource && holder.Source.Kind == trace.Attribute {
		source := holder.Source
		step = Step{Text: source.Instance.String() + " has no " + source.Path.With(n.Key).String(), At: s.header(source.Instance)}
		advice = adviceOnMissing(source.Instance)
	}
	if n.Within.Sensitive() {
		return Step{Text: "This lacks the key", At: step.At}, advice
	}
	var names []string
	for _, key := range n.Within.Keys() {
		if name, named := key.Name(); named {
			names = append(names, name)
		}
	}
	wanted, _ := n.Key.Name()
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(value.Resemblance(b, wanted), value.Resemblance(a, wanted)) })
	if len(names) > maxNames {
		names = append(names[:maxNames], "…")
	}
	if len(names) > 0 {
		step.Text += ". It has " + strings.Join(names, ", ")
	}
	return step, advice
}

func adviceOnMissing(instance addr.Instance) string {
	if instance.Mode == addr.Data {
		return "Correct the name. If it is another stack's output, add it there and apply that stack first"
	}
	return "Correct the name"
}

// lacksOfAnswer reports whether n is something that a data source's known answer does not have.
func lacksOfAnswer(n *trace.Node) bool {
	if n.Op != trace.OpMissing || n.Within == nil {
		return false
	}
	holder := n.Within.Core
	return holder.Op == trace.OpSource && holder.Source.Instance.Mode == addr.Data && holder.Source.InPlan()
}

// refusedArgument finds the one argument whose value a provider's error quotes. Nearly every error
// quotes the object's name, so that does not count.
func (s *predictor) refusedArgument(instance addr.Instance, failure plan.Failure) fault {
	block := s.block(instance.Resource)
	if block == nil || s.Planned == nil {
		return fault{}
	}
	words := wordsOf(failure.Summary + " " + failure.Detail)
	var names []string
	for _, attribute := range s.Facts.Identifiers(instance.Type) {
		if argument := block.Body.Attributes[attribute]; argument != nil {
			names = append(names, value.Texts(s.Planned.Eval(instance, argument.Expr).Value())...)
		}
	}
	if fact := s.Facts.UniqueName(instance.Type); fact != nil && block.Body.Attributes[fact.Argument] != nil {
		names = append(names, value.Texts(s.Planned.Eval(instance, block.Body.Attributes[fact.Argument].Expr).Value())...)
	}
	// Providers put the object's id in brackets, ahead of what went wrong.
	if match := quotedID.FindStringSubmatch(failure.Summary); match != nil {
		names = append(names, match[1])
	}
	var found []fault
	for _, expr := range arguments(block.Body) {
		n := s.Planned.Eval(instance, expr)
		if text, _ := n.Text(); isDistinctive(text) && slices.Contains(words, text) && !slices.Contains(names, text) {
			found = append(found, fault{place: expr.Range(), evaluate: func() *trace.Node { return n }})
		}
	}
	if len(found) != 1 {
		return fault{}
	}
	return found[0]
}

// isDistinctive reports whether a value is unlikely to stand in an error by chance, as a plain word or a status code may.
func isDistinctive(text string) bool {
	return len(text) > 3 && strings.ContainsAny(text, "0123456789._-/:")
}

func (s *predictor) header(instance addr.Instance) hcl.Range {
	if block := s.block(instance.Resource); block != nil {
		return block.Header
	}
	return hcl.Range{}
}
