package cli

import (
	"os"
	"reflect"
	"strings"
	"testing"
)

func settingsOf(t *testing.T, text string) (map[string][]string, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile(settingsFile, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return readSettings(settingsFile)
}

func TestSettingsAsWindowsSavesThem(t *testing.T) {
	got, err := settingsOf(t, "\ufefffail-on = [\r\n  \"hazard\", # all\r\n  \"drift\",\r\n]\r\nbaseline = \"known.json\"\r\n")
	if want := map[string][]string{"fail-on": {"hazard", "drift"}, "baseline": {"known.json"}}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestSettingsErrorsNameThePlace(t *testing.T) {
	for text, want := range map[string]string{
		`fail-on = "hazard"`:                  `:1:11: fail-on takes a list, as in fail-on = ["hazard", "avoidable"]`,
		`fail-on = [hazard]`:                  `:1:12: expected a string in quotes`,
		`fail-on = [true ? null : "a"]`:       `:1:12: expected a string in quotes`,
		"fail-on = [\n  \"hazards\",\n]":      `:2:3: fail-on does not know "hazards": use avoidable, `,
		`silence = ["drift"]`:                 `:1:12: silence does not know "drift": use `,
		`baseline = ["a"]`:                    `:1:12: expected a string in quotes, as in baseline = "baseline.json"`,
		"\nrule \"x\" {}":                     `:2:1: this file takes no blocks`,
		"facts = []\nfacts = []":              `:2: Attribute redefined`,
		"facts = " + strings.Repeat("[", 999): `:1: nested deeper than the limit`,
		"\xff\xfef\x00":                       ` is saved as UTF-16`,
	} {
		if _, err := settingsOf(t, text); err == nil || !strings.HasPrefix(err.Error(), settingsFile+want) {
			t.Errorf("%.40q gives %v, want %s", text, err, want)
		}
	}
}
