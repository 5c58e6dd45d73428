package cause

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfblame/tfblame/internal/invert"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/secret"
	"github.com/tfblame/tfblame/internal/value"
)

// A phrase says one thing that differs on a line. Phrases with one verb are told as one.
type phrase struct {
	subject, verb, object string
	// unconfirmed takes the place of all three where no revision shows what the line used to say.
	unconfirmed string
}

// editPhrases are what a cause's summary is made of.
type editPhrases struct {
	list []phrase
	seen map[phraseKey]bool
	// guessed is set while the only phrase is of a changed value that no revision bears out.
	guessed bool
}

// phraseKey is the same for the instances in which one edit shows.
type phraseKey struct {
	kind   invert.SuspectKind
	column int
	what   string
}

const (
	verbNew   = "is new"
	verbUnset = "is no longer set"
)

var plurals = map[string]string{verbNew: "are new", verbUnset: "are no longer set"}

// unconfirmedVerbs say what the line has against what the state has, around the verb's object.
var unconfirmedVerbs = map[string][2]string{
	verbNew:               {"is set here, and not in the state"},
	"are new":             {"are set here, and not in the state"},
	verbUnset:             {"is in the state, and not set here"},
	"are no longer set":   {"are in the state, and not set here"},
	"gains":               {"has", ", which the state lacks"},
	"no longer has":       {"lacks", ", which the state has"},
	"no longer holds":     {"lacks", ", which the state has"},
	"has a new element":   {"has an element that the state lacks"},
	"has lost an element": {"lacks an element that the state has"},
	"has lost a key":      {"lacks a key that the state has"},
}

// noteEdit records one difference that an edit's line explains.
func (a *analyzer) noteEdit(c *Cause, ch *instanceChange, l *link, best *invert.Suspect) {
	// Where objects differ in what they hold, the line had the value that a revision gives.
	if c.phrases.guessed && l.confirmed && !l.question.Absorbed {
		c.phrases, c.Summary = editPhrases{}, ""
		c.Evidence = slices.DeleteFunc(c.Evidence, func(line string) bool { return strings.HasPrefix(line, unconfirmable) })
	}
	if c.Summary != "" && (c.phrases.seen == nil || l.question.Absorbed) {
		return
	}
	key := phraseKey{kind: best.Kind, column: best.At.Start.Column}
	if best.Kind != invert.Added && best.Kind != invert.Removed && c.phrases.seen[key] {
		return
	}
	p := a.phrase(ch, l, best)
	if best.Kind == invert.Added || best.Kind == invert.Removed {
		key = phraseKey{what: p.subject + p.verb + p.object}
	}
	if c.phrases.seen == nil {
		c.phrases.seen, c.Summary = map[phraseKey]bool{}, tell([]phrase{p}, false)
	}
	if !c.phrases.seen[key] {
		c.phrases.seen[key], c.phrases.list = true, append(c.phrases.list, p)
		c.phrases.guessed = len(c.phrases.list) == 1 && best.Kind == invert.Changed && !l.confirmed
	}
}

// summarizeEdits words each edit, once it is known which of them history confirms.
func (a *analyzer) summarizeEdits(result *Result) {
	for _, c := range result.Causes {
		if list := c.phrases.list; len(list) > 0 && c.Summary == tell(list[:1], false) {
			c.Summary = tell(list, c.Proven)
		}
		if name, isNew := strings.CutSuffix(c.Summary, " "+verbNew); isNew && c.newBlock && !c.Proven {
			c.Summary = name + " is in the configuration, and not in the state"
		}
	}
}

// describe says what differs at a suspect, and does not claim to know what its line used to say.
func (a *analyzer) describe(ch *instanceChange, l *link, best *invert.Suspect) string {
	return tell([]phrase{a.phrase(ch, l, best)}, false)
}

