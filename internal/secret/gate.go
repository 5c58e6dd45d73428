package secret

import (
	"bytes"
	"io"
	"reflect"
	"regexp"
	"sync"
)

// Gate is the one way out for all that a run prints. It masks the secrets of every Masker that it
// has learnt from. It is safe for concurrent use.
type Gate struct {
	mutex sync.Mutex
	texts *texts
	held  []*relay
}

// NewGate makes a Gate that knows no secret yet.
func NewGate() *Gate { return &Gate{texts: newTexts()} }

// Learn adds the secrets that the Masker knows by now.
func (g *Gate) Learn(m *Masker) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.texts.addAll(m.texts)
}

// Text masks one text.
func (g *Gate) Text(text string) string {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return g.texts.mask(text)
}

// Writer is a stream behind a Gate.
type Writer struct {
	*Gate
	out io.Writer
}

// Writer puts a stream behind the Gate.
func (g *Gate) Writer(out io.Writer) *Writer { return &Writer{g, out} }

// Write masks plain text. A secret must not be split between two calls.
func (w *Writer) Write(text []byte) (int, error) {
	w.Release()
	if _, err := io.WriteString(w.out, w.Text(string(text))); err != nil {
		return 0, err
	}
	return len(text), nil
}

// Document masks, in place, every text in the value that document points to, and gives the stream to
// which a format may then write it. Masking comes first because a format escapes, wraps and shortens
// text, and because a secret may spell a word of the format itself.
func (w *Writer) Document(document any) io.Writer {
	w.Release()
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if !w.texts.empty() {
		w.texts.maskAll(reflect.ValueOf(document), map[uintptr]bool{})
	}
	return w.out
}

// identifying are the fields that hold tfblame's own words, addresses, file names and digests, by which
// programs and baselines find things. Every other field is masked, so a new one is safe by default.
var identifying = map[string]bool{
	"FormatVersion": true, "Command": true, "Kind": true, "Rule": true, "Verdict": true, "Confidence": true, "Action": true,
	"Cause": true, "Causes": true, "ForcedBy": true, "Address": true, "Block": true, "Deposed": true, "Related": true, "Destroyed": true,
	"File": true, "Files": true, "Root": true, "Stack": true, "Stacks": true, "Commit": true, "Fingerprint": true,
	"From": true, "Values": true,
}

func (t *texts) maskAll(v reflect.Value, seen map[uintptr]bool) {
	switch v.Kind() {
	case reflect.String:
		// A type of its own is an enumeration.
		if v.Type() == reflect.TypeFor[string]() && v.CanSet() {
			v.SetString(t.mask(v.String()))
		}
	case reflect.Pointer:
		if !v.IsNil() && !seen[v.Pointer()] {
			seen[v.Pointer()] = true
			t.maskAll(v.Elem(), seen)
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			t.maskAll(v.Index(i), seen)
		}
	case reflect.Map:
		for _, key := range v.MapKeys() {
			element := reflect.New(v.Type().Elem()).Elem()
			element.Set(v.MapIndex(key))
			t.maskAll(element, seen)
			v.SetMapIndex(key, element)
		}
	case reflect.Struct:
		for field, inner := range v.Fields() {
			if field.IsExported() && (!identifying[field.Name] || !isText(field.Type)) {
				t.maskAll(inner, seen)
			}
		}
	default:
	}
}

func isText(of reflect.Type) bool {
	return of == reflect.TypeFor[string]() || of == reflect.TypeFor[[]string]()
}

// valuesBegin matches the first line in which Terraform can print a value: that of a plan, of its
// drift or of a diagnostic.
var valuesBegin = regexp.MustCompile(`(?m)^.*(?:Objects have changed outside|used the selected providers|will perform the following|planned the following|Changes to Outputs|╷|Error: |Warning: )`)

// relay hands Terraform's own output on.
type relay struct {
	*Writer
	holding bool
	rest    bytes.Buffer
}

// Relay gives a stream for the output of a plan that is being run. Its progress and prompts pass at
// once. Its values are held back until the Gate's next output, by when the plan's secrets are known.
func (w *Writer) Relay() io.Writer { return &relay{Writer: w} }

func (r *relay) Write(text []byte) (int, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	now := 0
	if !r.holding {
		now = len(text)
		if match := valuesBegin.FindIndex(text); match != nil {
			now, r.holding, r.held = match[0], true, append(r.held, r)
		}
	}
	r.rest.Write(text[now:])
	if _, err := io.WriteString(r.out, r.texts.mask(string(text[:now]))); err != nil {
		return 0, err
	}
	return len(text), nil
}

// Release prints what the relays have held back.
func (g *Gate) Release() {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	for _, r := range g.held {
		_, _ = io.WriteString(r.out, g.texts.mask(maskEmbedded(r.rest.String())))
		r.rest.Reset()
		r.holding = false
	}
	g.held = nil
}
