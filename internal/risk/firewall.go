package risk

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/diff"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// firewallWords are the names that providers give to the parts of a firewall rule.
type firewallWords struct {
	Sources, InboundSources, OutboundSources, FirstAddress, LastAddress, Targets []string
	Protocol, FirstPort, LastPort, Ports                                         []string
	Direction, Outbound, Verdict, Disabled                                       []string
	// Services are blocks that each hold a protocol and its ports.
	Services []string

	Outward, Denies, Anywhere whole
	// TypedProtocols hold a message type where others hold a port.
	TypedProtocols whole
	// Protocols gives the name of a protocol that is written otherwise.
	Protocols map[string]string
}

// arguments lists those that say what a rule lets through, in the order in which people say them.
func (w *firewallWords) arguments() []string {
	return slices.Concat(w.Protocol, w.FirstPort, w.LastPort, w.Ports, w.Services, w.Sources, w.InboundSources,
		w.OutboundSources, w.FirstAddress, w.LastAddress, w.Targets, w.Direction, w.Outbound, w.Verdict, w.Disabled)
}

// RuleFields says what an object lets through, if it is a firewall rule. A rule seldom has a name.
func (f *Finder) RuleFields(typeName string, object cty.Value) (fields []diff.Field) {
	if rule := f.aboutType(typeName).firewall; rule == nil || rule.Blocks.Regexp != nil {
		return nil
	}
	w := &rules().FirewallWords
	for _, name := range slices.Concat(w.Protocol, w.FirstPort, w.LastPort, w.Ports, w.Sources, w.InboundSources) {
		if v := value.Attr(object, name); !value.Empty(v) && v.IsWhollyKnown() {
			fields = append(fields, diff.Field{Path: addr.Attr(name), Value: v})
		}
	}
	return fields
}

// writtenRule is one firewall rule of an object. block is nil where the object itself is the rule.
type writtenRule struct {
	block addr.Path
	flows flows
	// vague is set where some of the rule is unknown, or hidden by plan text.
	vague bool
}

func (f *Finder) rulesOf(change *plan.Change, object cty.Value) (list []writtenRule) {
	known := f.aboutType(change.Addr.TypeName()).firewall
	if known == nil || object.IsNull() {
		return nil
	}
	if known.Blocks.Regexp == nil {
		return []writtenRule{readRule(object, change.Addr.Type, f.plan.Partial())}
	}
	for key, blocks := range value.Members(object) {
		name, _ := key.Name()
		if !known.Blocks.has(name) {
			continue
		}
		if !blocks.IsKnown() {
			list = append(list, writtenRule{vague: true})
		}
		for _, block := range value.Elements(blocks) {
			rule := readRule(block, name, f.plan.Partial())
			rule.block = addr.Path{key}
			list = append(list, rule)
		}
	}
	return list
}

// readRule reads a rule. name is that of its block or its type, which may give its direction.
func readRule(rule cty.Value, name string, partial bool) (read writtenRule) {
	w := &rules().FirewallWords
	texts := func(in cty.Value, names []string) (all []string) {
		for _, name := range names {
			v := value.Attr(in, name)
			read.vague = read.vague || !v.IsWhollyKnown()
			all = append(all, slices.DeleteFunc(value.Texts(v), func(text string) bool { return text == "" })...)
		}
		return all
	}
	if slices.Contains(texts(rule, w.Disabled), "true") {
		return read
	}
	model := flow{
		outward: slices.ContainsFunc(append(texts(rule, w.Direction), name), w.Outward.has) || slices.Contains(texts(rule, w.Outbound), "true"),
		denied:  slices.ContainsFunc(texts(rule, w.Verdict), w.Denies.has),
	}
	directed := w.InboundSources
	if model.outward {
		directed = w.OutboundSources
	}
	var sources []source
	for _, text := range texts(rule, slices.Concat(w.Sources, directed)) {
		sources = append(sources, parseSource(text))
	}
	first, firstErr := netip.ParseAddr(cmp.Or(texts(rule, w.FirstAddress)...))
	if last, err := netip.ParseAddr(cmp.Or(texts(rule, w.LastAddress)...)); err == nil && firstErr == nil {
		sources = append(sources, source{first.String() + "-" + last.String(), first, last})
	}
	if partial && len(sources) == 0 && !read.vague {
		sources = []source{{}}
	}
	targets := texts(rule, w.Targets)
	if len(targets) == 0 {
		targets = []string{""}
	}
	for _, service := range servicesOf(rule, model) {
		for _, service.source = range sources {
			for _, service.target = range targets {
				read.flows = append(read.flows, service)
			}
		}
	}
	read.vague = read.vague || len(read.flows) == 0 || partial && slices.ContainsFunc(read.flows, func(f flow) bool { return f.protocol == "" })
	return read
}