func tell(phrases []phrase, confirmed bool) string {
	type clause struct {
		verb              string
		subjects, objects []string
	}
	var clauses []*clause
	byVerb := map[[2]string]*clause{}
	for _, p := range phrases {
		if !confirmed && p.unconfirmed != "" {
			p = phrase{subject: p.unconfirmed}
		}
		key := [2]string{p.verb, p.subject}
		if plurals[p.verb] != "" {
			key[1] = ""
		}
		c := byVerb[key]
		if c == nil {
			c = &clause{verb: p.verb}
			byVerb[key], clauses = c, append(clauses, c)
		}
		if plurals[p.verb] != "" || len(c.subjects) == 0 {
			c.subjects = append(c.subjects, p.subject)
		}
		if p.object != "" {
			c.objects = append(c.objects, p.object)
		}
	}
	const maxClauses = 3
	var texts []string
	for _, c := range clauses[:min(len(clauses), maxClauses)] {
		if len(c.subjects) > 1 {
			c.verb = plurals[c.verb]
		}
		ending := ""
		if words, claims := unconfirmedVerbs[c.verb]; claims && !confirmed {
			c.verb, ending = words[0], words[1]
		}
		texts = append(texts, strings.TrimSpace(firstFew(c.subjects)+" "+c.verb+" "+firstFew(c.objects))+ending)
	}
	if len(clauses) > maxClauses {
		texts = append(texts, "and "+strconv.Itoa(len(clauses)-maxClauses)+" more on this line")
	}
	return strings.Join(texts, "; ")
}

// firstFew gives "a, b, c, d and 2 more".
func firstFew(items []string) string {
	const limit = 5
	if len(items) > limit {
		items = append(slices.Clone(items[:limit-1]), strconv.Itoa(len(items)-limit+1)+" more")
	}
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}

var lastIndex = regexp.MustCompile(`\[\d+\]$`)

func (a *analyzer) phrase(ch *instanceChange, l *link, best *invert.Suspect) phrase {
	argument := l.path.String()
	if l.path == nil {
		argument = "the instances of " + ch.Addr.Resource.Static().String()
	}
	name := a.nameAt(best)
	// Within the resource's own block the argument's path is the fuller name: it has the nested blocks.
	inBlock := l.path != nil && ch.block != nil && ch.block.Block != nil && !l.question.Absorbed &&
		ch.block.Header.Filename == best.At.Filename && holds(ch.block.Block.Range(), best.At.Start)
	switch best.Kind {
	case invert.Added:
		if name == "" || inBlock && (best.Name == "" || strings.Count(argument, ".") >= strings.Count(name, ".")) {
			name = argument
		}
		return a.addition(ch, l, best, name)
	case invert.Removed:
		if inBlock || name == "" {
			name = argument
		}
		return a.removal(ch, l, best, name)
	case invert.Redirected:
		if d := l.difference; d != nil && d.reorderedList() != nil {
			return phrase{subject: d.reorderedList().String(), verb: "has its elements in another order"}
		}
		subject := "The expression for " + cmp.Or(name, argument)
		return phrase{subject: subject, verb: "has changed", unconfirmed: subject + " gives another value than was applied"}
	case invert.Given:
		name = "var." + best.Name
	default:
		if inBlock && (name == "" || l.stored != cty.NilVal && best.Old != cty.NilVal && value.Same(l.stored, best.Old)) {
			name = argument
		}
	}
	return a.alteration(ch, l, best, cmp.Or(name, "The value behind "+argument))
}

func (a *analyzer) addition(ch *instanceChange, l *link, best *invert.Suspect, name string) phrase {
	if best.Name != "" {
		return phrase{subject: name, verb: verbNew}
	}
	name = lastIndex.ReplaceAllString(name, "")
	if _, plain := value.Text(best.Node.Value()); plain {
		return phrase{subject: name, verb: "gains", object: a.show(ch, l, best, best.Node.Value())}
	}
	return phrase{subject: name, verb: "has a new element"}
}

