package report

import (
	"slices"
	"strconv"
	"strings"
)

// pageItems is the length of a list within an entry of the HTML report.
const pageItems = 20

type pageBuilder struct {
	*outline
	opts   Options
	page   page
	places map[Location]int
	steps  map[pageNote]int
	// nodes holds the one node that stands for a change under every cause.
	nodes map[*Change]int
	// stacks holds the stacks of each change's node.
	stacks map[int]map[string]bool
	keys   map[string]int
}

func newPage(o *outline, opts Options) *page {
	b := &pageBuilder{
		outline: o, opts: opts, places: map[Location]int{}, steps: map[pageNote]int{},
		nodes: map[*Change]int{}, stacks: map[int]map[string]bool{}, keys: map[string]int{},
	}
	b.page = page{Causes: []pageCause{}, Alerts: []pageEntry{}, Nodes: []*pageNode{}, Asides: []pageAside{}, Places: []pagePlace{{}}, Steps: []pageNote{{}}}
	for _, changes := range b.blocks() {
		b.addBlock(changes)
	}
	for _, s := range o.sections {
		b.addCause(s)
	}
	for _, group := range o.hazards {
		// Each node has its own entry, so that none shows the words about another's instance.
		for _, same := range groupBy(group, b.nodeOfHazard) {
			b.addHazard(same)
		}
	}
	for _, group := range o.risks {
		b.addRisk(group)
	}
	for _, finding := range o.findings() {
		b.addAlert(b.entry(finding.entry(pageItems)), finding.Rule, finding.Address)
	}
	for _, a := range o.asides() {
		listed := pageAside{Title: a.title, Leads: a.leads()}
		for _, item := range a.items {
			listed.Items = append(listed.Items, b.note(item.name, item.text, item.location))
		}
		b.page.Asides = append(b.page.Asides, listed)
	}
	return &b.page
}

// blocks folds the instances of each block, what is destroyed first. Stacks often have the same
// addresses, so they share a node only where the same causes change it.
func (b *pageBuilder) blocks() [][]*Change {
	type inStack struct {
		fold
		stack string
	}
	type withCauses struct {
		fold
		causes string
	}
	changes := slices.Concat(b.destroysBesides(nil)...)
	changes = append(changes, slices.DeleteFunc(b.changesAndOutputs(), (*Change).destroys)...)
	var blocks [][]*Change
	for _, alike := range groupBy(groupBy(changes, func(c *Change) inStack { return inStack{c.fold(), c.Stack} }), func(block []*Change) withCauses {
		var ids []string
		for _, change := range block {
			ids = append(ids, change.Causes...)
		}
		slices.Sort(ids)
		return withCauses{block[0].fold(), strings.Join(slices.Compact(ids), " ")}
	}) {
		blocks = append(blocks, slices.Concat(alike...))
	}
	return blocks
}

// key makes a name for links that is unique in the page.
func (b *pageBuilder) key(words ...string) string {
	key := Visible(joinFilled(" ", words...))
	if b.keys[key]++; b.keys[key] > 1 {
		return b.key(key, strconv.Itoa(b.keys[key]))
	}
	return key
}

func (b *pageBuilder) addNode(n *pageNode) int {
	b.page.Nodes = append(b.page.Nodes, n)
	return len(b.page.Nodes) - 1
}

func (b *pageBuilder) addBlock(changes []*Change) {
	first := changes[0]
	n := &pageNode{
		Kind: "change", Key: b.key(foldedName(changes), inStack(first.Stack)), Title: Visible(foldedName(changes)),
		Text: Visible(first.fate()), Place: b.place(first.Location), Action: Visible(first.Action), Symbol: first.symbol(),
		Note: Visible(foldedNote(changes)), Objects: Visible(objectNames(changes, namedInOutcome)), Destroys: first.destroys(),
	}
	id := b.addNode(n)
	b.stacks[id] = map[string]bool{}
	for _, change := range changes {
		n.Instances = append(n.Instances, b.instance(change))
		b.nodes[change], b.stacks[id][change.Stack] = id, true
	}
}

func pageValueOf(part Part, forces bool) pageValue {
	value := pageValue{Path: Visible(part.Path), Lines: []string{}, Forces: forces}
	part.Path = ""
	for _, line := range part.lines() {
		value.Lines = append(value.Lines, Visible(line))
	}
	return value
}

func (b *pageBuilder) instance(change *Change) pageInstance {
	result := pageInstance{Address: Visible(joinFilled(" ", change.Address, inStack(change.Stack))), Object: Visible(objectNames([]*Change{change}, 1))}
	for _, d := range pointers(change.Differences) {
		for _, part := range d.parts() {
			result.Values = append(result.Values, pageValueOf(part, d.Forces))
		}
	}
	for _, id := range change.Causes {
		cause := b.causes[id]
		if cause == nil {
			continue
		}
		chain := []int{b.step(cause.label(), cause.Summary, cause.Location)}
		for _, step := range change.steps(id) {
			chain = append(chain, b.step(string(step.Kind), step.sentence(), step.Location))
		}
		result.Chains = append(result.Chains, chain)
	}
	return result
}

