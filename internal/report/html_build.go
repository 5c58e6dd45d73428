package report

// pageItems is the length of a list within an entry of the HTML report.
const pageItems = 20

type pageBuilder struct {
	*outline
	opts   Options
	page   page
	places map[Location]int
	steps  map[pageNote]int
	// blocks holds the one node that stands for a block under every cause.
	blocks map[fold]int
}

func newPage(o *outline, opts Options) *page {
	b := &pageBuilder{outline: o, opts: opts, places: map[Location]int{}, steps: map[pageNote]int{}, blocks: map[fold]int{}}
	b.page = page{Causes: []pageCause{}, Alerts: []pageEntry{}, Nodes: []*pageNode{}, Asides: []pageAside{}, Places: []pagePlace{{}}, Steps: []pageNote{{}}}
	for _, changes := range groupBy(o.changesAndOutputs(), (*Change).fold) {
		b.blocks[changes[0].fold()] = b.addNode(b.blockNode(changes))
	}
	for _, s := range o.sections {
		b.addCause(s)
	}
	for _, group := range o.hazards {
		b.addHazard(group)
	}
	for _, finding := range o.findings() {
		b.page.Alerts = append(b.page.Alerts, b.entry(finding.entry(pageItems)))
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

func (b *pageBuilder) addNode(n *pageNode) int {
	b.page.Nodes = append(b.page.Nodes, n)
	return len(b.page.Nodes) - 1
}

func (b *pageBuilder) blockNode(changes []*Change) *pageNode {
	first := changes[0]
	n := &pageNode{
		Kind: "change", Title: Visible(foldedName(changes)), Text: Visible(first.fate()), Place: b.place(first.Location),
		Action: Visible(first.Action), Symbol: first.symbol(), Note: Visible(foldedNote(changes)), Destroys: first.destroys(),
	}
	for _, change := range changes {
		n.Instances = append(n.Instances, b.instance(change))
	}
	return n
}

func (b *pageBuilder) instance(change *Change) pageInstance {
	result := pageInstance{Address: Visible(joinFilled(" ", change.Address, inStack(change.Stack)))}
	for _, d := range change.Differences {
		result.Differences = append(result.Differences, pageDifference{Visible(d.Path), Visible(d.Before), Visible(d.After), d.Forces})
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
	cause := pageCause{pageEntry: b.entry(s.entry(pageItems)), Tally: Visible(s.tally()), Edges: [][2]int{}}
	cause.Node = b.addNode(&pageNode{Kind: "cause", Title: cause.Summary, Place: cause.Place})
	drawn := map[[2]int]bool{}
	var walk func(from int, n *node)
	walk = func(from int, n *node) {
		for _, child := range n.children {
			edge := [2]int{from, b.nodeFor(child)}
			if edge[0] != edge[1] && !drawn[edge] {
				drawn[edge] = true
				cause.Edges = append(cause.Edges, edge)
			}
			walk(edge[1], child)
		}
	}
	walk(cause.Node, &s.tree)
	b.page.Causes = append(b.page.Causes, cause)
}

func (b *pageBuilder) nodeFor(n *node) int {
	if len(n.changes) > 0 {
		return b.blocks[n.changes[0].fold()]
	}
	return b.addNode(&pageNode{Kind: "fact", Title: Visible(n.text()), Place: b.place(n.step.Location)})
}

func (b *pageBuilder) addHazard(group []*Hazard) {
	alert := b.entry(hazardEntry(group, pageItems))
	alert.Subject = Visible(briefHazardNote(group))
	seen := map[int]bool{}
	for _, h := range group {
		if change := b.changes[instance{h.Stack, h.Address}]; change != nil && !seen[b.blocks[change.fold()]] {
			seen[b.blocks[change.fold()]] = true
			alert.Nodes = append(alert.Nodes, b.blocks[change.fold()])
		}
	}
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
