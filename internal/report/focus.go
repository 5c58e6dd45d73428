package report

import (
	"slices"
	"strings"
)

// focus returns the part of r that concerns the wanted instances, blocks or modules.
func (r *Report) focus(wanted []string) *Report {
	isWanted := func(address string) bool {
		return slices.ContainsFunc(wanted, func(outer string) bool { return Within(address, outer) })
	}
	focused := *r
	focused.Changes = filter(r.Changes, func(c *Change) bool { return isWanted(c.Address) || isWanted(c.Block) })
	focused.Outputs = filter(r.Outputs, func(c *Change) bool { return isWanted(c.Address) })
	addresses, causes := map[string]bool{}, map[string]bool{}
	for _, change := range slices.Concat(focused.Changes, focused.Outputs) {
		addresses[change.Address] = true
		for _, id := range change.Causes {
			causes[id] = true
		}
	}
	concerns := func(address string) bool { return addresses[address] || isWanted(address) }
	focused.Causes = filter(r.Causes, func(c *Cause) bool { return causes[c.ID] })
	focused.Hazards = filter(r.Hazards, func(h *Hazard) bool {
		return concerns(h.Address) || slices.ContainsFunc(h.Related, concerns)
	})
	focused.Findings = filter(r.Findings, func(f *Finding) bool { return concerns(f.Address) })
	focused.Applied = filter(r.Applied, func(a *Applied) bool { return concerns(a.Address) })
	focused.Actions = filter(r.Actions, func(a *Invocation) bool { return concerns(a.Address) || concerns(a.Trigger) })
	focused.Imports = filter(r.Imports, func(i *Import) bool { return concerns(i.Address) })
	focused.Moves = filter(r.Moves, func(m *Move) bool { return concerns(m.Address) || concerns(m.From) })
	focused.Drift = filter(r.Drift, func(d *KeptDrift) bool { return concerns(d.Address) })
	return &focused
}

// Within reports whether address is outer itself, one of its instances, or inside it.
func Within(address, outer string) bool {
	rest, ok := strings.CutPrefix(address, outer)
	return ok && (rest == "" || rest[0] == '[' || rest[0] == '.')
}

func filter[T any](list []T, keep func(*T) bool) []T {
	var kept []T
	for i := range list {
		if keep(&list[i]) {
			kept = append(kept, list[i])
		}
	}
	return kept
}

// groupBy splits list by key, and keeps the order of first appearance.
func groupBy[T any, K comparable](list []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range list {
		k := key(item)
		i, ok := index[k]
		if !ok {
			i = len(groups)
			index[k] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

func pointers[T any](list []T) []*T {
	result := make([]*T, len(list))
	for i := range list {
		result[i] = &list[i]
	}
	return result
}
