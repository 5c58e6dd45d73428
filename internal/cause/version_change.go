package cause

import (
	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/evidence"
)

// A versionChange is what the base and the history say of one provider's or module's version.
type versionChange struct {
	then, now evidence.Pin
	// moved is set where revision has another version, and named where the user named that revision.
	moved, named bool
	// steady is set where a base or the history can speak, and shows no other version.
	steady   bool
	revision *evidence.Revision
	found    evidence.Finding
}

// versionChange looks for another version in the base, and then in the commits that may be pending.
func (a *analyzer) versionChange(pinIn func(evidence.Versions) (evidence.Pin, bool)) (v versionChange) {
	v.now, _ = pinIn(evidence.VersionsOf(a.Config, nil))
	v.found = a.History.Search(evidence.Question{Blocks: []addr.Resource{{}}, OwnBranch: true, Read: func(r *evidence.Revision) evidence.Reading {
		pin, has := pinIn(r.Versions())
		return evidence.Reading{Text: pin.Source + " " + pin.Constraint + " " + pin.Exact, Gives: has && v.now.Moved(pin), Absent: !has}
	}})
	// One sign that the commit was applied is enough: nobody adopts a live value by way of an upgrade.
	if v.found.Revision != nil && !v.found.Disputed {
		v.then, _ = pinIn(v.found.Revision.Versions())
		v.moved, v.revision = true, v.found.Revision
	} else {
		v.steady, v.found = v.found.Testimony != evidence.Silent, evidence.Finding{}
	}
	p := a.past
	if p == nil {
		return v
	}
	versions := p.Versions()
	if p.Plan != nil && p.Plan.Snapshot == nil && p.Config == a.Config {
		versions = evidence.VersionsOf(nil, p.Plan)
	}
	if then, has := pinIn(versions); has && (v.now.Moved(then) || !v.moved) {
		v.then, v.revision, v.moved = then, p.Revision, v.now.Moved(then)
		v.named, v.steady = v.moved, !v.moved
	}
	return v
}

// sourceMoved reports whether a Terragrunt unit may have had another source at the last apply.
func (a *analyzer) sourceMoved() bool {
	source := func(cfg *config.Config) string {
		if cfg.Terragrunt == nil || cfg.Terragrunt.Source == nil {
			return ""
		}
		at := cfg.Terragrunt.Source.SrcRange
		return cfg.Line(at.Filename, at.Start.Line)
	}
	found := a.History.Search(evidence.Question{Blocks: []addr.Resource{{}}, OwnBranch: true, Read: func(r *evidence.Revision) evidence.Reading {
		text := source(r.Config)
		return evidence.Reading{Text: text, Gives: text != "" && text != source(a.Config), Absent: text == ""}
	}})
	return found.Testimony != evidence.Refutes
}
