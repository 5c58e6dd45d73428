package cause

import (
	"bytes"
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/invert"
	"github.com/tfblame/tfblame/internal/plan"
)

// ModuleUpgrade means that the edit lies inside a downloaded module.
const ModuleUpgrade Kind = "module-upgrade"

var moduleUpgradeKind = Definition{
	Name: ModuleUpgrade, Verdict: Review, ProvenBy: evidence.OldVersion | evidence.Blocks,
	Summary: "The edit lies inside a downloaded module.",
	Detail:  "It lies at the call's version or source, and names the lines inside the module. The old version, from git or from --base-dir, proves it, and so does a state with blocks that the module lacks.",
	Example: `module "service" {
  source  = "terraform-aws-modules/ecs/aws//modules/service"
  version = "6.5.0" # was 5.12.1
}
`,
}

const upgradeAdvice = "read the module's notes on upgrading, or pin the version that was applied"

// A download is a downloaded module that the user's own code calls, with all that is inside it.
type download struct {
	*config.Module
	// outgrown is set where the state holds something that only other code can have made.
	outgrown bool
	versionChange
	// kept is set where the base or the history shows that it is the same code.
	kept bool
}

func outermostDownloaded(module *config.Module) *config.Module {
	for module.Call != nil && module.Call.Module.Downloaded {
		module = module.Call.Module
	}
	return module
}

func upgradePlace(module *config.Module) hcl.Range {
	return evidence.CallPlace(outermostDownloaded(module).Call)
}

// download gives what is known of the downloaded module around or equal to the given one.
func (a *analyzer) download(module *config.Module) *download {
	if a.downloads == nil {
		a.downloads = map[*config.Module]*download{}
		a.findOutgrown()
	}
	module = outermostDownloaded(module)
	if a.downloads[module] == nil {
		a.downloads[module] = &download{Module: module}
		a.compareDownload(a.downloads[module])
	}
	return a.downloads[module]
}

// findOutgrown marks the modules that have lost, renamed or moved a block since the last apply.
func (a *analyzer) findOutgrown() {
	lacks := func(resource addr.Resource) {
		if module := a.Config.Module(resource.Module); module != nil && module.Downloaded && a.block(resource) == nil {
			a.download(module).outgrown = true
		}
	}
	for _, change := range a.Plan.Changes {
		if lacks(change.Addr.Resource); change.MovedFrom != nil {
			lacks(change.MovedFrom.Resource)
		}
	}
	for instance := range a.Plan.Previous {
		if instance.Mode == addr.Data {
			lacks(instance.Resource)
		}
	}
}

func (a *analyzer) compareDownload(d *download) {
	d.versionChange = a.versionChange(func(v evidence.Versions) (evidence.Pin, bool) {
		pin, called := v.Modules[d.Addr.String()]
		return pin, called
	})
	ownCopy := false
	if p := a.past; p != nil && p.Config != a.Config && p.Config.Module(d.Addr) != nil {
		ownCopy = p.Tracks(firstFile(p.Config.Module(d.Addr)))
	}
	if ownCopy && a.rewritten(d.Module) {
		d.moved, d.named, d.revision = true, true, a.past.Revision
	}
	d.kept = !d.moved && (ownCopy || d.steady && !d.now.Floats())
}

func firstFile(module *config.Module) string {
	for _, variable := range module.Variables {
		return variable.Header.Filename
	}
	for _, block := range module.Resources {
		return block.Header.Filename
	}
	return ""
}

// rewritten reports whether the base's copy of a module, or of one inside it, has other text.
func (a *analyzer) rewritten(module *config.Module) bool {
	for file, text := range a.Config.Sources {
		if path.Dir(file) == a.Config.FileName(module.Dir) && a.past.Config.Sources[file] != nil && !bytes.Equal(text, a.past.Config.Sources[file]) {
			return true
		}
	}
	for _, call := range module.Calls {
		if call.Child != nil && a.rewritten(call.Child) {
			return true
		}
	}
	return false
}

// upgraded reports whether a module is downloaded, and there is evidence that its code is new.
func (a *analyzer) upgraded(module *config.Module) bool {
	return module.Downloaded && (a.download(module).moved || a.download(module).outgrown)
}

func (a *analyzer) keptVersion(module *config.Module) bool {
	return module.Downloaded && a.download(module).kept && !a.download(module).outgrown
}

// moduleUpgrade is the cause for an edit at inside, which lies in a downloaded module.
func (a *analyzer) moduleUpgrade(module *config.Module, inside hcl.Range, what string) *Cause {
	d := a.download(module)
	name := d.Addr.String()
	c := &Cause{
		Kind: ModuleUpgrade, grounds: evidence.Blocks.If(d.outgrown) | evidence.OldVersion.If(d.moved && d.named), At: upgradePlace(module),
		Summary: "The code of " + name + " is not what was applied",
		Advice:  upgradeAdvice,
	}
	if c.inBase = d.named; d.moved && d.then.String() != d.now.String() {
		c.Summary = name + " goes from " + d.then.String() + " to " + d.now.String()
	} else if d.now.Floats() && !d.moved {
		c.Evidence = []string{"The call does not pin one version, so init can install new code with no edit"}
	}
	c = a.intern("", c)
	a.blame(c, &d.found)
	if inside.Filename != "" {
		what += " (" + strings.TrimPrefix(inside.Filename, a.Config.FileName(packageDir(d.Module))+"/") + ":" + strconv.Itoa(inside.Start.Line) + ")"
	}
	c.cite("In the module: " + what)
	return c
}

// packageDir is where a module's package was unpacked. The module may lie deeper, beside others that it calls.
func packageDir(module *config.Module) string {
	source, _, _ := strings.Cut(config.Text(module.Call.Source), "?")
	return strings.TrimSuffix(module.Dir, "/"+source[min(len(source), strings.LastIndex(source, "//")+2):])
}

// throughUpgrade returns the cause for what looks like an edit of a module's inputs, where the
// module is new and explains it better. Otherwise it is nil. A new default looks just like an input
// that is no longer passed, and a new block like a new element of an input.
func (a *analyzer) throughUpgrade(ch *instanceChange, l *link, best *invert.Suspect) *Cause {
	if ch.block == nil || !a.upgraded(ch.block.Module) || touched(cmp.Or(l.revision(), a.download(ch.block.Module).revision), best) || a.agrees(a.download(ch.block.Module).revision, ch, l.path) {
		return nil
	}
	what := l.path.Pattern() + " of " + localName(ch.Addr.Resource) + " changes"
	switch {
	case l.path == nil && ch.Action == plan.Create && !a.stored().headers[ch.block.Header]:
		what = localName(ch.Addr.Resource) + " is new"
	case l.path == nil && best.Kind == invert.Removed && best.Name == "":
		return nil // an element of the user's own collection
	case (best.Kind == invert.Changed || best.Kind == invert.Given) && l.question.Strong, best.Kind == invert.Added && !a.download(ch.block.Module).moved:
		return nil
	case l.path == nil:
		what = localName(ch.Addr.Resource) + " has other instances"
	}
	return a.moduleUpgrade(ch.block.Module, ch.place(l.path), what)
}

func localName(resource addr.Resource) string {
	resource.Module = addr.Module{}
	return resource.String()
}
