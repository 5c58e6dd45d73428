package compare

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/explain"
	"github.com/tfblame/tfblame/internal/history"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/report"
	"github.com/tfblame/tfblame/internal/secret"
	"github.com/tfblame/tfblame/internal/value"
)

type runs struct{ older, newer *explain.Analysis }

func (r runs) differences() []report.RunDifference {
	return slices.Concat(r.versions(), r.files(), r.inputs(), r.answers(), r.waits(), r.drift())
}

// ownConfiguration reports whether the older plan's configuration is at hand, and not just the present one again.
func (r runs) ownConfiguration() bool {
	return r.older.Config != nil && r.newer.Config != nil && !r.older.Borrowed
}

func (r runs) versions() (found []report.RunDifference) {
	if old, now := r.older.Plan.Version, r.newer.Plan.Version; old != "" && now != "" && old != now {
		found = append(found, report.RunDifference{Kind: "terraform", Summary: "The version of Terraform or OpenTofu", Before: old, After: now})
	}
	old, now := evidence.VersionsOf(nil, r.older.Plan), evidence.VersionsOf(r.newer.Config, r.newer.Plan)
	if r.ownConfiguration() {
		old = evidence.VersionsOf(r.older.Config, nil)
	}
	add := func(kind string, old, now map[string]evidence.Pin) {
		for _, name := range slices.Sorted(maps.Keys(now)) {
			if then, known := old[name]; known && now[name].Moved(then) {
				found = append(found, report.RunDifference{
					Kind: kind, Summary: "The version of " + name, Before: then.String(), After: now[name].String(), Location: explain.Locate(r.newer.Secrets, now[name].At),
				})
			}
		}
	}
	add("provider", old.Providers, now.Providers)
	add("module", old.Modules, now.Modules)
	return found
}

// files names the user's own files that differ, each at its first edited line.
func (r runs) files() (found []report.RunDifference) {
	if !r.ownConfiguration() {
		return nil
	}
	old, now := r.older.Config.Sources, r.newer.Config.Sources
	for _, name := range union(old, now) {
		if strings.HasPrefix(name, ".terraform") || bytes.Equal(old[name], now[name]) || !strings.Contains(name, ".tf") && !strings.Contains(name, ".tofu") {
			continue
		}
		difference := report.RunDifference{Kind: "configuration", Summary: name + " is edited"}
		switch diff := history.Compare(old[name], now[name]); {
		case !diff.Differs():
			continue
		case old[name] == nil:
			difference.Summary = name + " is new"
		case now[name] == nil:
			difference.Summary = name + " is gone"
		default:
			difference.Location = &report.Location{File: name, Line: diff.First()}
		}
		found = append(found, difference)
	}
	return found
}

func union[V []byte | cty.Value](a, b map[string]V) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Keys(a)), slices.Collect(maps.Keys(b))))))
}

func (r runs) inputs() (found []report.RunDifference) {
	old, now := r.older.Plan, r.newer.Plan
	for _, name := range union(old.Variables, now.Variables) {
		before, had := old.Variables[name]
		after, has := now.Variables[name]
		// Only plan JSON lists the variables that are left at their defaults.
		if had != has && old.Form != now.Form || had && has && value.Alike(before, after) {
			continue
		}
		hidden := r.older.Secrets.HidesVariable(name) || r.newer.Secrets.HidesVariable(name)
		difference := report.RunDifference{Kind: "variable", Summary: "var." + name, Before: "(not set)", After: "(not set)"}
		var path plan.Path
		if had && has && !hidden {
			path = firstDifference(before, after)
			difference.Summary = r.redact(slices.Concat(plan.Attr("var", name), path).String())
		}
		show := func(v cty.Value) string {
			if hidden {
				return secret.Mask
			}
			return r.show(&plan.Change{}, slices.Concat(plan.Attr(name), path), value.At(v, path...))
		}
		if had {
			difference.Before = show(before)
		}
		if has {
			difference.After = show(after)
		}
		found = append(found, difference)
	}
	return found
}

