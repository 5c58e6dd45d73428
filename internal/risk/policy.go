package risk

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// policies compares the access policies in each argument that differs.
func (s *step) policies() {
	for _, key := range s.differing {
		path := addr.Path{key}
		before, after := s.policiesAt(s.change, s.before, key), s.policiesAt(s.change, s.after, key)
		if len(before)+len(after) == 0 || rules().FreeForm.has(path.Pattern()) {
			continue
		}
		had, has := before, after
		if s.aboutType(s.change.Addr.TypeName()).setting != nil {
			had, has = s.parentStatements()
		}
		var found gains
		allowed := had.where(func(old statement) bool { return !old.denies })
		for _, now := range after {
			if !now.denies && !slices.ContainsFunc(allowed, func(old statement) bool { return reflect.DeepEqual(old, now) }) {
				found.allow(now, allowed)
			}
		}
		if has != nil && value.At(s.after, key).IsWhollyKnown() {
			found.deny(before, has)
		}
		s.addGains(path, found)
	}
}

// policiesAt reads the statements in an argument: in each text of JSON, or in the blocks of a lookup
// that writes a policy. The list is never nil.
func (f *Finder) policiesAt(change *plan.Change, object cty.Value, key addr.Key) statements {
	list := statements{}
	if rules().PolicyWords.DocumentTypes.has(change.Addr.Type) {
		name, _ := key.Name()
		return append(list, readPolicy(cty.ObjectVal(map[string]cty.Value{name: value.At(object, key)}), false)...)
	}
	leaves(value.At(object, key), nil, func(_ addr.Path, leaf cty.Value) {
		if document, ok := value.Document(leaf); ok {
			list = append(list, readPolicy(document, f.plan.Partial())...)
		}
	})
	return list
}

// parentStatements are those of all the parent's policies, before and after the plan. The
// statements after are nil if some are unknown.
func (s *step) parentStatements() (before, after statements) {
	if s.parent.statements == nil {
		s.parent.statements = &[2]statements{{}, {}}
		unknown := false
		for _, m := range s.parent.members() {
			for key := range value.Members(m.Before.Value()) {
				found := s.policiesAt(m, m.Before.Value(), key)
				s.parent.statements[0] = append(s.parent.statements[0], found...)
				unknown = unknown || len(found) > 0 && !value.At(m.After.Value(), key).IsKnown()
			}
		}
		// An owner is left out here, since it only mirrors the policy that a setting gave it.
		for _, m := range s.parent.settings {
			for key := range value.Members(m.After.Value()) {
				s.parent.statements[1] = append(s.parent.statements[1], s.policiesAt(m, m.After.Value(), key)...)
			}
		}
		if unknown {
			s.parent.statements[1] = nil
		}
	}
	return s.parent.statements[0], s.parent.statements[1]
}

// gains is what a policy newly allows.
type gains struct {
	public, principals, actions, resources []string
	// lifted are conditions that go, values what a condition newly accepts, and undenied actions.
	lifted, values, undenied []string
	// eased are conditions that no longer require their values, and narrowed actions that are denied in fewer cases.
	eased, narrowed []string
	// unsure is set where plan text hides whether a statement allows or denies.
	unsure bool
}

func (g *gains) count() int {
	return len(g.public) + len(g.principals) + len(g.actions) + len(g.resources) + len(g.lifted) + len(g.values) + len(g.eased)
}

func (g *gains) allow(now statement, old statements) {
	start := g.count()
	for _, principal := range now.principals {
		theirs := old.forPrincipal(principal)
		public := rules().Everyone.has(principal) && len(now.conditions) == 0
		if principal != "" && len(theirs) == 0 && !public {
			g.principals = appendNew(g.principals, principal)
		}
		for _, action := range now.actions {
			granted := theirs.forAction(action, now.notActions)
			if public && !slices.ContainsFunc(granted, func(s statement) bool { return len(s.conditions) == 0 }) {
				g.public = appendNew(g.public, action)
				continue
			}
			for _, resource := range now.resources {
				// A new principal is a risk in itself, so it counts against what anyone was allowed.
				if len(theirs) == 0 {
					g.grant(now, action, resource, old, old.forAction(action, now.notActions))
				} else {
					g.grant(now, action, resource, theirs, granted)
					g.conditions(now, granted.forResource(resource))
				}
			}
		}
	}
	g.unsure = g.unsure || now.effectHidden && g.count() > start
}

