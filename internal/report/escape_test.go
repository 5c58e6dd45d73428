package report

import (
	"bytes"
	"html"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"
)

// awkwardText holds what has a meaning to HTML, Markdown, GitHub or a terminal.
const awkwardText = "</script><script>document.title='ran'</script> <img src=x> ``` a|b @everyone #12 GH-7 [x](https://example.org) " +
	"www.example.org **b** </details> <!-- \x1b[2J \x1b]0;t\a \u009b1m \u202eevil \U000e0041 \r\n```\n# h"

// withUserText appends text to every string of a full report that a user can influence.
func withUserText(text string) *Report {
	ours := []string{"ID", "Cause", "Causes", "Kind", "Rule", "Verdict", "Confidence", "Action", "Command", "FormatVersion", "Commit"}
	done := map[*string]bool{}
	var walk func(v reflect.Value)
	walk = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.Pointer:
			walk(v.Elem())
		case reflect.Slice:
			for _, item := range v.Seq2() {
				walk(item)
			}
		case reflect.Struct:
			for field, value := range v.Fields() {
				if field.Type == reflect.TypeFor[[]Cause]() || field.IsExported() && !slices.Contains(ours, field.Name) {
					walk(value)
				}
			}
		case reflect.String:
			if s, ok := v.Addr().Interface().(*string); ok && *s != "" && !done[s] {
				*s, done[s] = *s+text, true
			}
		default:
		}
	}
	r := everyField()
	walk(reflect.ValueOf(r))
	return r
}

func TestNoFormatPassesHiddenCharacters(t *testing.T) {
	all := []Options{{Color: true, Width: 60}, {Detail: []string{"module.service", "gone\x1b[2J"}}}
	for _, format := range Formats() {
		all = append(all, Options{Format: Format(format), Root: awkwardText, LinkBase: "https://example.com/r"})
	}
	ourColor := regexp.MustCompile("\x1b\\[[0-9;]+m")
	for _, opts := range all {
		out := render(t, withUserText(awkwardText+"\xff"), opts)
		if opts.Color {
			out = ourColor.ReplaceAllString(out, "")
		}
		if i := strings.IndexAny(out, "\x1b\a\r\u009b\u202e\U000e0041"); i >= 0 {
			t.Errorf("%+v passes %q", opts, out[max(i-40, 0):i+3])
		}
		if !strings.Contains(out, `\u202eevil`) || !strings.Contains(out, "@everyone") {
			t.Errorf("%+v drops the user's text", opts)
		}
	}
}

func TestHTMLKeepsMarkupAsText(t *testing.T) {
	out := render(t, withUserText(awkwardText), Options{Format: FormatHTML})
	for markup, want := range map[string]int{"<script": 2, "</script": 2, "<img": 0, "<!--": 0} {
		if got := strings.Count(out, markup); got != want {
			t.Errorf("%s occurs %d times, want %d", markup, got, want)
		}
	}
}

// markdownToHTML renders as GitHub does, with raw HTML let through.
func markdownToHTML(t *testing.T, markdown string) string {
	t.Helper()
	var out bytes.Buffer
	parser := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(goldmarkhtml.WithUnsafe()))
	if err := parser.Convert([]byte(markdown), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

var (
	codeElement = regexp.MustCompile(`(?s)<code[^>]*>.*?</code>`)
	htmlTag     = regexp.MustCompile(`<[^>]*>`)
	tagName     = regexp.MustCompile(`<[/!]?[-\w]+`)
)

func TestMarkdownKeepsMarkupAsText(t *testing.T) {
	opts := Options{Format: FormatMarkdown, LinkBase: "https://example.com/r"}
	outside := func(text string) string {
		return codeElement.ReplaceAllString(markdownToHTML(t, render(t, withUserText(text), opts)), "")
	}
	structure := func(page string) []string {
		return slices.DeleteFunc(tagName.FindAllString(page, -1), func(tag string) bool { return strings.Contains(tag, "code") })
	}
	// How much is in the open depends on the length of the text.
	page, plain := outside(awkwardText), "x\nx\n"+strings.Repeat("x", len(Visible(awkwardText)))
	if got, want := structure(page), structure(outside(plain)); !slices.Equal(got, want) {
		t.Errorf("users' text changed the elements:\n%v\n%v", got, want)
	}
	for _, live := range []string{"@everyone", "#12", "GH-7", "example.org", "|"} {
		if strings.Contains(htmlTag.ReplaceAllString(page, ""), live) {
			t.Errorf("%s stands outside code", live)
		}
	}
}

func TestProseRendersAsItself(t *testing.T) {
	pieces := strings.Fields("a b 1 . , : ) ( ` ``` \" \\ * _ ~ $ # @ < > & [ ] ! | - + = http:// www. &amp; e.g …")
	pieces = append(pieces, " ", " ", " ", " ")
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var b strings.Builder
		for range 1 + random.IntN(8) {
			b.WriteString(pieces[random.IntN(len(pieces))])
		}
		text := strings.TrimSpace(b.String())
		page := markdownToHTML(t, prose(text))
		bare := strings.NewReplacer("<p>", "", "</p>\n", "", "<code>", "", "</code>", "").Replace(page)
		if strings.Contains(bare, "<") || html.UnescapeString(bare) != text {
			t.Fatalf("%q is written %q and renders as %q", text, prose(text), page)
		}
	}
}
