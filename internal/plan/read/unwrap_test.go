package read

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/tfblame/tfblame/internal/plan"
)

// dump prints all that a reader found, but the plan's name.
func dump(p *plan.Plan) []string {
	lines := []string{fmt.Sprint(p.Form, p.Mode, p.Errored, p.Incomplete, p.Tofu)}
	for _, part := range [][]string{showChanges(p.Changes), showChanges(p.Drift), showOutputs(p.Outputs), showState(p.Prior), showLog(p)} {
		lines = append(lines, part...)
	}
	for _, change := range p.Changes {
		lines = append(lines, fmt.Sprint(change.Elided, change.Inexact))
	}
	return lines
}

func showLog(p *plan.Plan) (lines []string) {
	if p.Log == nil {
		return nil
	}
	for _, op := range p.Log.Operations {
		lines = append(lines, fmt.Sprintf("%s %s%s id=%s done=%t", op.Action, op.Addr, op.Deposed, op.ID, op.Done))
	}
	for _, f := range p.Log.Failures {
		lines = append(lines, fmt.Sprintf("%s|%s|%v|%s:%d", f.Summary, f.Detail, f.Addr, f.File, f.Line))
	}
	return lines
}

func eachLine(change func(line string) string) func(string) string {
	return func(text string) string {
		var out strings.Builder
		for line := range strings.Lines(text) {
			out.WriteString(change(strings.TrimSuffix(line, "\n")) + "\n")
		}
		return out.String()
	}
}

func prefixed(prefix string) func(string) string {
	return eachLine(func(line string) string { return prefix + line })
}

func replacing(pattern, with string) func(string) string {
	compiled := regexp.MustCompile(pattern)
	return func(text string) string { return compiled.ReplaceAllString(text, with) }
}

func utf16(order unicode.Endianness) func(string) string {
	return func(text string) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		return encoded
	}
}

var (
	plain       = replacing("\x1b\\[[0-9;]*m", "")
	noBlankLine = replacing(`\n\n+`, "\n")

	encodings = map[string]func(string) string{
		"CRLF":     replacing("\n", "\r\n"),
		"BOM":      func(text string) string { return "\uFEFF" + text },
		"UTF-16LE": utf16(unicode.LittleEndian),
		"UTF-16BE": utf16(unicode.BigEndian),
		"setup-terraform": func(text string) string {
			return "[command]/home/runner/terraform-bin show\n" + text + "\n::debug::Terraform exited with code 0.\n"
		},
	}
)

func atlantis(text string) string {
	return "Ran Plan for dir: `.` workspace: `default`\n\n<details><summary>Show Output</summary>\n\n```diff\n" + text +
		"```\n</details>\n\n* :arrow_forward: To **apply** this plan, comment:\n  * `atlantis apply -d .`\n\n" +
		regexp.MustCompile(`Plan: .*\n`).FindString(text)
}

// splitComments cuts text as Atlantis does, with no regard for lines.
func splitComments(text string) string {
	const between = "\n```\n</details>\n<br>\n\n**Warning**: Output length greater than max comment size. Continued in next comment." +
		"\natlantis commented\nContinued plan output from previous comment.\n<details><summary>Show Output</summary>\n\n```diff\n"
	runes := []rune(text)
	third := len(runes) / 3
	return string(runes[:third]) + between + string(runes[third:2*third]) + between + string(runes[2*third:])
}

func wrappers() map[string]func(string) string {
	const stamp = "2025-01-02T03:04:05.1234567Z "
	markersFirst, bang := replacing(`(?m)^( +)([-+~] )(\S+ += |resource |".*",$|\w+ \{)`, "$2$1$3"), replacing(`(?m)^~`, "!")
	outerMarkers := replacing(`(?m)^  ([-+~])`, "$1")
	all := map[string]func(string) string{
		"no colour":        plain,
		"colour":           replacing(`(will be|must be|->|Plan:|Error:|# forces replacement)`, "\x1b[1m\x1b[31m$1\x1b[0m"),
		"escapes lost":     func(text string) string { return "[0m\n" + strings.ReplaceAll(text, "\x1b", "") },
		"escapes as ^[":    replacing("\x1b", "^["),
		"no-break spaces":  replacing(" ", "\u00a0"),
		"indented":         prefixed("    "),
		"quoted":           prefixed("> "),
		"compose":          prefixed("infra-1  | "),
		"actions":          func(text string) string { return prefixed(stamp)("##[group]Run terraform\n##[endgroup]\n" + text) },
		"gh run view":      prefixed("plan (prod)\tTerraform plan\t" + stamp),
		"gitlab":           prefixed(stamp + "01O "),
		"jenkins":          prefixed("[2025-01-02T03:04:05.123Z] "),
		"terragrunt":       func(text string) string { return prefixed("10:11:12.345 STDOUT tofu: ")(noBlankLine(text)) },
		"terragrunt unit":  prefixed("\x1b[0;90m10:11:12.345\x1b[0m \x1b[0;37mSTDOUT\x1b[0m [live/app] terraform: "),
		"terragrunt in CI": prefixed(stamp + "10:11:12.345 STDOUT [app] terraform: "),
		"terragrunt old":   prefixed("[live/app] "),
		"terragrunt pairs": prefixed("time=2025-01-02T03:04:05+01:00 level=stdout prefix=app tf-path=tofu msg="),
		"terragrunt JSON": eachLine(func(line string) string {
			message, _ := json.Marshal(line + "\n")
			return `{"time":"2025-01-02T03:04:05Z","level":"stdout","working-dir":"app","msg":` + string(message) + "}"
		}),
		"atlantis":       func(text string) string { return atlantis(outerMarkers(plain(text))) },
		"atlantis diff":  func(text string) string { return atlantis(bang(markersFirst(plain(text)))) },
		"atlantis split": func(text string) string { return atlantis(splitComments(plain(text))) },
	}
	for name, encode := range encodings {
		all[name] = encode
	}
	return all
}