// servicesOf gives a flow for each range of ports in a rule. It has no source yet.
func servicesOf(rule cty.Value, model flow) (services flows) {
	w := &rules().FirewallWords
	nested := false
	for _, name := range w.Services {
		for _, block := range value.Elements(value.Attr(rule, name)) {
			model.denied, nested = w.Denies.has(name), true
			services = append(services, servicesOf(block, model)...)
		}
	}
	known := true
	texts := func(names []string) (all []string) {
		for _, name := range names {
			known = known && value.Attr(rule, name).IsWhollyKnown()
			all = append(all, value.Texts(value.Attr(rule, name))...)
		}
		return slices.DeleteFunc(all, func(text string) bool { return text == "" })
	}
	protocol := strings.ToLower(cmp.Or(texts(w.Protocol)...))
	if model.protocol = protocol; protocol != "" {
		if usual, respelled := w.Protocols[protocol]; respelled {
			model.protocol = usual
		}
	}
	ranges, first, last := texts(w.Ports), cmp.Or(texts(w.FirstPort)...), cmp.Or(texts(w.LastPort)...)
	switch {
	case nested || !known:
		return services
	case len(ranges) > 0:
	case w.TypedProtocols.has(model.protocol):
		ranges = []string{first}
	case protocol != "" && model.protocol == "": // Ports are ignored where every protocol is allowed.
		ranges = []string{""}
	default:
		ranges = []string{cmp.Or(first, "0") + "-" + cmp.Or(last, strconv.Itoa(allPorts.last))}
	}
	for _, text := range ranges {
		model.ports = parsePorts(text)
		services = append(services, model)
	}
	return services
}

// parsePorts reads "22", "80-90" and "80/90". Any other text, such as "*" or "-1", means every port.
func parsePorts(text string) ports {
	from, to, _ := strings.Cut(strings.ReplaceAll(text, "/", "-"), "-")
	first, firstErr := strconv.Atoi(from)
	last, lastErr := strconv.Atoi(cmp.Or(to, from))
	if firstErr != nil || lastErr != nil || first <= 1 && last == allPorts.last {
		return allPorts
	}
	return ports{first, last}
}

// parentFlows are the flows of all the parent's rules, before and after the plan. The flows after
// are nil if some may be missing.
func (s *step) parentFlows() (before, after flows) {
	if s.parent.flows == nil {
		s.parent.flows = &[2]flows{nil, {}}
		vague := false
		for _, member := range s.parent.members() {
			for side, object := range []*plan.Object{member.Before, member.After} {
				// An owner that does not change still lists, as its own, the rules that other resources made.
				if side == 1 && member.Action == plan.NoOp && slices.Contains(s.parent.owners, member) {
					continue
				}
				for _, rule := range s.rulesOf(member, object.Value()) {
					s.parent.flows[side] = append(s.parent.flows[side], rule.flows...)
					vague = vague || side == 1 && rule.vague && len(rule.flows) == 0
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
	var services, sources []string
	direction := " from "
	for _, f := range rule.flows {
		if loosens(f) {
			services, sources = appendNew(services, f.service()), appendNew(sources, f.source.text)
			if f.outward {
				direction = " out to "
			}
		}
	}
	if len(services) == 0 {
		return
	}
	subject, path, hidden := rule.block.String(), rule.block, rule.block != nil && s.secrets.Hides(s.change, rule.block)
	if rule.block == nil {
		subject = "The rule"
		for _, name := range rules().FirewallWords.arguments() {
			hidden = hidden || s.secrets.Hides(s.change, addr.Attr(name))
			if path == nil && slices.Contains(s.differing, addr.NameKey(name)) {
				path = addr.Attr(name)
			}
		}
	}
	switch {
	case hidden || sources[0] == "":
		s.add(Network, path, subject+" lets more traffic through")
	case rule.vague && s.plan.Partial():
		s.add(Network, path, subject+" lets more traffic through, for "+listed(sources))
	default:
		s.add(Network, path, subject+" "+verb+" "+listed(services)+direction+listed(sources))
	}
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