func (b *pageBuilder) addCause(s *section) {
	cause := pageCause{
		pageEntry: b.entry(s.entry(pageItems)), Author: Visible(s.Blame.author()), Words: Visible(s.Kind + " " + s.Verdict + " " + s.Confidence),
		Glimpse: Visible(s.firstValues(openNames)), Tally: Visible(s.tally()), Risky: s.risk > 0, Edges: [][2]int{},
	}
	values, _ := density{items: pageItems}.sample(s.values())
	for _, part := range values {
		cause.Values = append(cause.Values, pageValueOf(part, false))
	}
	destroyed, _ := b.destroyedBy(s)
	cause.Destroys = Visible(nameDestroyed(destroyed))
	cause.Key = b.key("cause", s.ID)
	cause.Node = b.addNode(&pageNode{Kind: "cause", Key: cause.Key, Title: cause.Summary, Place: cause.Place})
	drawn := map[[2]int]bool{}
	var walk func(parents []int, n *node)
	walk = func(parents []int, n *node) {
		for _, child := range n.children {
			targets := b.nodesFor(child, cause.Key)
			for _, from := range parents {
				for _, to := range targets {
					if edge := [2]int{from, to}; from != to && !drawn[edge] && b.shareStack(from, to) {
						drawn[edge], cause.Edges = true, append(cause.Edges, edge)
					}
				}
			}
			walk(targets, child)
		}
	}
	walk([]int{cause.Node}, &s.tree)
	b.page.Causes = append(b.page.Causes, cause)
}

func (b *pageBuilder) nodesFor(n *node, causeKey string) []int {
	if len(n.changes) == 0 {
		return []int{b.addNode(&pageNode{Kind: "fact", Key: b.key(causeKey, "step"), Title: Visible(n.text()), Place: b.place(n.step.Location)})}
	}
	return b.nodesOf(n.changes)
}

func (b *pageBuilder) nodesOf(changes []*Change) (ids []int) {
	for _, same := range groupBy(changes, func(c *Change) int { return b.nodes[c] }) {
		ids = append(ids, b.nodes[same[0]])
	}
	return ids
}

// shareStack holds too where either node is no change, and so has no stack.
func (b *pageBuilder) shareStack(from, to int) bool {
	for stack := range b.stacks[from] {
		if b.stacks[to][stack] {
			return true
		}
	}
	return b.stacks[from] == nil || b.stacks[to] == nil
}

// nodeOfHazard is -1 for a hazard that is about no change.
func (b *pageBuilder) nodeOfHazard(h *Hazard) int {
	if change := b.changes[instance{h.Stack, h.Address}]; change != nil {
		return b.nodes[change]
	}
	return -1
}

func (b *pageBuilder) addHazard(group []*Hazard) {
	alert := b.entry(hazardEntry(group, pageItems))
	alert.Subject = Visible(joinFilled(" ", briefHazardNote(group), inStack(group[0].Stack)))
	if id := b.nodeOfHazard(group[0]); id >= 0 {
		alert.Nodes = []int{id}
	}
	b.addAlert(alert, group[0].Kind, group[0].Address)
}

func (b *pageBuilder) addRisk(group *riskGroup) {
	alert := b.entry(group.entry(pageItems))
	alert.Subject, alert.Nodes = Visible(group.resources(openNames)), b.nodesOf(group.changes)
	b.addAlert(alert, group.Kind, group.changes[0].Address)
}

func (b *pageBuilder) addAlert(alert pageEntry, kind, address string) {
	alert.Key = b.key(kind, address)
	b.page.Alerts = append(b.page.Alerts, alert)
}

func (b *pageBuilder) entry(e entry) pageEntry {
	result := pageEntry{Label: e.label, Summary: Visible(e.summary), Tags: Visible(e.tags), Place: b.place(e.location)}
	for _, n := range e.notes {
		result.Notes = append(result.Notes, b.note(n.label, n.text, n.location))
	}
	next := func(label, text string) {
		if text != "" {
			result.Next = append(result.Next, b.note(label, text, nil))
		}
	}
	next(e.adviceLabel(), e.advice)
	if e.fix == nil {
		return result
	}
	next(e.fix.label(), e.fix.Title)
	next("Cost", e.fix.Cost)
	for _, edit := range e.fix.Edits {
		lines := []string{}
		for _, line := range edit.diff() {
			lines = append(lines, Visible(line))
		}
		result.Edits = append(result.Edits, pageEdit{b.place(edit.location()), lines})
	}
	return result
}

func (b *pageBuilder) note(label, text string, at *Location) pageNote {
	return pageNote{Visible(label), Visible(text), b.place(at)}
}

func (b *pageBuilder) step(kind, text string, at *Location) int {
	step := b.note(kind, text, at)
	if b.steps[step] == 0 {
		b.steps[step] = len(b.page.Steps)
		b.page.Steps = append(b.page.Steps, step)
	}
	return b.steps[step]
}

func (b *pageBuilder) place(at *Location) int {
	if at == nil {
		return 0
	}
	if b.places[*at] == 0 {
		b.places[*at] = len(b.page.Places)
		b.page.Places = append(b.page.Places, pagePlace{Visible(at.String()), Visible(at.Source), b.opts.link(*at)})
	}
	return b.places[*at]
}