// firstDifference leads to the first part in which two values differ, past the id that most lookups derive from the rest.
func firstDifference(a, b cty.Value) (path plan.Path) {
	if !value.IsMapping(a) || !value.IsMapping(b) {
		return nil
	}
	for _, side := range []cty.Value{b, a} {
		for key := range value.Members(side) {
			if x, y := value.At(a, key), value.At(b, key); !value.Alike(x, y) && (path == nil || path.Head() == "id") {
				path = append(plan.Path{key}, firstDifference(x, y)...)
			}
		}
	}
	return path
}

func (r runs) redact(text string) string { return r.older.Secrets.Redact(r.newer.Secrets.Redact(text)) }

// show masks what either run holds to be secret.
func (r runs) show(change *plan.Change, path plan.Path, v cty.Value) string {
	if shown := r.newer.Secrets.Show(change, path, v); shown == r.older.Secrets.Show(change, path, v) {
		return shown
	}
	return secret.Mask
}

func (r runs) answers() (found []report.RunDifference) {
	for instance, now := range r.newer.Plan.Prior {
		old := r.older.Plan.Prior[instance]
		if instance.Mode != addr.Data || old == nil || r.newer.Facts.Traits(instance.TypeName()).Pure {
			continue
		}
		path := firstDifference(old.Value(), now.Value())
		before, after := value.At(old.Value(), path...), value.At(now.Value(), path...)
		// An attribute that only one provider version has is no new answer.
		if path == nil || len(path) == 1 && (before.IsNull() || after.IsNull()) {
			continue
		}
		answer := &plan.Change{Addr: instance, Before: old, After: now}
		found = append(found, report.RunDifference{
			Kind: "data", Summary: instance.String() + " answers with another " + r.redact(path.String()),
			Before: r.show(answer, path, before), After: r.show(answer, path, after), Location: r.header(instance),
		})
	}
	slices.SortFunc(found, func(a, b report.RunDifference) int { return cmp.Compare(a.Summary, b.Summary) })
	return found
}

func (r runs) header(instance addr.Instance) *report.Location {
	if r.newer.Config != nil {
		if block := r.newer.Config.Resource(instance.Resource); block != nil {
			return explain.Locate(r.newer.Secrets, block.Header)
		}
	}
	return nil
}

// waits names the pending changes that put off a lookup which the older run made while planning.
func (r runs) waits() (found []report.RunDifference) {
	waited := map[addr.Instance]bool{}
	for _, explained := range r.older.Changes {
		waited[explained.Change.Addr] = true
	}
	for _, c := range r.newer.Causes {
		if i := slices.IndexFunc(c.Lookups, func(lookup addr.Instance) bool { return !waited[lookup] }); i >= 0 && c.Awaited != nil {
			found = append(found, report.RunDifference{
				Kind: "dependency", Location: explain.Locate(r.newer.Secrets, c.At),
				Summary: c.Lookups[i].String() + " now waits for the pending change to " + c.Awaited.Addr.String(),
			})
		}
	}
	return found
}

// drift names the blocks whose live objects changed between the runs, where the newer plan reverts that.
func (r runs) drift() (found []report.RunDifference) {
	for _, c := range r.newer.Causes {
		if c.Kind != cause.Drift || len(c.Starts) == 0 {
			continue
		}
		instance, path := c.Starts[0].Change.Addr, c.Starts[0].Path
		head := path[:min(len(path), 1)]
		old, now := r.older.Plan.Prior[instance], r.newer.Plan.Prior[instance]
		if old != nil && (now == nil || !value.Alike(value.At(old.Value(), head...), value.At(now.Value(), head...))) && !r.upgradedSince(c) {
			found = append(found, report.RunDifference{Kind: "drift", Summary: instance.String() + " changed outside this configuration", Location: r.header(instance)})
		}
	}
	return found
}

// upgradedSince reports whether a new provider shares in the drift's change. The old one may not have read the value at all.
func (r runs) upgradedSince(drift *cause.Cause) bool {
	return slices.ContainsFunc(r.newer.Causes, func(c *cause.Cause) bool {
		return c.Kind == cause.ProviderUpgrade && slices.Contains(c.Changes, drift.Starts[0].Change)
	})
}
