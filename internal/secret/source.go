package secret

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tfblame/tfblame/internal/config"
)

const maxLine = 400

// sensitiveCall finds a literal that is marked on the spot, in a line that the Masker has not parsed.
var sensitiveCall = regexp.MustCompile(`\bsensitive\(\s*["\[{\d<].*`)

// Line returns a line of the configuration, trimmed, shortened and masked.
func (m *Masker) Line(file string, number int) string {
	if m.config == nil {
		return ""
	}
	line := []rune(strings.TrimSpace(m.MaskLine(file, number, m.config.Line(file, number))))
	if len(line) > maxLine {
		return string(line[:maxLine-1]) + "…"
	}
	return string(line)
}

// MaskLine masks the text of a line. The number is 0 for a line that is not in the file.
func (m *Masker) MaskLine(file string, number int, text string) string {
	if from, hidden := m.hidden[file][number]; hidden {
		line := []rune(text)
		for from < len(line) && unicode.IsSpace(line[from]) {
			from++
		}
		if from < len(line) {
			text = string(line[:from]) + Mask
		}
	}
	if strings.Contains(text, "sensitive(") {
		text = sensitiveCall.ReplaceAllLiteralString(text, "sensitive"+Mask)
	}
	return m.Redact(maskEmbedded(text))
}

func maskEmbedded(text string) string {
	spans := embedded(text)
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b [2]int) int { return a[0] - b[0] })
	var out strings.Builder
	done := 0
	for _, span := range spans {
		if span[0] >= done && span[0] < span[1] {
			out.WriteString(text[done:span[0]] + Mask)
		}
		if span[0] < span[1] {
			done = max(done, span[1])
		}
	}
	return out.String() + text[done:]
}

// learnKeys takes the keys of secret maps for secrets, unless the configuration writes them in the
// open, as it does those of an object.
func (m *Masker) learnKeys() {
	written := map[string]bool{}
	if len(m.mapKeys) > 0 && m.config != nil {
		for name, source := range m.config.Sources {
			for i, line := range strings.Split(string(config.PlainText(source)), "\n") {
				if from, hidden := m.hidden[name][i+1]; hidden {
					line = line[:min(from, len(line))]
				}
				for _, word := range word.FindAllString(line, -1) {
					written[word] = true
				}
			}
		}
	}
	for _, key := range m.mapKeys {
		if !written[key] && key != "" {
			m.texts.keys[key] = true
		}
	}
}