// removal is worded from name, which is that of what is gone or of what held it.
func (a *analyzer) removal(ch *instanceChange, l *link, best *invert.Suspect, name string) phrase {
	switch {
	case a.Secrets().HidesKey(best.Name) && name != best.Name:
		return phrase{subject: strings.TrimSuffix(name, "."+best.Name), verb: "has lost a key"}
	case best.Name != "" && (name == best.Name || strings.HasSuffix(name, "."+best.Name) || strings.HasSuffix(name, strconv.Quote(best.Name)+"]")):
		return phrase{subject: name, verb: verbUnset}
	case best.Name != "":
		return phrase{subject: name, verb: "no longer has", object: best.Name}
	case best.Old != cty.NilVal && !value.IsCollection(best.Old):
		return phrase{subject: lastIndex.ReplaceAllString(name, ""), verb: "no longer holds", object: a.show(ch, l, best, best.Old)}
	}
	return phrase{subject: lastIndex.ReplaceAllString(name, ""), verb: "has lost an element"}
}

// alteration words a literal or an input that has another value.
func (a *analyzer) alteration(ch *instanceChange, l *link, best *invert.Suspect, name string) phrase {
	old, now := best.Old, best.Node.Value()
	switch {
	case old != cty.NilVal && old.IsNull():
		return phrase{subject: name, verb: verbNew}
	case old == cty.NilVal || !now.IsKnown() || best.At.Start.Line != best.Node.Range().End.Line && best.Kind == invert.Changed ||
		a.Plan.Partial() && a.Secrets().Hides(ch.Change, l.path) || a.show(ch, l, best, old) == secret.Mask:
		return phrase{subject: name, verb: "has changed", unconfirmed: name + " differs from what was applied"}
	case best.Node.IsKey():
		return phrase{name, "had the key", a.show(ch, l, best, old), name + " takes the place of the key " + a.show(ch, l, best, old)}
	}
	holder := "the state implies "
	if l.stored != cty.NilVal && value.Same(l.stored, old) {
		holder = "the object has "
	}
	// The command line and the environment give every value as text, and the state may hold a number as text.
	if typed, err := convert.Convert(now, old.Type()); err == nil && best.Kind == invert.Given && now.Type() == cty.String {
		now = typed
	} else if typed, err := convert.Convert(old, now.Type()); err == nil && old.Type() == cty.String && !now.IsNull() {
		old = typed
	}
	from, to := a.show(ch, l, best, old), a.show(ch, l, best, now)
	giver, whole := "; this line gives ", a.standsAlone(best)
	if best.Kind == invert.Given {
		giver, whole = "; this run gives ", value.IsCollection(now) || !value.IsCollection(a.givenValue(best.Name))
	}
	switch {
	case whole:
		return phrase{name, "changes", "from " + from + " to " + to, name + ": " + holder + from + giver + to}
	case from == `""`:
		return phrase{name, "gains the text", to, name + " has the text " + to + ", which the object lacks"}
	}
	name = "Within " + strings.Replace(name, "The ", "the ", 1) + ","
	return phrase{name + " " + from, "becomes", to, name + " the state implies " + from + giver + to}
}

func (a *analyzer) givenValue(variable string) cty.Value {
	if given, ok := a.Plan.Variables[variable]; ok {
		return given
	}
	return value.Null
}

// show renders a value that the suspect's line has or had.
func (a *analyzer) show(ch *instanceChange, l *link, best *invert.Suspect, v cty.Value) string {
	if best.Node.Sensitive() || strings.Contains(a.Secrets().Line(best.At.Filename, best.At.Start.Line), secret.Mask) ||
		best.Kind == invert.Given && a.Secrets().HidesVariable(best.Name) {
		return secret.Mask
	}
	path := l.path
	if path == nil {
		path = plan.Attr("")
	}
	return a.Secrets().Show(ch.Change, path, v)
}
