package terragrunt

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/value"
)

// A dependency is a dependency block, and those of the same name that it is merged over.
type dependency struct {
	name   string
	blocks []*hclsyntax.Block // in rising precedence
	files  []*file            // of each block
}

func (d *dependency) argument(name string) hclsyntax.Expression {
	for i, block := range slices.Backward(d.blocks) {
		if expr := d.files[i].argument(block.Body, name); expr != nil {
			return expr
		}
	}
	return nil
}

// unitOf gives the directory that the dependency names, relative to this unit, or "".
func (r *reader) unitOf(d *dependency) string {
	dir, known := value.Text(r.value(d.argument("config_path")))
	if !known {
		return ""
	}
	return r.sources.FileName(strings.TrimSuffix(r.unit.absolute(dir), "/"+unitFile))
}

// output names the dependency's output that the value stands for, or is "" for all of them.
func (h *runValue) output() (name string) {
	if len(h.steps) > 1 {
		name, _ = stepName(h.steps[1])
	}
	return name
}

// dependencyObject is what "dependency" names. A file and those that it includes share their blocks.
func (f *file) dependencyObject(at hcl.Range) hclsyntax.Expression {
	r, byName := f.reader, map[string]*dependency{}
	layers := cmp.Or(f.overridden, f.child).layers()
	if !slices.Contains(layers, f) {
		layers = []*file{f}
	}
	for _, layer := range layers {
		for _, block := range blocksOf(layer.body, "dependency") {
			if r.dependencies[block] == nil {
				d := &dependency{name: labelOf(block)}
				if below := byName[d.name]; below != nil && layer.overridden == nil { // an autoinclude's block replaces it whole
					*d = *below
				}
				d.blocks, d.files = append(slices.Clip(d.blocks), block), append(slices.Clip(d.files), layer)
				r.dependencies[block] = d
			}
			byName[labelOf(block)] = r.dependencies[block]
		}
	}
	members := map[string]hclsyntax.Expression{}
	for name, d := range byName {
		members[name] = r.runValue(at, &runValue{what: "dependency." + name, dependency: d})
	}
	return r.object(members, at)
}

// mock gives the expression that stands in for a run value while its dependency has no outputs.
func (r *reader) mock(h *runValue) (hclsyntax.Expression, bool) {
	if h == nil || h.dependency == nil || len(h.steps) == 0 {
		return nil, false
	}
	if first, _ := stepName(h.steps[0]); first != "outputs" {
		return nil, false
	}
	for i, block := range slices.Backward(h.dependency.blocks) {
		if mocks := h.dependency.files[i].argument(block.Body, "mock_outputs"); mocks != nil {
			if expr := r.traverse(mocks, h.steps[1:], mocks.Range()); r.value(expr).IsWhollyKnown() {
				return expr, true
			}
		}
	}
	return nil, false
}

var placeholder = regexp.MustCompile(`(?i)mock|fake|dummy|placeholder|temporary|known.after.apply|0000000|1234567`)

// shortestMockText is the least length at which a mock's text is unlikely to be in a value by chance.
const shortestMockText = 6

func (r *reader) mocks(plannedParts []plannedPart) (found []config.Mock) {
	type match struct {
		config.Mock
		dependency *dependency
	}
	var matches []match
	hasOutputs, distinctive := map[*dependency]bool{}, map[*dependency]bool{}
	for _, filled := range plannedParts {
		for _, h := range r.runValuesIn(filled.expr) {
			expr, mocked := r.mock(h)
			if !mocked || !r.mocksPlans(h.dependency) {
				continue
			}
			d, texts, direct := h.dependency, stringsIn(r.value(expr)), r.runValues[filled.expr] == h
			if !reaches(r.value(expr), filled.planned, direct) {
				hasOutputs[d] = hasOutputs[d] || direct
				continue
			}
			mock := config.Mock{Dependency: d.name, Output: h.output(), Variable: filled.variable, Value: r.value(expr), At: bare(expr).Range(), Use: filled.expr.Range()}
			mock.Certain = r.isTrue(d, "skip_outputs") || slices.ContainsFunc(texts, placeholder.MatchString)
			distinctive[d] = distinctive[d] || mock.Certain || len(texts) > 0
			if !slices.ContainsFunc(matches, func(m match) bool { return m.At == mock.At && m.Use == mock.Use && m.Variable == mock.Variable }) {
				matches = append(matches, match{mock, d})
			}
		}
	}
	for _, m := range matches {
		// Unless they are merged with its state, a dependency gives either all its mocks or none.
		if d := m.dependency; distinctive[d] && (!hasOutputs[d] || m.Certain && r.mergesWithState(d)) {
			found = append(found, m.Mock)
		}
	}
	return found
}

// reaches reports whether a planned value is the mock or, where it is computed, holds its text.
func reaches(mock, planned cty.Value, direct bool) bool {
	if direct {
		document, isJSON := value.Document(planned)
		return value.Same(mock, planned) || isJSON && value.Same(mock, document)
	}
	all := strings.Join(stringsIn(planned), "\x00")
	return slices.ContainsFunc(stringsIn(mock), func(text string) bool {
		return (len(text) >= shortestMockText || placeholder.MatchString(text)) && strings.Contains(all, text)
	})
}

func (r *reader) isTrue(d *dependency, name string) bool {
	return r.value(d.argument(name)).RawEquals(cty.True)
}

func (r *reader) mocksPlans(d *dependency) bool {
	commands := stringsIn(r.value(d.argument("mock_outputs_allowed_terraform_commands")))
	return len(commands) == 0 || slices.Contains(commands, "plan") || r.isTrue(d, "skip_outputs")
}

func (r *reader) mergesWithState(d *dependency) bool {
	strategy, given := value.Text(r.value(d.argument("mock_outputs_merge_strategy_with_state")))
	return given && strategy != "no_merge" || r.isTrue(d, "mock_outputs_merge_with_state")
}
