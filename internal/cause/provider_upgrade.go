package cause

import (
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/invert"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// ProviderUpgrade means that a new version of a provider plans differently.
const ProviderUpgrade Kind = "provider-upgrade"

var providerUpgradeKind = Definition{
	Name: ProviderUpgrade, Verdict: Review, ProvenBy: evidence.OldVersion,
	Summary: "A new version of a provider plans differently.",
	Detail:  "It lies at the version constraint. It needs the old version, from git, from --base-dir or from marks in the state, and is proven where the change of behaviour is a known one.",
	Example: `aws = {
  source  = "hashicorp/aws"
  version = "~> 5.0" # was 4: outside tags on auto scaling groups are now removed
}
`,
}

// A providerVersion is what is known of the version of a resource's provider.
type providerVersion struct {
	name      string
	then, now Pin
	// moved is set where the base has another version.
	moved bool
	// predates is the change by which the state shows that an older version wrote it, or nil.
	predates *facts.VersionChange
}

func (a *analyzer) providerVersion(ch *instanceChange) *providerVersion {
	if ch.block == nil {
		return &providerVersion{}
	}
	source := ch.block.ProviderSource()
	if a.providers == nil {
		a.providers = map[string]*providerVersion{}
	}
	if v := a.providers[source]; v != nil {
		return v
	}
	_, name, _ := strings.Cut(source, "/")
	v := &providerVersion{name: name, now: VersionsOf(a.Config, nil).Providers[source], predates: a.predated(source)}
	if a.past != nil {
		v.then = a.past.then.Providers[source]
		v.moved = v.now.Moved(v.then)
	}
	a.providers[source] = v
	return v
}

// predated finds an attribute that some version added to its objects, which the last apply did not
// store and the refresh filled in.
func (a *analyzer) predated(source string) *facts.VersionChange {
	for _, drift := range a.Plan.Drift {
		if block := a.block(drift.Addr.Resource); block == nil || block.ProviderSource() != source || drift.Action != plan.Update || a.Plan.Partial() {
			continue
		}
		for _, change := range a.Facts.VersionChanges(drift.Addr.Type) {
			if change.Fills && value.Attr(drift.Before.Value(), change.Argument).IsNull() && !value.Empty(value.Attr(drift.After.Value(), change.Argument)) {
				return &change
			}
		}
	}
	return nil
}

func (v *providerVersion) upgraded() bool { return v.moved || v.predates != nil }

// brings reports whether the upgrade passes the version that made a change.
func (v *providerVersion) brings(change facts.VersionChange) bool {
	return v.moved && change.Between(v.then.number(), v.now.number()) || v.predates != nil && change.Since == v.predates.Since
}

// knownChange returns the change of behaviour that covers a path, and whether the upgrade brings it.
// It returns none that the base's version had already.
func (a *analyzer) knownChange(ch *instanceChange, path plan.Path) (change *facts.VersionChange, brought bool) {
	v := a.providerVersion(ch)
	for _, change := range a.Facts.VersionChanges(ch.Addr.Type) {
		if change.Fills || change.Argument == "" || !strings.HasPrefix(path.Pattern()+".", change.Argument+".") {
			continue
		}
		if v.brings(change) || change.AppliesTo(v.now.number()) && (v.then.number() == "" || a.Base.Guessed) {
			return &change, v.brings(change)
		}
	}
	return nil, false
}

func (a *analyzer) upgradeCause(ch *instanceChange, documented bool, what string) *Cause {
	v := a.providerVersion(ch)
	c := &Cause{
		Kind: ProviderUpgrade, At: v.now.At, Advice: "read the provider's upgrade guide; to keep an old default, write it out",
		Summary: "The " + v.name + " provider is newer than the one that was applied, and plans differently",
	}
	if c.Compared = v.moved; v.moved {
		c.Summary = "The " + v.name + " provider goes from " + v.then.String() + " to " + v.now.String() + ", and plans differently"
	} else {
		c.Evidence = []string{"A version before " + v.predates.Since + " wrote the state: it lacks " + v.predates.Argument}
	}
	if lock := a.Config.Lock(ch.block.ProviderSource()); lock != nil && v.moved && v.then.Constraint == v.now.Constraint {
		c.At = lock.At
	}
	c = a.intern(v.name, c)
	c.grounds |= evidence.OldVersion.If(documented && (v.predates != nil || !a.Base.Guessed))
	c.cite(what)
	return c
}

// providerUpgrade returns the cause for what looks like an edit, if the provider's version changed
// and the suspect's line did not. Otherwise it is nil.
func (a *analyzer) providerUpgrade(ch *instanceChange, l *link, best *invert.Suspect) *Cause {
	if !a.providerVersion(ch).upgraded() || l.path == nil || best != nil && a.past.touched(best) || a.past.plannedToo(ch, l.path) {
		return nil
	}
	unedited := a.past.agrees(ch, l)
	if n := a.at(a.applied, ch, l.path); !unedited && a.past != nil && !a.Base.Guessed && n != nil && a.past.knows(n) {
		return nil
	}
	if change, brought := a.knownChange(ch, l.path); brought {
		return a.upgradeCause(ch, unedited, change.Summary)
	}
	what := l.path.Pattern() + " of " + ch.Addr.Type
	switch {
	case !unedited || !a.providerVersion(ch).moved:
		return nil
	case a.Base.Plan != nil:
		return a.upgradeCause(ch, false, what+" changes, though it is configured as in the older plan, which left it alone")
	case a.at(a.applied, ch, l.path).Value().IsNull():
		return a.upgradeCause(ch, false, what+" changes, though neither configuration sets it")
	}
	return nil
}

// plannedToo reports whether the base's own plan changes an argument as well.
func (p *past) plannedToo(ch *instanceChange, path plan.Path) bool {
	return p != nil && p.Plan != nil && slices.ContainsFunc(p.Plan.Changes, func(old *plan.Change) bool {
		head := path[:min(len(path), 1)]
		return old.Addr == ch.Addr && old.Action != plan.NoOp && !value.Alike(value.At(old.Before.Value(), head...), value.At(old.After.Value(), head...))
	})
}

// upgradeAlone returns the cause for a change that nothing else explains, if a version changed. Otherwise it is nil.
func (a *analyzer) upgradeAlone(ch *instanceChange, path plan.Path) *Cause {
	if ch.block == nil || ch.Action == "" || a.past.plannedToo(ch, path) {
		return nil
	}
	changed := ch.Action == plan.Update || ch.Action == plan.Replace
	change, brought := a.knownChange(ch, path)
	unset := false
	if changed && path != nil {
		n := a.at(a.applied, ch, path)
		unset = n != nil && n.Value().IsNull() && value.At(ch.Before.Value(), path...).IsNull()
	}
	switch {
	case changed && brought:
		return a.upgradeCause(ch, unset || a.past.agrees(ch, &link{path: path}), change.Summary)
	case unset && a.providerVersion(ch).upgraded():
		return a.upgradeCause(ch, false, path.Pattern()+" of "+ch.Addr.Type+" gets a default that the state does not have")
	case a.upgraded(ch.block.Module) && !a.past.agrees(ch, &link{path: path}):
		return a.moduleUpgrade(ch.block.Module, ch.place(path), localName(ch.Addr.Resource)+" changes")
	}
	return nil
}

// noteVersionChange adds to drift that the provider reverts it only since some version.
func (a *analyzer) noteVersionChange(ch *instanceChange, path plan.Path, drift *Cause) {
	change, brought := a.knownChange(ch, path)
	switch {
	case brought && !a.past.plannedToo(ch, path):
		ch.add(&link{path: path, cause: a.upgradeCause(ch, true, change.Summary)})
	case change != nil:
		drift.Evidence = append(drift.Evidence, change.Summary)
	}
}

// fromPast lets the base and the upgrades have their say on a question. It returns the cause where that is no edit of its best suspect.
func (a *analyzer) fromPast(ch *instanceChange, l *link) *Cause {
	a.past.settle(ch, l)
	best := l.question.Best
	if c := a.past.unignored(ch, l); c != nil {
		return c
	}
	if c := a.providerUpgrade(ch, l, best); c != nil || best == nil || best.Kind == invert.Answer {
		return c
	}
	if !best.Module.Downloaded {
		return a.throughUpgrade(ch, l, best)
	}
	// A lookup's old answer holds defaults and positions that its arguments never had.
	if d := a.download(best.Module); ch.Addr.Mode == addr.Managed && a.past.agrees(ch, l) && (d.moved || !a.Base.Guessed && !d.outgrown) {
		c := a.unexplained(ch, l.path)
		c.cite(a.Base.Name + " gives the same value, so the change is not new since then")
		return c
	}
	return nil
}
