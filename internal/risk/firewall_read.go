package risk

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// firewallWords are the names that providers give to the parts of a firewall rule.
type firewallWords struct {
	Sources, InboundSources, OutboundSources, FirstAddress, LastAddress, Targets []string
	Protocol, FirstPort, LastPort, Ports                                         []string
	Direction, Outbound, Verdict, Disabled                                       []string
	// Itself lets in the members of the rule's own group.
	Itself []string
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
	return slices.Concat(w.Protocol, w.FirstPort, w.LastPort, w.Ports, w.Services, w.Sources, w.Itself, w.InboundSources,
		w.OutboundSources, w.FirstAddress, w.LastAddress, w.Targets, w.Direction, w.Outbound, w.Verdict, w.Disabled)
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
	if slices.Contains(texts(rule, w.Itself), "true") {
		sources = append(sources, source{text: "its own group"})
	}
	first, firstErr := netip.ParseAddr(cmp.Or(texts(rule, w.FirstAddress)...))
	if last, err := netip.ParseAddr(cmp.Or(texts(rule, w.LastAddress)...)); err == nil && firstErr == nil {
		sources = append(sources, source{first.String() + "-" + last.String(), first, last})
	}
	if len(sources) == 0 && read.vague {
		sources = []source{unknownSource}
	} else if len(sources) == 0 && partial {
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
