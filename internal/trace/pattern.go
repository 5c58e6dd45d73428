package trace

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/tfblame/tfblame/internal/value"
)

// A pattern is a text with gaps, where each run of a call such as timestamp() puts something else.
// It has one steady piece more than it has gaps.
type pattern struct {
	steady []string
	gaps   []gap
}

type gap struct {
	text       string // what the first made-up answer puts there
	expression string // a regular expression for what any answer does
}

const anyExpression = `(?s:.*)`

var word = regexp.MustCompile(`(?s)[0-9]+|[A-Za-z]+|.`)

// patternOf finds the gaps in two texts that were computed from different answers. It returns nil
// if they are not alike word for word.
func patternOf(text, other string) *pattern {
	words, others := word.FindAllString(text, -1), word.FindAllString(other, -1)
	if len(words) != len(others) {
		return nil
	}
	p := &pattern{}
	var steady strings.Builder
	for i, one := range words {
		if one == others[i] {
			steady.WriteString(one)
			continue
		}
		prefix, suffix := value.SharedEnds(one, others[i])
		if one == anyText {
			prefix, suffix = 0, 0
		}
		part := one[prefix : len(one)-suffix]
		p.add(steady.String()+one[:prefix], gap{part, expressionFor(part, len(others[i])-prefix-suffix)})
		steady.Reset()
		steady.WriteString(one[len(one)-suffix:])
	}
	p.steady = append(p.steady, steady.String())
	return p
}

// expressionFor matches a word of the same sort. A month's name and a number without padding vary in length.
func expressionFor(part string, otherLength int) string {
	class, least, most := "[0-9A-Za-z]", len(part), len(part)
	if strings.Trim(part, "0123456789") == "" {
		class = "[0-9]"
	}
	if len(part) != otherLength || len(part) <= 2 {
		least, most = max(1, min(len(part), otherLength)-3), max(len(part), otherLength)+1
	}
	if part == anyText || most > 1000 { // the largest count that regexp takes
		return anyExpression
	}
	return fmt.Sprintf("%s{%d,%d}", class, least, most)
}

// add appends a steady piece and a gap. The fields of one time or uuid make one gap, which is easier to find.
func (p *pattern) add(steady string, next gap) {
	if last := len(p.gaps) - 1; last >= 0 && len(steady) <= 1 && next.text != anyText && p.gaps[last].text != anyText {
		p.gaps[last].text += steady + next.text
		p.gaps[last].expression += regexp.QuoteMeta(steady) + next.expression
		return
	}
	p.steady, p.gaps = append(p.steady, steady), append(p.gaps, next)
}

// matches reports whether some answers give the text. Providers trim the space around a text.
func (p *pattern) matches(text string) bool {
	last := len(p.gaps)
	if text = strings.TrimSpace(text); last == 0 {
		return text == strings.TrimSpace(p.steady[0])
	}
	text, starts := strings.CutPrefix(text, strings.TrimLeft(p.steady[0], " \t\r\n"))
	text, ends := strings.CutSuffix(text, strings.TrimRight(p.steady[last], " \t\r\n"))
	if !starts || !ends {
		return false
	}
	var expression strings.Builder
	for i, gap := range p.gaps {
		if i > 0 {
			expression.WriteString(regexp.QuoteMeta(p.steady[i]))
		}
		expression.WriteString(gap.expression)
	}
	matched, err := regexp.MatchString("^"+expression.String()+"$", text)
	return matched || err != nil
}

// fill puts the made-up answers in the place of those that a stored text holds, as far as they can be found.
func (p *pattern) fill(text string) string {
	var filled strings.Builder
	for i, gap := range p.gaps {
		if start, end, found := gap.find(text, p.steady[i], p.steady[i+1]); found {
			filled.WriteString(text[:start] + gap.text)
			text = text[end:]
		}
	}
	return filled.String() + text
}

// find locates the gap's content in a text whose pieces before and after it may have been edited.
func (g gap) find(text, before, after string) (start, end int, found bool) {
	if g.text == anyText {
		start = endOfLongestSuffix(text, before)
		return start, start + startOfLongestPrefix(text[start:], after), true
	}
	expression, err := regexp.Compile(g.expression)
	best := -1
	for from := 0; err == nil && from < len(text); from++ {
		match := expression.FindStringIndex(text[from:])
		if match == nil {
			break
		}
		to := from + match[1]
		from += match[0]
		score := sharedSuffix(text[:from], before) + sharedPrefix(text[to:], after)
		if after == "" && to == len(text) {
			score++
		}
		if score > best {
			start, end, best = from, to, score
		}
	}
	return start, end, best >= 0
}

// maxContext is how much of the text beside a gap serves to find it.
const maxContext = 64

func sharedPrefix(a, b string) int {
	prefix, _ := value.SharedEnds(a, b[:min(len(b), maxContext)])
	return prefix
}

func sharedSuffix(a, b string) (n int) {
	for n < min(len(a), len(b), maxContext) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

func endOfLongestSuffix(text, of string) int {
	for of = of[max(0, len(of)-maxContext):]; of != ""; of = of[1:] {
		if at := strings.Index(text, of); at >= 0 {
			return at + len(of)
		}
	}
	return 0
}

func startOfLongestPrefix(text, of string) int {
	for of = of[:min(len(of), maxContext)]; of != ""; of = of[:len(of)-1] {
		if at := strings.Index(text, of); at >= 0 {
			return at
		}
	}
	return len(text)
}
