package diff

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/value"
)

// parse reads JSON in which ' stands for ".
func parse(t *testing.T, text string) cty.Value {
	t.Helper()
	v, ok := value.FromJSON(strings.ReplaceAll(text, "'", `"`))
	if !ok {
		t.Fatalf("not JSON: %s", text)
	}
	return v
}

func TestValues(t *testing.T) {
	for _, test := range []struct{ name, before, after, want string }{
		{"a new map", `null`, `{'a': 1, 'b': 2}`, "a: null>1; b: null>2"},
		{"what providers blur", `{'a': '', 'b': []}`, `{'a': null, 'c': false}`, ""},
		{"a short list is whole", `['a', 'b']`, `['a']`, ": ['a', 'b']>['a']"},
		{"a long list by element", `[1, 2, 3, 4, 5]`, `[6, 1, 2, 4, 5]`, "[2]: 3>null; [0]: null>6"},
		{"another order", `[{'a': 1}, {'a': 2}]`, `[{'a': 2}, {'a': 1}]`, ""},
		{
			"elements by name", `[{'key': 'A', 'v': 1}, {'key': 'B', 'v': 1}]`, `[{'key': 'B', 'v': 2}, {'key': 'C', 'v': 1}]`,
			"[0].v <key='B'>: 1>2; [0] <key='A'>: { key = 'A', v = 1 }>null; [1] <key='C'>: null>{ key = 'C', v = 1 }",
		},
		{
			"elements by likeness", `[{'protocol': 'tcp', 'port': 22, 'from': 'a', 'note': ''}, {'protocol': 'tcp', 'port': 80, 'from': 'b'}]`,
			`[{'protocol': 'tcp', 'port': 80, 'from': 'b', 'note': ''}, {'protocol': 'tcp', 'port': 22, 'from': 'c'}]`,
			"[1].from <protocol='tcp'> <port=22>: 'a'>'c'",
		},
		{"a lone block", `[{'a': 1}]`, `[{'a': 2}]`, "[0].a: 1>2"},
		{"a document", `'{\'Sid\': 1, \'on\': false}'`, `'{ \'Sid\': 1 }'`, "on: false>null"},
		{"a new document", `''`, `'{\'a\': 1}'`, "a: null>1"},
		{"texts in a list", `['x', 'a: 1\nb: 2']`, `['x', 'a: 1\nb: 3']`, `[1]: 'a: 1\nb: 2'>'a: 1\nb: 3'`},
	} {
		var got []string
		for _, part := range Values(parse(t, test.before), parse(t, test.after)) {
			text := part.Path().String()
			for _, step := range part.Steps {
				for _, field := range step.Identity {
					text += fmt.Sprintf(" <%s=%s>", field.Path, value.Render(field.Value))
				}
			}
			got = append(got, text+": "+value.Render(part.Before)+">"+value.Render(part.After))
		}
		if got := strings.ReplaceAll(strings.Join(got, "; "), `"`, "'"); got != test.want {
			t.Errorf("%s:\n got: %s\nwant: %s", test.name, got, test.want)
		}
	}
}

func TestNames(t *testing.T) {
	var got []string
	object := `{'id': '6f1c2b9e-0d4a-4c1e-9b7a-3e5f8a2c1d00', 'alias': 'a', 'metadata': [{'name': 'b'}], 'tags': {'Name': 'c'}, 'bucket': ''}`
	for _, field := range Names(parse(t, object), "alias") {
		got = append(got, field.Path.String())
	}
	if want := []string{"alias", "metadata[0].name", "tags.Name"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTextDecodesOnlyScripts(t *testing.T) {
	if text, ok := Text(cty.StringVal("IyEvYmluL3NoCmxzCg==")); !ok || text != "#!/bin/sh\nls\n" {
		t.Errorf("a script gives %q", text)
	}
	if text, ok := Text(cty.StringVal("YQpiCmM=")); ok {
		t.Errorf("other data gives %q", text)
	}
}

func TestLinesTurnOneTextIntoTheOther(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	text := func() (lines []string) {
		for range random.IntN(12) {
			lines = append(lines, string(rune('a'+random.IntN(4))))
		}
		return lines
	}
	for range 2000 {
		before, after := text(), text()
		var got []string
		next := 0
		for _, line := range Lines(before, after) {
			switch line.Mark {
			case Added:
				got = append(got, after[line.Index])
			case Kept:
				got, next = append(got, before[next:line.Index+1]...), line.Index+1
			case Removed:
				got, next = append(got, before[next:line.Index]...), line.Index+1
			case Skipped:
			}
		}
		if got = append(got, before[next:]...); !slices.Equal(got, after) {
			t.Fatalf("%v to %v gives %v", before, after, got)
		}
	}
}
