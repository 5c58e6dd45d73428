package main

import (
	"slices"
	"strings"
	"testing"
)

const smallRoot = `module "app" {
  source = "./app"
  zones  = ["a", "b"]
  name   = "web-${aws_sns_topic.events.name}"
  limits = { "cpu" = 256 }
}

resource "aws_sns_topic" "events" {
  tags = { Team = "orders" }
}
`

func TestMutationsOfSmallRoot(t *testing.T) {
	r, err := parseRoot("small", map[string][]byte{"main.tf": []byte(smallRoot)})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, m := range r.mutations() {
		got = append(got, m.String())
	}
	want := []string{
		`literal main.tf "a" -> "c"`,
		`literal main.tf ", \"b\"" -> ""`,
		`literal main.tf "b" -> "d"`,
		`literal main.tf "web-" -> "webx-"`,
		`literal main.tf "256" -> "512"`,
		`literal main.tf "orders" -> "ordersx"`,
		`removal main.tf "limits = { \"cpu\" = 256 }" -> ""`,
		`removal main.tf "zones  = [\"a\", \"b\"]" -> ""`,
		`rename main.tf "\"app\"" -> "\"app_v2\""`,
		`removal main.tf "tags = { Team = \"orders\" }" -> ""`,
		`rename main.tf "\"events\"" -> "\"events_v2\""`,
		`depends-on main.tf "" -> "depends_on = [aws_sns_topic.events]"`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got:\n%s", strings.Join(got, "\n"))
	}
}

// The benchmark's truth is an edit's line, so the new text has to stand on it.
func TestEveryEditStandsOnItsLine(t *testing.T) {
	for _, name := range rootNames() {
		r, err := loadRoot(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range r.mutations() {
			files := r.edited(m.Edits)
			if _, err := parseRoot(name, files); err != nil {
				t.Errorf("%s %s: %v", name, m, err)
			}
			for _, e := range m.Edits {
				first, _, _ := strings.Cut(strings.TrimSpace(e.New), "\n")
				if line := strings.Split(string(files[e.File]), "\n")[r.line(e.place, m.Edits)-1]; !strings.Contains(line, first) {
					t.Errorf("%s %s: the line is %q", name, m, line)
				}
			}
		}
	}
}

func TestOddAndEvenSeedsShareNoMutation(t *testing.T) {
	r, err := loadRoot("aws")
	if err != nil {
		t.Fatal(err)
	}
	odd, even := half(r.mutations(), 1), half(r.mutations(), 2)
	for _, k := range mix {
		if len(odd[k]) == 0 && k != kindFilledIn || len(odd[k])-len(even[k]) > 3 {
			t.Errorf("%s: halves of %d and %d", k, len(odd[k]), len(even[k]))
		}
		for _, m := range odd[k] {
			if slices.ContainsFunc(even[k], func(other mutation) bool { return m.key() == other.key() }) {
				t.Errorf("both have %s", m)
			}
		}
	}
}

func TestOtherTextKeepsTheForm(t *testing.T) {
	for text, want := range map[string]string{
		"10.0.255.0/24": "10.1.0.0/24", "0.0.0.0/0": "10.0.0.0/8", "2.14.0": "2.14.1",
		"/logs/": "/logsx/", "tcp": "udp", "*": "*",
	} {
		if got := otherText(text); got != want {
			t.Errorf("otherText(%q) = %q, want %q", text, got, want)
		}
	}
}
