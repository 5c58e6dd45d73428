package trace

import (
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"golang.org/x/crypto/bcrypt"

	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// A call such as timestamp() explains its own part of a text and nothing else in it. To learn which
// part that is, the text is computed twice, with two made-up answers that differ in every field.

var madeUpAnswers = [2]struct{ time, letter, anything string }{
	{"1999-11-11T03:11:11Z", "a", anyText},
	{"2028-08-25T22:42:42Z", "b", "\uE001"},
}

// anyText stands for a part of which nothing is known, not even its length.
const anyText = "\uE000"

// keepsParts are the functions under which a part of any length stays one part of the result.
var keepsParts = []string{"join", "format", "jsonencode", "yamlencode", "lower", "upper", "chomp", "trimspace", "indent", "replace"}

// A replay copies a derivation with made-up answers in the place of its unknowns.
type replay struct {
	answer int    // an index into madeUpAnswers
	stored string // where to look for the hash that bcrypt gave
	madeUp bool   // whether any answer had to be made up
	copies map[*Node]*Node
}

func (r *replay) of(n *Node) *Node {
	if n.Value().IsWhollyKnown() && !n.holdsPlanTime() {
		return n
	}
	if r.copies[n] == nil {
		r.copies[n] = r.copy(n)
	}
	return r.copies[n]
}

func (r *replay) copy(n *Node) *Node {
	answers := madeUpAnswers[r.answer]
	copied := *n
	copied.own, copied.summed, copied.retyped, copied.steady, copied.value = n.own&sensitive, false, false, false, cty.NilVal
	switch {
	case n.Op == OpPass:
		copied.Inner = r.of(n.Inner)
		copied.Core = copied.Inner.Core
		return &copied
	case n.Op == OpCollection:
		b := *n.Collection
		b.Entries, copied.Collection = slices.Clone(b.Entries), &b
		for i := range b.Entries {
			b.Entries[i].node = r.of(n.Collection.Member(i))
		}
		return rooted(&copied)
	case n.Op == OpPart:
		if whole := r.of(n.Inputs[0]); whole.IsCollection() && !whole.Member(n.Key).Missing() {
			return Fixed(whole.Member(n.Key).Value())
		}
	case n.Op == OpSource && n.Source.Kind == Unstable && n.Source.Name == "uuid":
		return r.madeUpText(strings.ReplaceAll("xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx", "x", answers.letter))
	case n.Op == OpSource && n.Source.Kind == Unstable:
		return r.madeUpText(answers.time)
	case n.Function == "timeadd" && len(n.Inputs) == 2:
		// One made-up time is as good as another, and these two are known to differ in every field.
		return r.of(n.Inputs[0])
	case n.Function == "bcrypt":
		if hash, ok := r.hashOf(n); ok {
			copied.value, copied.Inputs = cty.StringVal(hash), n.Inputs[1:2]
			return rooted(&copied)
		}
	case n.Op == OpCall:
		if computed := r.recompute(&copied); computed != nil {
			return computed
		}
	}
	return r.madeUpText(answers.anything)
}

func (r *replay) madeUpText(text string) *Node {
	r.madeUp = true
	return Fixed(cty.StringVal(text))
}

// recompute gives a copied call its value, or returns nil.
func (r *replay) recompute(n *Node) *Node {
	n.Inputs = slices.Clone(n.Inputs)
	args, shapeless := make([]cty.Value, len(n.Inputs)), false
	for i, input := range n.Inputs {
		n.Inputs[i] = r.of(input)
		args[i] = n.Inputs[i].Value()
		shapeless = shapeless || strings.Contains(strings.Join(value.Texts(args[i]), ""), madeUpAnswers[r.answer].anything)
	}
	switch name := n.Function; {
	case name == TemplateCall:
		n.value = n.in.env.concatenate(n.Expr, n.Inputs).value
	case name == "md5" || name == "uuidv5" || strings.HasPrefix(name, "sha"):
		// Each digit of a hash depends on the call.
		hash, ok := value.Text(n.Tracer().Call(name, args...))
		if !ok {
			return nil
		}
		return r.madeUpText(hexDigit.ReplaceAllString(hash, madeUpAnswers[r.answer].letter))
	case shapeless && !slices.Contains(keepsParts, name), strings.Contains(name, "base64"):
		return nil
	default:
		n.value = n.Tracer().Call(name, args...)
	}
	// A number or a bool that is made from the call may be the same for both answers by chance.
	if !n.value.IsWhollyKnown() || n.value.Type() == cty.Number || n.value.Type() == cty.Bool {
		return nil
	}
	return rooted(n)
}

var (
	hexDigit   = regexp.MustCompile(`[0-9a-f]`)
	bcryptHash = regexp.MustCompile(`\$2[aby]?\$\d\d\$[./A-Za-z0-9]{53}`)
)

// maxHashRounds bounds the work on bcrypt hashes, which are slow by design. It is 32 at the default cost.
const maxHashRounds = 32 << bcrypt.DefaultCost

// hashOf returns the stored hash that is one of the call's password, or a text that is not stored if
// none is. It reports false where there is no telling.
func (r *replay) hashOf(call *Node) (string, bool) {
	if len(call.Inputs) < 2 {
		return "", false
	}
	password, known := call.Inputs[1].Text()
	hashes := bcryptHash.FindAllString(r.stored, -1)
	if !known || len(hashes) == 0 {
		return "", false
	}
	t := call.Tracer()
	for _, hash := range hashes {
		pair := [2]string{hash, password}
		if _, checked := t.hashes.match[pair]; !checked {
			cost, err := bcrypt.Cost([]byte(hash))
			if err != nil {
				return "", false
			}
			if t.hashes.rounds+1<<cost > maxHashRounds {
				t.meet(limitHashes)
				return "", false
			}
			t.hashes.rounds += 1 << cost
			t.hashes.match[pair] = bcrypt.CompareHashAndPassword([]byte(hash), []byte(password)) == nil
		}
		if t.hashes.match[pair] {
			return hash, true
		}
	}
	return "(the hash of another password)", true
}

// checkedHashes remembers which bcrypt hashes are of which passwords.
type checkedHashes struct {
	match  map[[2]string]bool
	rounds int
}

// callsUnstable reports whether a call such as timestamp() keeps the value from being compared with a stored one as it is.
func (n *Node) callsUnstable() bool {
	return !n.Known() && n.marks()&(unstable|dated) != 0 || !n.IsCollection() && n.holdsPlanTime()
}

// holdsPlanTime reports whether the value has the very time of the plan in it, and not just its date.
func (n *Node) holdsPlanTime() bool {
	const all = dated | unstable | varies
	return n.marks()&all == all
}

// isHidden reports whether a stored value is empty, or stands for one that plan text does not show.
func isHidden(stored cty.Value) bool {
	text, _ := value.Text(stored)
	return value.Empty(stored) || text == plan.Masked || text == plan.MaskedChanged
}

// Replayed makes a text that holds a call such as timestamp() comparable with a stored one. It returns
// the derivation as if the call had given some made-up answer, and the stored text with that answer in the
// place of the old one. The two then differ only where something else has changed. It reports
// false for any other value, and where the stored text cannot tell.
func (n *Node) Replayed(stored cty.Value) (now *Node, then cty.Value, ok bool) {
	old, isText := value.Text(stored)
	if !n.callsUnstable() || !isText || isHidden(stored) || n.isCallAlone() {
		return nil, stored, false
	}
	first, second := &replay{0, old, false, map[*Node]*Node{}}, &replay{1, old, false, map[*Node]*Node{}}
	now = first.of(n)
	text, ok := now.Text()
	other, _ := second.of(n).Text()
	p := patternOf(text, other)
	if !ok || p == nil || first.madeUp && text == other {
		return nil, stored, false
	}
	if !p.matches(old) {
		if prefix, _ := value.SharedEnds(text, old); !strings.Contains(old[:prefix], "\n") {
			old = InLayoutOf(text, old, false)
		}
	}
	switch {
	case p.matches(old):
		return now, cty.StringVal(text), true
	case digestLike.MatchString(old):
		return nil, stored, false
	}
	return now, cty.StringVal(p.fill(old)), true
}

// digestLike matches what some providers store in the place of a long text.
var digestLike = regexp.MustCompile(`^[0-9a-f]{32,}$`)

// isCallAlone reports whether a value is nothing but a time or a uuid, which a provider may well respell.
func (n *Node) isCallAlone() bool {
	return n.Core.Op == OpSource || n.Core.Function == "timeadd" || n.Core.Function == "formatdate"
}

// decoders names the function that undoes an encoding.
var decoders = map[string]string{"base64encode": "base64decode", "base64gzip": "base64gunzip", "yamlencode": "yamldecode"}

// Decoded takes one encoding off both a value that holds a call such as timestamp() and the stored
// one. It returns nil if there is none to take off.
func (n *Node) Decoded(stored cty.Value) (inner *Node, decoded cty.Value) {
	decoder := decoders[n.Core.Function]
	if decoder == "" || !n.callsUnstable() || len(n.Core.Inputs) != 1 || isHidden(stored) {
		return nil, stored
	}
	inner, decoded = n.Core.Inputs[0], n.Core.Tracer().Call(decoder, stored)
	if !decoded.IsKnown() || inner.IsCollection() != value.IsCollection(decoded) {
		return nil, stored
	}
	return inner, decoded
}
