package cause

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

const newModuleCode = "the module's version has changed, and git does not hold its old code"

// beyondHistory says why git cannot know what a value was at the last apply, or is "".
func (a *analyzer) beyondHistory(d *difference) string {
	if a.upgraded(d.ch.block.Module) || config.InSource(d.ch.block.Header.Filename) && a.sourceMoved() {
		return newModuleCode
	}
	if d.HidesDrift && d.Planned != cty.NilVal && !d.Node.Varies() && !shows(d.Planned, d.Node.Value()) && !trace.Fits(d.Node, d.Planned) && evidence.Related(d.Node.Value(), d.Planned) == nil {
		return "the plan has another value than the files here give, so it was made with other inputs"
	}
	if file := a.otherVarFile(d); file != "" {
		return file + " gives the stored value, so the last apply may have had that file, which this plan has not"
	}
	return a.unrecordedInput(a.History.Tracks, a.feeding(a.applied, d.Node)...)
}

// otherVarFile names a variables file that the plan does not use and that would explain the difference, or is "".
func (a *analyzer) otherVarFile(d *difference) string {
	for _, suspect := range slices.Concat(d.suspects...) {
		old, plain := "", false
		if suspect.Old != cty.NilVal && d.Related == nil {
			old, plain = value.Text(suspect.Old)
		}
		if !plain {
			continue
		}
		inside := func(attribute *hclsyntax.Attribute) bool {
			return attribute != nil && attribute.SrcRange.Overlaps(suspect.At)
		}
		for _, file := range a.Config.VarFiles {
			for name, attribute := range file.Values {
				variable := a.Config.Root.Variables[name]
				if file.Auto || variable == nil || inside(attribute) {
					continue
				}
				// The files of two environments differ in many a flag and number, so one of those may match by chance.
				rival := isDistinctive(suspect.Old) && slices.ContainsFunc(a.Config.VarFiles, func(used *config.VarFile) bool { return inside(used.Values[name]) })
				if given, _ := attribute.Expr.Value(nil); (rival || inside(variable.Default)) && slices.Contains(value.Texts(given), old) {
					return file.Name
				}
			}
		}
	}
	return ""
}

// unrecordedInput names something behind the values whose past is in no revision, or is "".
func (a *analyzer) unrecordedInput(tracks func(file string) bool, nodes ...*trace.Node) (why string) {
	for _, n := range nodes {
		n.Walk(func(at *trace.Node, _ bool) { why = cmp.Or(why, a.unrecorded(tracks, at)) })
	}
	return why
}

func (a *analyzer) unrecorded(tracks func(file string) bool, n *trace.Node) string {
	file := hashedFile(n)
	if n.Op == trace.OpLiteral || n.Op == trace.OpCollection && n.Expr != nil {
		file = n.Range().Filename
	}
	switch {
	case n.Op == trace.OpSource && n.Source.Kind == trace.Input:
		return "no file here gives var." + n.Source.Name
	case n.Op == trace.OpSource && n.Source.Kind == trace.Unloaded, file != "" && a.upgraded(n.Module()):
		return "git does not hold the old code of " + cmp.Or(n.Module().Addr.String(), "a module")
	case n.Op == trace.OpSource && n.Source.Kind == trace.Environment:
		return "the value depends on where the plan is made"
	case file == "", n.Module().Downloaded, config.InSource(file):
		return ""
	case a.supply(n.Range()).From != "":
		return "the value comes from " + a.supply(n.Range()).From
	case !tracks(file):
		return "git does not track " + file
	}
	return a.overridable(tracks, n.Range())
}

// hashedFile is the file that a call such as filemd5 reads, or "".
func hashedFile(n *trace.Node) string {
	if n.Op != trace.OpCall || !strings.HasPrefix(n.Function, "file") || len(n.Inputs) == 0 {
		return ""
	}
	file, _ := n.Inputs[0].Text()
	return file
}

// overridable says what else may have set the root variable whose value is written at a place, or is "".
func (a *analyzer) overridable(tracks func(file string) bool, at hcl.Range) string {
	remote := a.Plan.Invocation != nil && a.Plan.Invocation.Remote
	for _, name := range slices.Sorted(maps.Keys(a.Config.Root.Variables)) {
		inside := func(attribute *hclsyntax.Attribute) bool { return attribute != nil && attribute.SrcRange.Overlaps(at) }
		defaulted := inside(a.Config.Root.Variables[name].Default)
		for _, file := range a.Config.VarFiles {
			switch {
			case remote && inside(file.Values[name]):
				defaulted = true
			case defaulted && file.Auto && !tracks(file.Name):
				return "git does not track " + file.Name + ", which may have set var." + name
			case defaulted && !file.Auto && a.Plan.Partial() && file.Values[name] != nil:
				return "plan text does not say whether " + file.Name + " gave var." + name + "; name it with --var-file"
			}
		}
		if defaulted && remote {
			return "a workspace variable may set var." + name
		}
	}
	return ""
}
