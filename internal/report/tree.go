package report

import (
	"regexp"
	"slices"
	"strings"
)

// node is a line of a cause's tree: a fact, or the instances of one block that change alike.
type node struct {
	// step is the first of the steps that were merged here.
	step Step
	// varied is set when their texts differ.
	varied bool
	// changes is empty for a fact.
	changes []*Change
	// destroys is set when the cause deletes or replaces this node or one below it.
	destroys bool
	children []*node

	members map[*Change]bool
	index   map[nodeKey]*node
}

type nodeKey struct {
	fold
	fact, file string
	line       int
}

// hang merges into the section's tree the chain that leads from one cause to change.
func (o *outline) hang(s *section, change *Change, cause string) {
	if len(s.changes) == 0 || s.changes[len(s.changes)-1] != change {
		s.changes = append(s.changes, change)
	}
	at := &s.tree
	for _, step := range change.steps(cause) {
		switch {
		case step.Kind == StepValue:
		case step.Kind == StepChange && step.Address == change.Address:
			at = at.changeChild(step, change)
		case step.Kind == StepChange && o.changes[instance{change.Stack, step.Address}] != nil:
			at = at.changeChild(step, o.changes[instance{change.Stack, step.Address}])
		default:
			at = at.factChild(step)
		}
	}
}

// steps is the chain from one cause, which is sure to end with the change itself.
func (c *Change) steps(cause string) []Step {
	steps := filter(c.Chain, func(s *Step) bool { return s.Cause == cause })
	if n := len(steps); n == 0 || steps[n-1].Kind != StepChange || steps[n-1].Address != c.Address {
		steps = append(steps, Step{Cause: cause, Kind: StepChange, Address: c.Address, Location: c.Location})
	}
	return steps
}

func (n *node) changeChild(step Step, change *Change) *node {
	step.Text = step.predicate()
	if step.Location == nil {
		step.Location = change.Location
	}
	child := n.child(nodeKey{fold: change.fold()}, step)
	if child.members == nil {
		child.members = map[*Change]bool{}
	}
	if !child.members[change] {
		child.members[change] = true
		child.changes = append(child.changes, change)
	}
	return child
}

// particulars matches what tells the facts of one block's instances apart: keys and values.
var particulars = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\b\d+\b`)

func (n *node) factChild(step Step) *node {
	step.Text = step.sentence()
	key := nodeKey{fact: step.Text}
	if step.Location != nil {
		key.file, key.line = step.Location.File, step.Location.Line
	}
	if n.index[key] == nil {
		key.fact = particulars.ReplaceAllLiteralString(step.Text, "")
	}
	return n.child(key, step)
}

func (n *node) child(key nodeKey, step Step) *node {
	child := n.index[key]
	if child == nil {
		if n.index == nil {
			n.index = map[nodeKey]*node{}
		}
		child = &node{step: step}
		n.index[key] = child
		n.children = append(n.children, child)
	}
	child.varied = child.varied || child.step.Text != step.Text
	return child
}

// predicate is the text of a step, less the address that it may begin with.
func (s Step) predicate() string { return strings.TrimPrefix(s.Text, s.Address+" ") }

// sentence is the text of a step where nothing else names its address.
func (s Step) sentence() string {
	if s.Kind != StepChange {
		return s.Text
	}
	return strings.TrimSpace(s.Address + " " + s.predicate())
}

// sort puts first, at every level, the branches that destroy something.
func (n *node) sort(s *section) {
	n.destroys = len(n.changes) > 0 && s.destroys(n.changes[0])
	for _, child := range n.children {
		child.sort(s)
		n.destroys = n.destroys || child.destroys
	}
	slices.SortStableFunc(n.children, func(a, b *node) int { return falseFirst(!a.destroys, !b.destroys) })
}

// text is what a node says beside its label.
func (n *node) text() string {
	if n.varied && n.step.Text != "" {
		return "e.g. " + n.step.Text
	}
	return n.step.Text
}

// row is a node in a tree that is laid out in lines.
type row struct {
	*node
	// lead draws the branches before the node's first line, and under before its further lines.
	lead, under string
	depth       int
	// values are those of the node's changes that no row above has shown.
	values []Part
}

// maxIndent is the depth past which a chain stops moving right.
const maxIndent = 12

// rows lays out at most limit nodes, and returns the changes that are then left out.
func (s *section) rows(limit int) (rows []row, left []*Change) {
	values := s.newValues()
	var walk func(n *node, indent string, depth int)
	walk = func(n *node, indent string, depth int) {
		for i, child := range n.children {
			if len(rows) >= limit {
				return
			}
			branch, trunk := "├ ", "│ "
			if i == len(n.children)-1 {
				branch, trunk = "└ ", "  "
			}
			rows = append(rows, row{child, indent + branch, indent + trunk, min(depth, maxIndent), values.add(child.changes)})
			if depth >= maxIndent {
				trunk = ""
			}
			walk(child, indent+trunk, depth+1)
		}
	}
	walk(&s.tree, "", 0)
	shown := map[*Change]bool{}
	markShown(shown, rows)
	return rows, slices.DeleteFunc(slices.Clone(s.changes), func(c *Change) bool { return shown[c] })
}

func markShown(shown map[*Change]bool, rows []row) {
	for _, r := range rows {
		for _, change := range r.changes {
			shown[change] = true
		}
	}
}
