package risk

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
)

// parentFlows are the flows of all the parent's rules, before and after the plan. The flows after
// are nil if some may be missing.
func (s *step) parentFlows() (before, after flows) {
	if s.parent.flows == nil {
		s.parent.flows = &[2]flows{nil, {}}
		vague := false
		for _, member := range s.parent.members() {
			for side, object := range []*plan.Object{member.Before, member.After} {
				// An owner goes on listing, as its own, the rules that other resources had made.
				if side == 1 && slices.Contains(s.parent.owners, member) {
					continue
				}
				for _, rule := range s.rulesOf(member, object.Value()) {
					s.parent.flows[side] = append(s.parent.flows[side], rule.flows...)
					vague = vague || side == 1 && rule.vague && (len(rule.flows) == 0 || rule.flows[0].source == unknownSource)
				}
			}
		}
		if vague {
			s.parent.flows[1] = nil
		}
	}
	return s.parent.flows[0], s.parent.flows[1]
}

// firewall finds the traffic that the parent newly allows, or no longer denies, through this change.
func (s *step) firewall() {
	if s.aboutType(s.change.Addr.TypeName()).firewall == nil {
		return
	}
	before, after := s.parentFlows()
	for _, rule := range s.rulesOf(s.change, s.after) {
		s.traffic(rule, "now allows", func(f flow) bool { return !f.denied && f.widens(before, after) })
	}
	for _, rule := range s.rulesOf(s.change, s.before) {
		s.traffic(rule, "no longer denies", func(f flow) bool { return f.denied && after != nil && f.widens(after, before) })
	}
}

// traffic adds one risk for the flows of a rule that loosen.
func (s *step) traffic(rule writtenRule, verb string, loosens func(flow) bool) {
	loose := slices.DeleteFunc(rule.flows, func(f flow) bool { return !loosens(f) })
	if len(loose) == 0 {
		return
	}
	subject, path := rule.block.String(), rule.block
	if rule.block == nil {
		subject = "The rule"
		arguments := rules().FirewallWords.arguments()
		if at := slices.IndexFunc(arguments, func(name string) bool { return slices.Contains(s.differing, addr.NameKey(name)) }); at >= 0 {
			path = addr.Attr(arguments[at])
		}
	}
	switch {
	case s.hidesRule(s.change, rule) || loose[0].source.text == "":
		s.add(Network, path, subject+" lets more traffic through")
	case rule.vague && s.plan.Partial():
		s.add(Network, path, subject+" lets more traffic through, for "+loose.sources())
	default:
		s.add(Network, path, subject+" "+verb+" "+loose.String())
	}
}

func (f *Finder) hidesRule(change *plan.Change, rule writtenRule) bool {
	if rule.block != nil {
		return f.secrets.Hides(change, rule.block)
	}
	return slices.ContainsFunc(rules().FirewallWords.arguments(), func(name string) bool { return f.secrets.Hides(change, addr.Attr(name)) })
}

// DescribeRule says what an object of a change lets through, if it is a firewall rule that is known
// and holds no secret. Such a rule seldom has a name.
func (f *Finder) DescribeRule(change *plan.Change, object cty.Value) string {
	written := f.rulesOf(change, object)
	if len(written) != 1 || written[0].block != nil || len(written[0].flows) == 0 || f.hidesRule(change, written[0]) {
		return ""
	}
	if written[0].vague && f.plan.Partial() || written[0].flows[0].source == unknownSource {
		return ""
	}
	text := f.secrets.Redact(written[0].flows.String())
	if written[0].flows[0].denied {
		return "deny " + text
	}
	return text
}

// String gives the flows of one rule as "tcp 22 from 10.0.0.0/8".
func (list flows) String() string {
	var services []string
	for _, f := range list {
		services = appendNew(services, f.service())
	}
	if list[0].outward {
		return listed(services) + " out to " + list.sources()
	}
	return listed(services) + " from " + list.sources()
}

func (list flows) sources() string {
	var texts []string
	for _, f := range list {
		texts = appendNew(texts, f.source.text)
	}
	return listed(texts)
}

// service gives "tcp 22", "udp 1000-2000" or "all traffic".
func (f flow) service() string {
	switch {
	case f.ports == allPorts && f.protocol == "":
		return "all traffic"
	case f.ports == allPorts:
		return "all " + f.protocol
	case f.ports.first == f.ports.last:
		return cmp.Or(f.protocol, "port") + " " + strconv.Itoa(f.ports.first)
	}
	return cmp.Or(f.protocol, "ports") + " " + strconv.Itoa(f.ports.first) + "-" + strconv.Itoa(f.ports.last)
}
