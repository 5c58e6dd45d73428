package risk

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/value"
)

// lists checks the arguments that list who may do something: grants and allowed address ranges.
func (s *step) lists() {
	seen := map[string]bool{}
	for _, key := range s.differing {
		for _, side := range []cty.Value{s.after, s.before} {
			leaves(value.At(side, key), addr.Path{key}, func(path addr.Path, _ cty.Value) {
				found := s.about(s.change.Addr.TypeName(), path)
				if found.grant == nil && found.allowList == nil || seen[path.Pattern()] {
					return
				}
				seen[path.Pattern()] = true
				if _, isElement := path[len(path)-1].Index(); isElement {
					path = path[:len(path)-1]
				}
				if found.grant != nil {
					s.grant(found.grant, path)
				} else {
					s.allowList(found.allowList, path)
				}
			})
		}
	}
}

// wholeList is the list that holds every element at a path, whatever its position.
func wholeList(path addr.Path) addr.Path { return path[:1] }

func (s *step) grant(rule *grantRule, path addr.Path) {
	var gained, public []string
	had := s.peers().hadAt(path)
	wasPublic := slices.ContainsFunc(textsAt(s.before, path), rules().Everyone.has)
	for _, text := range textsAt(s.after, path) {
		switch {
		case rule.Only.Regexp != nil && !rule.Only.has(text):
		case rule.Kind == Public || rule.Kind == Principal && rules().Everyone.has(text):
			if s.peers().hadAt(path, rule.Per...).counts[along(text, s.after, rule.Per)] == 0 && !anyCovers(had.wildcards, text) {
				public = append(public, text)
			}
		case had.counts[strings.ToLower(text)] > 0 || anyCovers(had.wildcards, text):
		case rule.Kind == Wildcard:
			if rule.Only.has(text) || strings.Contains(text, "*") {
				gained = append(gained, text)
			}
		case !wasPublic:
			gained = append(gained, text)
		}
	}
	if len(public) > 0 {
		s.add(Public, wholeList(path), path.Pattern()+" lets in everyone, as "+s.quote(wholeList(path), public))
	}
	if len(gained) > 0 {
		s.add(rule.Kind, wholeList(path), path.Pattern()+" gains "+s.quote(wholeList(path), gained))
	}
}

func (s *step) allowList(rule *allowListRule, path addr.Path) {
	ranges := func(object cty.Value) (list flows) {
		for _, text := range textsAt(object, path) {
			for entry := range strings.SplitSeq(text, ",") {
				if from := parseSource(strings.TrimSpace(entry)); from.isRange() {
					list = append(list, flow{source: from, ports: allPorts})
				}
			}
		}
		return list
	}
	had, has := ranges(s.before), ranges(s.after)
	// The first entries of a list mostly close what was open to all.
	closed := rule.EmptyAllows == "none" ||
		rule.ClosedBy != "" && slices.ContainsFunc(textsAt(s.before, path[:len(path)-1].With(addr.NameKey(rule.ClosedBy))), rules().FirewallWords.Denies.has)
	if !closed && len(had) == 0 || s.after.IsNull() {
		return
	}
	if rule.EmptyAllows == "all" && len(has) == 0 && value.At(s.after, path[0]).IsWhollyKnown() && !s.plan.Partial() {
		s.add(Network, wholeList(path), path.Pattern()+" becomes empty, which lets in every address")
	}
	var gained []string
	for _, f := range has {
		if f.widens(had, has) {
			gained = append(gained, f.source.text)
		}
	}
	if len(gained) > 0 {
		s.add(Network, wholeList(path), path.Pattern()+" gains "+s.quote(wholeList(path), gained))
	}
}
