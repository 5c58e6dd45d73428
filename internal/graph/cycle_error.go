package graph

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/facts"
)

// CycleMember is one of the things that Terraform's "Cycle" error lists.
type CycleMember struct {
	// Name is the address as the error gives it, without a note such as "(expand)".
	Name string
	// Instance is zero unless the member is a resource or a data source.
	Instance addr.Instance
	// Destroy marks the destroy of an object, and Deposed one that create_before_destroy puts last.
	Destroy, Deposed bool
}

var (
	// A member ends at a comma or, in later versions, at the end of its line. Keys and notes may hold commas.
	listedMember = regexp.MustCompile(`(?:"(?:[^"\\]|\\.)*"|\([^()]*\)|[^,\n"])+`)
	notedMember  = regexp.MustCompile(`^(.*?)((?: \([^()"]*\))*)$`)
	instanceKey  = regexp.MustCompile(`\[(?:"(?:[^"\\]|\\.)*"|\d+)\]`)
)

// CycleMembers reads the text of a "Cycle" error, which is its summary and its detail. It gives nil
// for any other error.
func CycleMembers(message string) []CycleMember {
	list, isCycle := strings.CutPrefix(strings.TrimSpace(message), "Cycle:")
	if !isCycle {
		return nil
	}
	var members []CycleMember
	for _, text := range listedMember.FindAllString(list, -1) {
		parts := notedMember.FindStringSubmatch(strings.TrimSpace(text))
		if parts == nil || parts[1] == "" {
			continue
		}
		member := CycleMember{Name: parts[1], Destroy: strings.Contains(parts[2], "destroy"), Deposed: strings.Contains(parts[2], "deposed")}
		instance, err := addr.ParseInstance(member.Name)
		if err == nil && !slices.Contains([]string{"var", "local", "output", "provider"}, instance.Type) {
			member.Instance = instance
		}
		members = append(members, member)
	}
	return members
}

// ExplainCycle finds the circle behind a "Cycle" error. recorded gives the blocks that the state lists
// as an object's dependencies; it is nil where the state is not at hand.
func (g *Graph) ExplainCycle(members []CycleMember, known *facts.Facts, recorded func(addr.Instance) []addr.Resource) (Cycle, bool) {
	if slices.ContainsFunc(members, func(m CycleMember) bool { return m.Destroy }) {
		return g.applyCycle(members, recorded)
	}
	for _, edges := range []edgesOf{certainEdges, allEdges} {
		if group := mostNamed(stronglyConnected(g.order, edges), members); group != nil {
			return g.cycleIn(group, edges, known), true
		}
	}
	return Cycle{}, false
}

// mostNamed picks the group with the most of the members in it, or nil if none has any. What lies in
// a module whose source is not at hand counts as the call.
func mostNamed(groups [][]*node, members []CycleMember) (best []*node) {
	named := map[string]bool{}
	for _, member := range members {
		named[instanceKey.ReplaceAllString(member.Name, "")] = true
	}
	most := 0
	for _, group := range groups {
		count := 0
		for _, n := range group {
			inside := func(m CycleMember) bool { return strings.HasPrefix(m.Name, n.String()+".") }
			if named[n.String()] || n.kind == endNode && n.call.Child == nil && slices.ContainsFunc(members, inside) {
				count++
			}
		}
		if count > most {
			best, most = group, count
		}
	}
	return best
}
