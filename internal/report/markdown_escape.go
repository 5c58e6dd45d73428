package report

import (
	"regexp"
	"strings"
)

// maxMarkdownText is the length past which one string is cut, so that a few always fit a comment.
const maxMarkdownText = 600

var (
	// markdownToken is a word or an assignment. A quoted string in it may hold spaces.
	markdownToken = regexp.MustCompile(`(?:"(?:[^"\\]|\\.)*"| = |\S)+`)
	// inertWord means nothing to Markdown or to the site that shows it.
	inertWord   = regexp.MustCompile(`^(?:[\pL\pN]+(?:['’,-][\pL\pN]+)*|e\.g|×[\d,]+|[…→])?$`)
	issueNumber = regexp.MustCompile(`(?i)\bGH-\d`)
	listNumber  = regexp.MustCompile(`^(\d+)([.)])`)
	backticks   = regexp.MustCompile("`+")
)

// prose makes a sentence safe. Every token but an ordinary word becomes code, which suits addresses
// and values; a backslash would not do, since GitHub finds mentions and links after parsing.
func prose(text string) string { return proseWithin(text, maxMarkdownText) }

// longProse is prose for a sentence that lists many names.
func longProse(text string) string { return proseWithin(text, 5*maxMarkdownText) }

func proseWithin(text string, limit int) string {
	text = strings.TrimSpace(excerpt(text, limit))
	text = markdownToken.ReplaceAllStringFunc(text, func(token string) string {
		if core := strings.TrimRight(strings.TrimLeft(token, "("), ").,;:?"); inertWord.MatchString(core) && !issueNumber.MatchString(core) {
			return token
		}
		core := strings.TrimRight(token, ".,;:?")
		if !strings.Contains(core, "(") {
			core = strings.TrimRight(core, ")")
		}
		return codeSpan(core) + token[len(core):]
	})
	return listNumber.ReplaceAllString(text, `$1\$2`)
}

// excerpt makes visible only as much of a text as is shown.
func excerpt(text string, limit int) string { return shorten(Visible(shorten(text, limit)), limit) }

// Code makes any text a Markdown code span.
func Code(text string) string { return codeSpan(excerpt(text, maxMarkdownText)) }

func codeSpan(text string) string {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	fence := fenceFor(text, 1)
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// fenceFor is a run of backticks that is longer than any in text.
func fenceFor(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

// CodeBlock makes any lines a fenced block of Markdown.
func CodeBlock(language string, lines []string) string {
	var body strings.Builder
	for _, line := range lines {
		body.WriteString(excerpt(line, maxMarkdownText) + "\n")
	}
	fence := fenceFor(body.String(), 3)
	return fence + language + "\n" + body.String() + fence
}
