package read

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"google.golang.org/protobuf/encoding/protowire"
)

// zipOf packs pairs of name and content.
func zipOf(pairs ...string) string {
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	for i := 0; i < len(pairs); i += 2 {
		member, _ := writer.CreateHeader(&zip.FileHeader{Name: pairs[i]})
		_, _ = member.Write([]byte(pairs[i+1]))
	}
	_ = writer.Close()
	return out.String()
}

const (
	emptyState = `{"version":4}`
	version3   = "\x08\x03"
)

func savedOf(message, state string, more ...string) string {
	return zipOf(append([]string{"tfplan", message, "tfstate", state, "tfstate-prev", state, "tfconfig/modules.json", `[{"Key":"","Dir":"."}]`}, more...)...)
}

func protoField(number protowire.Number, data string) string {
	return string(protowire.AppendString(protowire.AppendTag(nil, number, protowire.BytesType), data))
}

// protoChange is a change of a.b with the given action and one value.
func protoChange(action, value string) string {
	return protoField(3, protoField(13, "a.b")+protoField(9, "\x08"+action+protoField(2, protoField(1, value))))
}

func zipBomb() string {
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	_, _ = writer.CreateRaw(&zip.FileHeader{Name: "tfplan", Method: zip.Deflate, UncompressedSize64: maxUnpacked + 1})
	_ = writer.Close()
	return out.String()
}

func TestBadInputGetsOneClearLine(t *testing.T) {
	saved, json := content(t, "testdata/tofu-1.9.1/plan.tfplan"), content(t, "testdata/tofu-1.9.1/plan.json")
	redirected, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ToValidUTF8(saved, "?"))
	deep := strings.Repeat("[", 300) + strings.Repeat("]", 300)
	const opening = "  # a.b will be created\n  + resource \"a\" \"b\" {\n"
	for name, test := range map[string]struct{ input, want string }{
		"empty":                 {"", "empty"},
		"blank":                 {"\uFEFF \r\n", "empty"},
		"prose":                 {"Dear team,\n- main.tf\n", "no plan found"},
		"binary":                {"\x7fELF\x00\x00", "binary data"},
		"configuration":         {"resource \"a\" \"b\" {\n  x = 1\n}\n", "configuration"},
		"state file":            {`{"version":4,"lineage":"x","resources":[]}`, "a state, not a plan"},
		"state as JSON":         {`{"format_version":"1.0","values":{}}`, "a state, not a plan"},
		"other JSON":            {`{"name":"x","variables":3}`, "not a plan"},
		"JSON array":            {`[1]`, "no plan found"},
		"truncated JSON":        {json[:len(json)/2], "truncated"},
		"malformed JSON":        {`{"a" 1}`, "malformed at byte 6"},
		"mistyped JSON":         {`{"resource_changes":[{"address":1}]}`, "wrong type"},
		"newer JSON":            {`{"format_version":"2.0"}`, `format version "2.0"`},
		"bad address":           {`{"resource_changes":[{"address":"a\nb","change":{"actions":["create"]}}]}`, "not the address"},
		"encrypted":             {`{"meta":{},"encrypted_data":"AA==","encryption_version":"v0"}`, "encrypted; pass the output of `tofu show -json`"},
		"remote run":            {`{"remote_plan_format":1,"run_id":"run-1","hostname":"x"}`, "remote run; pass the output of `terraform show -json`"},
		"other zip":             {zipOf("a.txt", "x"), "not a saved plan"},
		"empty zip":             {zipOf(), "not a saved plan"},
		"truncated saved plan":  {saved[:len(saved)/2], "truncated or damaged"},
		"saved plan as text":    {strings.ToValidUTF8(saved, "?"), "truncated or damaged"},
		"saved plan redirected": {redirected, "PowerShell"},
		"newer saved plan":      {savedOf("\x08\x04", emptyState), "format version 4, and only 3 can be read; pass the output of"},
		"newer state":           {savedOf(version3, `{"version":5}`), "state version 5"},
		"saved plan of 1.0":     {savedOf(version3+protoField(3, protoField(3, "a")), emptyState), "1.0 or earlier; pass the output of"},
		"broken value":          {savedOf(version3+protoChange("\x01", "\xdd\xff\xff\xff\xff"), emptyState), "damaged"},
		"zip bomb":              {zipBomb(), "limit of 2 GiB"},
		"deep packed value":     {savedOf(version3+protoChange("\x01", strings.Repeat("\x91", 300)+"\xc0"), emptyState), "200 levels"},
		"deep state":            {savedOf(version3, `{"version":4,"resources":[{"instances":[{"attributes":`+deep+`}]}]}`), "200 levels"},
		"deep JSON":             {`{"variables":{"a":{"value":` + deep + `}}}`, "200 levels"},
		"very deep JSON":        {`{"a":` + strings.Repeat("[", 20000), "200 levels"},
		"deep text":             {opening + strings.Repeat("+ a = {\n", 300), "200 levels"},
		"JSON in JSON":          {opening + strings.Repeat("+ a = jsonencode(\n{\n", 40), "5 levels"},
		"too many lines":        {strings.Repeat("\n", maxLines+1) + "x", "lines"},
	} {
		_, err := Plans(strings.NewReader(test.input))
		if err == nil || !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %v, want one line with %q", name, err, test.want)
		}
	}
}

func TestFile(t *testing.T) {
	dir := t.TempDir()
	name := filepath.Join(dir, "plan")
	if _, err := File(name); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing file gives %v", err)
	}
	if _, err := File(dir); err == nil || !strings.Contains(err.Error(), "a directory") {
		t.Errorf("a directory gives %v", err)
	}
	if err := os.WriteFile(name, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := File(name); err == nil || err.Error() != name+": the input is empty" {
		t.Errorf("an empty file gives %v", err)
	}
	if _, err := sized(strings.NewReader(""), maxInput+1); !errors.Is(err, errTooLarge) {
		t.Errorf("a file past the limit gives %v", err)
	}
}