// grant looks for a new wildcard in one action on one resource. granted are those of the old
// statements that allow the action. A resource that is only renamed is none.
func (g *gains) grant(now statement, action, resource string, old, granted statements) {
	if len(granted.forResource(resource)) > 0 {
		return
	}
	w := &rules().PolicyWords
	if (strings.Contains(action, "*") || w.Sweeping.has(action)) && (len(granted) == 0 || len(old.forResource(resource)) > 0) {
		if len(now.notActions) > 0 {
			action = "all but " + strings.Join(now.notActions, ", ")
		}
		g.actions = appendNew(g.actions, action)
	}
	wider := slices.ContainsFunc(granted, func(s statement) bool {
		return slices.ContainsFunc(s.resources, func(r string) bool { return r != "" && covers(resource, r) })
	})
	if wider || w.AnyResource.has(resource) && len(old.forResource(resource)) == 0 {
		g.resources = appendNew(g.resources, resource)
	}
}

// conditions compares a statement's conditions with those of the old ones that allowed the same.
func (g *gains) conditions(now statement, old statements) {
	var lifted, values, eased []string
	for _, was := range old {
		lifted, values, eased = nil, nil, nil
		for _, key := range slices.Sorted(maps.Keys(was.conditions)) {
			accepted, kept := now.conditions[key]
			// One condition in place of another may as well be stricter.
			if !kept && len(now.conditions) < len(was.conditions) {
				lifted = append(lifted, key)
			}
			if now.lenient[key] != "" && was.lenient[key] == "" {
				eased = append(eased, now.lenient[key]+" "+key)
			}
			values = append(values, newlyAccepted(was.conditions[key], accepted)...)
		}
		if len(lifted)+len(values)+len(eased) == 0 {
			return
		}
	}
	for _, key := range lifted {
		g.lifted = appendNew(g.lifted, key)
	}
	for _, text := range eased {
		g.eased = appendNew(g.eased, text)
	}
	for _, text := range values {
		g.values = appendNew(g.values, text)
	}
}

// newlyAccepted lists the values of a condition that take in an old one and more, or that join the old ones.
func newlyAccepted(before, after []string) (gained []string) {
	holds := func(outer, inner string) bool {
		if a, b := parseSource(outer), parseSource(inner); a.isRange() && b.isRange() && outer != "*" && inner != "*" {
			return flows{{source: a}}.cover(flow{source: b})
		}
		return covers(outer, inner)
	}
	for _, text := range after {
		known := slices.ContainsFunc(before, func(old string) bool { return holds(old, text) })
		wider := slices.ContainsFunc(before, func(old string) bool { return holds(text, old) })
		if !known && (wider || len(before) > 0 && len(after) > len(before)) {
			gained = append(gained, text)
		}
	}
	return gained
}

func (g *gains) deny(before, after statements) {
	denied := after.where(func(s statement) bool { return s.denies })
	for _, was := range before.where(func(s statement) bool { return s.denies }) {
		for _, action := range was.actions {
			switch still := denied.forAction(action, was.notActions); {
			case action == "":
			case len(still) == 0:
				g.undenied = appendNew(g.undenied, action)
			case still.holdInFewerCases(was):
				g.narrowed = appendNew(g.narrowed, action)
			}
		}
	}
}

// holdInFewerCases reports whether each statement has more conditions than an old one, or all of
// them together name only a part of its resources or principals. What is only renamed is no part.
func (list statements) holdInFewerCases(was statement) bool {
	var resources, principals []string
	for _, s := range list.where(func(s statement) bool { return len(s.conditions) <= len(was.conditions) }) {
		resources, principals = append(resources, s.resources...), append(principals, s.principals...)
	}
	part := func(old, now []string) bool {
		return !slices.Contains(now, "") && slices.ContainsFunc(old, func(text string) bool { return text != "" && !anyCovers(now, text) }) &&
			!slices.ContainsFunc(now, func(text string) bool { return !anyCovers(old, text) })
	}
	return len(resources) == 0 || part(was.resources, resources) || part(was.principals, principals)
}

func (s *step) addGains(path addr.Path, g gains) {
	add := func(kind Kind, phrase string, texts []string) {
		if len(texts) == 0 {
			return
		}
		summary := path.String() + " " + phrase
		if texts = slices.DeleteFunc(texts, func(text string) bool { return text == "" }); len(texts) > 0 {
			summary += " " + s.quote(path, texts)
		} else {
			summary += " its actions"
		}
		if g.unsure {
			summary += ", if the statement is an Allow: plan text hides that"
		}
		s.add(kind, path, summary)
	}
	add(Public, "now allows everyone", g.public)
	add(Principal, "now lets in", g.principals)
	add(Wildcard, "now allows", g.actions)
	add(Wildcard, "now applies to", g.resources)
	add(Protection, "no longer has the condition", g.lifted)
	kind := Principal
	if strings.Contains(strings.Join(g.values, ""), "*") {
		kind = Wildcard
	}
	add(kind, "has a condition that now accepts", g.values)
	add(Protection, "eases a condition to", g.eased)
	add(Protection, "no longer denies", g.undenied)
	add(Protection, "has fewer cases in which it denies", g.narrowed)
}
