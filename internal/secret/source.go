package secret

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/trace"
)

const (
	maxLine = 400
	// maxSampled is how many instances of a module are searched for the literals behind its sensitive inputs.
	maxSampled = 200
)

// namedLiteral finds `name = "text"` in HCL, JSON and YAML, and sensitiveCall a literal that is marked on the spot.
var (
	namedLiteral  = regexp.MustCompile(`([\w-]+)"?\s*[=:]\s*("(?:[^"\\]|\\.)*"?|[^\s,{}\[\]()"]+)`)
	sensitiveCall = regexp.MustCompile(`\bsensitive\(\s*["\[{\d<].*`)
	notLiteral    = regexp.MustCompile(`^(true|false|null|[a-z_][\w-]*\.[a-z_].*)$`)
)

// learnConfig finds the literals behind every sensitive variable and output.
func (m *Masker) learnConfig() {
	var world *trace.World
	instances := func(module *config.Module) []addr.Module {
		if world == nil {
			tracer := trace.New(m.config, m.plan)
			if world = tracer.Static(); m.plan != nil {
				world = tracer.Planned()
			}
		}
		all := world.Modules(module)
		return all[:min(len(all), maxSampled)]
	}
	for _, module := range m.config.Modules() {
		for name, variable := range module.Variables {
			if !variable.Sensitive && (!secretName.MatchString(name) || module.Downloaded) {
				continue
			}
			m.hideAssignments(module, variable)
			for _, in := range instances(module) {
				if n := world.Variable(in, name); n != nil && variable.Sensitive {
					m.learn(n.Value())
					m.hideLiterals(n)
				}
			}
		}
		for _, output := range module.Outputs {
			if !output.Sensitive || output.Value == nil {
				continue
			}
			for _, in := range instances(module) {
				if n := world.EvalIn(in, output.Value.Expr); n != nil {
					m.hideLiterals(n)
				}
			}
		}
	}
}

// hideAssignments covers the values that a variable is given, used or not.
func (m *Masker) hideAssignments(module *config.Module, variable *config.Variable) {
	given := []*hclsyntax.Attribute{variable.Default}
	if module.Call == nil {
		for _, file := range m.config.VarFiles {
			given = append(given, file.Values[variable.Name])
		}
	}
	for _, attribute := range given {
		if attribute == nil {
			continue
		}
		v, _ := attribute.Expr.Value(nil)
		if v.IsNull() {
			continue
		}
		if m.hide(attribute.Expr.Range()); variable.Sensitive {
			m.learn(v)
		}
	}
}

func (m *Masker) hideLiterals(n *trace.Node) {
	for _, literal := range n.Literals() {
		if !literal.Value().IsNull() {
			m.hide(literal.Range())
		}
	}
}

func (m *Masker) hide(at hcl.Range) {
	if !slices.Contains(m.ranges[at.Filename], at) {
		m.ranges[at.Filename] = append(m.ranges[at.Filename], at)
	}
}

// Line returns a line of the configuration, trimmed, shortened and masked.
func (m *Masker) Line(file string, number int) string {
	if m.config == nil {
		return ""
	}
	line := []rune(strings.TrimSpace(m.MaskLine(file, number, m.config.Line(file, number))))
	if len(line) > maxLine {
		return string(line[:maxLine-1]) + "…"
	}
	return string(line)
}

// MaskLine masks the text of a line. A column counts graphemes, so a secret is hidden from where
// it can start at the earliest to the end of the line.
func (m *Masker) MaskLine(file string, number int, text string) string {
	line := []rune(text)
	from := len(line)
	for _, at := range m.ranges[file] {
		switch {
		case number == at.Start.Line:
			from = min(from, max(at.Start.Column-2, 0))
		case number > at.Start.Line && number <= at.End.Line:
			from = 0
		}
	}
	if from < len(line) {
		for from < len(line) && line[from] == ' ' {
			from++
		}
		text = string(line[:from]) + Mask
	}
	text = sensitiveCall.ReplaceAllLiteralString(text, "sensitive"+Mask)
	return m.Redact(namedLiteral.ReplaceAllStringFunc(text, func(match string) string {
		parts := namedLiteral.FindStringSubmatch(match)
		if !secretName.MatchString(parts[1]) || notLiteral.MatchString(parts[2]) {
			return match
		}
		return strings.TrimSuffix(match, parts[2]) + Mask
	}))
}
