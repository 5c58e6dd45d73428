package trace

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/value"
)

// InLayoutOf rewrites an old JSON document in the layout of the current one, since providers store
// such text in a layout of their own. The result differs from current only where the values do, and
// need not be valid JSON. Any other text is returned as it is. extras says whether keys that only the old
// document has count, which may be defaults that the provider added.
func InLayoutOf(current, old string, extras bool) string {
	now, isDocument := value.Document(cty.StringVal(current))
	then, wasDocument := value.Document(cty.StringVal(old))
	if !isDocument || !wasDocument {
		return old
	}
	spans := map[string][2]int{}
	scanSpans(json.NewDecoder(strings.NewReader(current)), current, nil, spans)
	type patch struct {
		start, end int
		text       string
	}
	var patches []patch
	mismatches := ExactMismatches(Fixed(now), then)
	if !extras {
		mismatches = slices.DeleteFunc(Mismatches(Fixed(now), then, cty.NilVal), func(m Mismatch) bool { return !m.IsSet() })
	}
	for _, mismatch := range mismatches {
		span, found := spans[mismatch.Path.String()]
		text := value.Render(mismatch.Stored)
		if !found && len(mismatch.Path) > 0 {
			span = spans[mismatch.Path[:len(mismatch.Path)-1].String()]
		}
		if !found || mismatch.Kind == Lacking {
			span = [2]int{span[0] + 1, span[0] + 1}
		}
		patches = append(patches, patch{span[0], span[1], text})
	}
	slices.SortFunc(patches, func(a, b patch) int { return a.start - b.start })
	var out strings.Builder
	done := 0
	for _, p := range patches {
		if p.start >= done && p.end <= len(current) {
			out.WriteString(current[done:p.start] + p.text)
			done = p.end
		}
	}
	return out.String() + current[done:]
}

// scanSpans records where the next value, and each value in it, lies in the text.
func scanSpans(decoder *json.Decoder, text string, path addr.Path, spans map[string][2]int) {
	start := int(decoder.InputOffset())
	start = len(text) - len(strings.TrimLeft(text[start:], " \t\r\n,:"))
	token, _ := decoder.Token() // the text is known to be valid
	if opening, nested := token.(json.Delim); nested {
		for i := 0; decoder.More(); i++ {
			key := addr.IndexKey(i)
			if opening == '{' {
				token, _ = decoder.Token()
				name, _ := token.(string)
				key = addr.NameKey(name)
			}
			scanSpans(decoder, text, path.With(key), spans)
		}
		_, _ = decoder.Token()
	}
	spans[path.String()] = [2]int{start, int(decoder.InputOffset())}
}
