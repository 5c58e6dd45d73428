package cause

import (
	"path"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/invert"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// Upstream is an output of another stack. Stack is its directory from the root module, and State
// names its state. Either may be unknown.
type Upstream struct{ Stack, State, Output string }

// stateSettings are the settings that tell one state of a backend from another.
var stateSettings = []plan.Path{
	plan.Attr("bucket"), plan.Attr("storage_account_name"), plan.Attr("container_name"), plan.Attr("organization"),
	plan.Attr("key"), plan.Attr("prefix"), plan.Attr("path"), plan.Attr("workspaces", "name"), plan.Attr("secret_suffix"), plan.Attr("schema_name"),
}

// StateName is the same for a backend block and for a lookup of its state. It is "" for a local
// state, and where the settings do not say.
func StateName(backend, workspace string, settings cty.Value) string {
	var parts []string
	for _, setting := range stateSettings {
		if text, _ := value.Text(value.At(settings, setting...)); text != "" {
			parts = append(parts, text)
		}
	}
	if backend == "cloud" {
		backend = "remote"
	}
	if len(parts) == 0 || backend == "local" {
		return ""
	}
	if workspace != "" && workspace != "default" && backend != "remote" {
		parts[len(parts)-1] += " (" + workspace + ")"
	}
	return backend + ":" + strings.Join(parts, "/")
}

// remoteOutput describes what a terraform_remote_state lookup reads. It is nil for any other source.
func (a *analyzer) remoteOutput(source *trace.Source) (upstream *Upstream, stack string) {
	data := source.Instance
	if data.Type != "terraform_remote_state" || len(source.Path) < 2 {
		return nil, ""
	}
	settings := a.attribute(data, "config")
	if wrapped := value.Attr(settings, "value"); value.IsMapping(wrapped) {
		settings = wrapped
	}
	backend, _ := value.Text(a.attribute(data, "backend"))
	workspace, _ := value.Text(a.attribute(data, "workspace"))
	upstream = &Upstream{State: a.Secrets().Redact(StateName(backend, workspace, settings)), Output: source.Path[1:2].String()}
	file, _ := value.Text(value.Attr(settings, "path"))
	switch file = a.Secrets().Redact(file); {
	case upstream.State != "":
		return upstream, "at " + upstream.State
	case file == "":
		return upstream, "behind " + data.Resource.Static().String()
	case path.Base(file) == "terraform.tfstate" && !path.IsAbs(file):
		upstream.Stack = path.Dir(file)
	}
	return upstream, "at " + path.Clean(file)
}

// supplied returns the cause for an input of a Terragrunt unit that another unit's output gives, or nil.
func (a *analyzer) supplied(best *invert.Suspect) *Cause {
	supply := a.supply(best.At)
	if supply.Output == "" {
		return nil
	}
	return a.intern(supply.From, &Cause{
		Kind: DataChanged, At: best.At, Upstream: &Upstream{Stack: supply.Unit, Output: supply.Output},
		Summary: supply.From + " gives another value than was applied",
		Advice:  "check that the other unit's new output is the one that you want",
	})
}

func (a *analyzer) supply(at hcl.Range) config.Supply {
	for _, file := range a.Config.VarFiles {
		if supply, found := file.Supplied[at]; found {
			return supply
		}
	}
	return config.Supply{}
}

// inputSource says where a value comes from that no file spells out, or is "".
func (a *analyzer) inputSource(best *invert.Suspect) string {
	switch from := a.Config.Passed[best.Name]; {
	case a.supply(best.At).From != "":
		return "The value comes from " + a.supply(best.At).From
	case best.Kind != invert.Given:
		return ""
	case from != "":
		return "The value comes from " + from
	}
	return "No variables file here gives this value, so it comes from -var, -var-file, TF_VAR_" + best.Name + " or a workspace variable"
}

// leaveSource moves a cause out of a Terragrunt unit's remote source, to the line that names the source.
func (a *analyzer) leaveSource(c *Cause) {
	if !config.InSource(c.At.Filename) || a.Config.Terragrunt == nil || a.Config.Terragrunt.Source == nil {
		return
	}
	inside := strings.TrimPrefix(c.At.Filename, config.SourceDir+"/") + ":" + strconv.Itoa(c.At.Start.Line)
	c.At, c.Alternatives = a.Config.Terragrunt.Source.SrcRange, nil
	if c.Kind != Edit || len(a.Plan.Prior) == 0 {
		c.Evidence = append(c.Evidence, "In the module: "+inside)
		return
	}
	c.Evidence = append(c.Evidence, "In the module: "+c.Summary+" ("+inside+")")
	c.Kind, c.Summary, c.Advice = ModuleUpgrade, "The code of the unit's source is not what was applied", upgradeAdvice
}
