package report

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"strings"
)

//go:embed web/page.html web/page.css web/*.js web/dagre/dagre.min.js*
var web embed.FS

// writeHTML writes one file that loads nothing. Its policy lets only its own script and style run.
func writeHTML(out io.Writer, r *Report, opts Options) error {
	layout, err := template.ParseFS(web, "web/page.html")
	if err != nil {
		return err
	}
	style, err := assets("page.css")
	if err != nil {
		return err
	}
	script, err := assets("dagre/dagre.min.js.LEGAL.txt", "dagre/dagre.min.js", "dom.js", "panel.js", "select.js", "graph.js", "lists.js", "link.js", "main.js")
	if err != nil {
		return err
	}
	o := newOutline(r, true)
	return layout.Execute(out, struct {
		Headline, Totals, Policy, Text string
		Style                          template.CSS
		Script                         template.JS
		Page                           *page
	}{
		Headline: Visible(o.headline[0]),
		Totals:   Visible(strings.Join(o.headline[1:], "")),
		Policy: "default-src 'none'; script-src " + hashSource(script) + "; style-src " + hashSource(style) +
			"; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'",
		Text:   renderText(r, Options{Full: true}),
		Style:  template.CSS(style), // Embedded at build time.
		Script: template.JS(script), // Embedded at build time.
		Page:   newPage(o, opts),
	})
}

// assets joins embedded files. A browser hashes them with its own line ends, whatever git checked out.
func assets(names ...string) (string, error) {
	var joined strings.Builder
	for _, name := range names {
		content, err := web.ReadFile("web/" + name)
		if err != nil {
			return "", err
		}
		joined.WriteString(strings.ReplaceAll(string(content), "\r\n", "\n") + "\n")
	}
	return joined.String(), nil
}

func hashSource(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