func TestWrappedOutputReadsAlike(t *testing.T) {
	wrappers := wrappers()
	eachRecording(t, func(t *testing.T, dir string) {
		for _, name := range []string{"plan.txt", "apply.txt"} {
			data, err := os.ReadFile(filepath.Join(dir, name))
			if err != nil {
				continue
			}
			want := strings.Join(dump(mustRead(t, string(data))), "\n")
			for wrapper, wrap := range wrappers {
				if wrapper == "escapes lost" && strings.Contains(string(data), `\u001b`) {
					continue // without its escapes, colour looks like a value that spells a colour code
				}
				if got := strings.Join(dump(mustRead(t, wrap(string(data)))), "\n"); got != want {
					same(t, name+", "+wrapper, got, want)
				}
			}
		}
	})
}

func TestEncodedJSONReadsAlike(t *testing.T) {
	for _, file := range []string{"plan.json", "plan.jsonl"} {
		text := content(t, "testdata/terraform-1.15.5", file)
		for name, encode := range encodings {
			same(t, file+", "+name, dump(mustRead(t, encode(text))), dump(mustRead(t, text)))
		}
		for _, wrapped := range []string{"```json\n" + text + "```\n", wrappers()["actions"](text), wrappers()["terragrunt unit"](text)} {
			same(t, file, dump(mustRead(t, wrapped)), dump(mustRead(t, text)))
		}
	}
}

func readAll(t *testing.T, input string) (plans []*plan.Plan, names []string) {
	t.Helper()
	plans, err := Plans(strings.NewReader(input))
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range plans {
		names = append(names, p.Name)
	}
	return plans, names
}

func TestSeveralPlansInOneLog(t *testing.T) {
	first, second := content(t, "testdata/terraform-1.3.9/plan.txt"), content(t, "testdata/tofu-1.11.5/plan.txt")
	interleaved := "10:11:12.000 INFO   The stack at . will be processed in the following order\nGroup 1\n- Module ./a\n"
	a, b := strings.Split(first, "\n"), strings.Split(second, "\n")
	for i := range b {
		if i < len(a) {
			interleaved += "10:11:12.345 STDOUT [a] terraform: " + a[i] + "\n"
		}
		interleaved += "10:11:12.345 STDOUT [b] tofu: " + b[i] + "\n"
	}
	comment := "Ran Plan for 2 projects:\n\n1. dir: `a` workspace: `blue`\n1. project: `b` dir: `x` workspace: `default`\n\n" +
		"### 1. dir: `a` workspace: `blue`\n```diff\n" + first + "```\n---\n### 2. project: `b` dir: `x` workspace: `default`\n```diff\n" + second + "```\n"
	for input, want := range map[string][]string{first + second: {"", ""}, interleaved: {"a", "b"}, comment: {"a/blue", "b"}} {
		plans, names := readAll(t, input)
		if same(t, "names", names, want); len(plans) == 2 {
			same(t, "first", dump(plans[0]), dump(mustRead(t, first)))
			same(t, "second", dump(plans[1]), dump(mustRead(t, second)))
		}
	}
}

func TestPlanShownAgainByApplyIsOnePlan(t *testing.T) {
	text, apply := content(t, "testdata/tofu-1.11.5/plan.txt"), content(t, "testdata/tofu-1.11.5/apply.txt")
	same(t, "plan", dump(mustRead(t, text+text+apply)), dump(mustRead(t, text+apply)))
}

func TestErrorRepeatedByTerragruntIsReportedOnce(t *testing.T) {
	const failure = "╷\n│ Error: no quota\n│ \n│ Ask for more.\n╵\n"
	p := mustRead(t, prefixed("10:11:12.345 STDERR [app] tofu: ")(failure)+"10:11:13.000 ERROR  error occurred:\n\n* Failed to execute \"tofu apply\"\n"+prefixed("  ")(failure))
	same(t, "log", append(showLog(p), p.Name), []string{"no quota|Ask for more.|<nil>|:0", "app"})
}
