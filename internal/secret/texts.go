package secret

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/value"
)

const (
	// minSearched is the length below which a secret is hidden only where it is known to stand.
	// Searching for "1" or "true" would blot out everything.
	minSearched = 5
	// minKeyLine is the length from which one unbroken line of a secret, as of a PEM file, is a secret too.
	minKeyLine = 16
)

// texts is a set of secrets to search for.
type texts struct {
	values map[string]bool // in every spelling
	// keys are those of sensitive maps. They are masked only as whole words, and one that could be a
	// word of a sentence only as a step of a path, or in quotes.
	keys map[string]bool

	replacer *strings.Replacer // nil when values has grown
}

func newTexts() *texts { return &texts{values: map[string]bool{}, keys: map[string]bool{}} }

func (t *texts) empty() bool { return len(t.values)+len(t.keys) == 0 }

// addValue adds every plain value inside v.
func (t *texts) addValue(v cty.Value) {
	for _, text := range value.Texts(v) {
		t.add(text)
	}
}

// add takes a secret with the spellings in which reports, errors and encoding functions give it.
func (t *texts) add(text string) {
	if len(strings.TrimSpace(text)) < minSearched || text == "false" || t.values[text] {
		return
	}
	inJSON, _ := json.Marshal(text)
	quoted := strconv.Quote(text)
	for _, spelling := range []string{
		text, strings.TrimSpace(text), quoted[1 : len(quoted)-1], string(inJSON[1 : len(inJSON)-1]),
		url.QueryEscape(text), base64.StdEncoding.EncodeToString([]byte(text)),
	} {
		t.values[spelling] = true
	}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); len(line) >= minKeyLine && !strings.ContainsAny(line, " \t") && !strings.HasPrefix(line, "#!") {
			t.values[line] = true
		}
	}
	t.replacer = nil
}

func (t *texts) addAll(other *texts) {
	before := len(t.values)
	if maps.Copy(t.values, other.values); len(t.values) > before {
		t.replacer = nil
	}
	maps.Copy(t.keys, other.keys)
}

func longestFirst(set map[string]bool) []string {
	return slices.SortedFunc(maps.Keys(set), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
}

// mask can be applied to its own result.
func (t *texts) mask(text string) string {
	if len(t.values) > 0 && len(text) >= minSearched {
		if t.replacer == nil {
			pairs := []string{Mask, Mask}
			for _, secret := range longestFirst(t.values) {
				pairs = append(pairs, secret, Mask)
			}
			t.replacer = strings.NewReplacer(pairs...)
		}
		text = t.replacer.Replace(text)
	}
	if len(t.keys) > 0 {
		text = t.maskKeys(text)
	}
	return text
}

var (
	// keyCandidate is a quoted text, or a word with the dot before it.
	keyCandidate = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\.?[\pL\pN_-]+`)
	plainWord    = regexp.MustCompile(`^(?:\pL\p{Ll}*|\pN+|-+)$`)
)

func (t *texts) maskKeys(text string) string {
	return keyCandidate.ReplaceAllStringFunc(text, func(match string) string {
		switch key := strings.TrimPrefix(match, "."); {
		case match[0] == '"' && t.keys[match[1:len(match)-1]]:
			return Mask
		case match[0] == '"':
			return `"` + t.maskKeys(match[1:len(match)-1]) + `"`
		case t.keys[key] && (key != match || !plainWord.MatchString(key)):
			return strings.TrimSuffix(match, key) + Mask
		}
		return match
	})
}
