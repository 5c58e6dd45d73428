package cause

import (
	"strings"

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
	name string
	versionChange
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
	v := &providerVersion{name: name, predates: a.predated(source), versionChange: a.versionChange(func(v evidence.Versions) (evidence.Pin, bool) {
		pin, has := v.Providers[source]
		return pin, has
	})}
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
	return v.moved && change.Between(v.then.Number(), v.now.Number()) || v.predates != nil && change.Since == v.predates.Since
}

// knownChange returns the change of behaviour that covers a path, and whether the upgrade brings it.
// It returns none that the base's version had already.
func (a *analyzer) knownChange(ch *instanceChange, path plan.Path) (change *facts.VersionChange, brought bool) {
	v := a.providerVersion(ch)
	for _, change := range a.Facts.VersionChanges(ch.Addr.Type) {
		if change.Fills || change.Argument == "" || !strings.HasPrefix(path.Pattern()+".", change.Argument+".") {
			continue
		}
		if v.brings(change) || change.AppliesTo(v.now.Number()) && (v.then.Number() == "" || a.past == nil) {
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
	if c.inBase = v.named; v.moved {
		c.Summary = "The " + v.name + " provider goes from " + v.then.String() + " to " + v.now.String() + ", and plans differently"
	} else {
		c.Evidence = []string{"A version before " + v.predates.Since + " wrote the state: it lacks " + v.predates.Argument}
	}
	if lock := a.Config.Lock(ch.block.ProviderSource()); lock != nil && v.moved && v.then.Constraint == v.now.Constraint {
		c.At = lock.At
	}
	c = a.intern(v.name, c)
	c.grounds |= evidence.OldVersion.If(documented && (v.predates != nil || v.named))
	c.cite(what)
	a.blame(c, &v.found)
	return c
}

// providerUpgrade returns the cause for what looks like an edit, if the provider's version changed
// and the suspect's line did not. Otherwise it is nil.
func (a *analyzer) providerUpgrade(ch *instanceChange, l *link, best *invert.Suspect) *Cause {
	if l.path == nil || l.confirmed || !a.providerVersion(ch).upgraded() || best != nil && touched(l.revision(), best) || a.plannedToo(ch, l.path) {
		return nil
	}
	unedited := a.agrees(a.providerVersion(ch).revision, ch, l.path)
	if n := a.at(a.applied, ch, l.path); !unedited && a.past != nil && n != nil && a.records(a.past.Revision, n) {
		return nil
	}
	if change, brought := a.knownChange(ch, l.path); brought {
		return a.upgradeCause(ch, unedited, change.Summary)
	}
	what := l.path.Pattern() + " of " + ch.Addr.Type
	switch {
	case !unedited || !a.providerVersion(ch).moved:
		return nil
	case a.past != nil && a.past.Plan != nil:
		return a.upgradeCause(ch, false, what+" changes, though it is configured as in the older plan, which left it alone")
	case a.at(a.applied, ch, l.path).Value().IsNull():
		return a.upgradeCause(ch, false, what+" changes, though neither configuration sets it")
	}
	return nil
}

// upgradeAlone returns the cause for a change that nothing else explains, if a version changed. Otherwise it is nil.
func (a *analyzer) upgradeAlone(ch *instanceChange, path plan.Path) *Cause {
	if ch.block == nil || ch.Action == "" || a.plannedToo(ch, path) {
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
		return a.upgradeCause(ch, unset || a.agrees(a.providerVersion(ch).revision, ch, path), change.Summary)
	case unset && a.providerVersion(ch).upgraded():
		return a.upgradeCause(ch, false, path.Pattern()+" of "+ch.Addr.Type+" gets a default that the state does not have")
	case a.upgraded(ch.block.Module) && !a.agrees(a.download(ch.block.Module).revision, ch, path):
		return a.moduleUpgrade(ch.block.Module, ch.place(path), localName(ch.Addr.Resource)+" changes")
	}
	return nil
}

// noteVersionChange adds to drift that the provider reverts it only since some version.
func (a *analyzer) noteVersionChange(ch *instanceChange, path plan.Path, drift *Cause) {
	change, brought := a.knownChange(ch, path)
	switch {
	case brought && !a.plannedToo(ch, path):
		ch.add(&link{path: path, cause: a.upgradeCause(ch, true, change.Summary)})
	case change != nil:
		drift.cite(change.Summary)
	}
}

// upgradedProvider is the cause for a difference that no edit explains, where the provider's version changed.
func (a *analyzer) upgradedProvider(d *difference) *Cause {
	what := d.path.Pattern() + " of " + d.ch.Addr.Type + " changes, though no commit changed what the configuration gives for it"
	change, brought := a.knownChange(d.ch, d.path)
	if brought {
		what = change.Summary
	}
	c := a.upgradeCause(d.ch, brought, what)
	if !brought {
		c.cite("The difference may instead be older than the upgrade: the API's own spelling, or a change from outside")
	}
	return c
}
