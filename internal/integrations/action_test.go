package integrations

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

type step struct {
	ID, Run, Uses    string
	Env, With        map[string]string
	WorkingDirectory string `yaml:"working-directory"`
	ContinueOnError  bool   `yaml:"continue-on-error"`
}

type action struct {
	Inputs map[string]struct{ Default string }
	Runs   struct{ Steps []step }
}

func readAction(t *testing.T) action { return decode[action](t, contentOf(t, project+"/action.yml")) }

var expression = regexp.MustCompile(`\$\{\{ (\S+) \}\}`)

// A runner runs the action's scripts as GitHub's does.
type runner struct {
	*job
	*thread
	context map[string]string
	summary string
}

func newRunner(t *testing.T, name string) *runner {
	r := &runner{job: newJob(t, name), summary: filepath.Join(t.TempDir(), "summary"), context: map[string]string{
		"github.token": token, "github.event.pull_request.number": "12", "github.event.pull_request.base.sha": "HEAD",
	}}
	r.thread = newThread(t, "/repos/o/r/issues/12/comments", "PATCH /repos/o/r/issues/comments/{id}", "Authorization", "Bearer "+token)
	r.set("GITHUB_API_URL", r.url, "GITHUB_SERVER_URL", "https://github.example", "GITHUB_REPOSITORY", "o/r",
		"GITHUB_SHA", "abc123", "GITHUB_STEP_SUMMARY", r.summary)
	return r
}

func (r *runner) expand(text string) string {
	return expression.ReplaceAllStringFunc(text, func(match string) string {
		found, ok := r.context[expression.FindStringSubmatch(match)[1]]
		if !ok {
			r.Errorf("%s names nothing", match)
		}
		return found
	})
}

// use runs the action with the inputs of the workflow in the docs, overridden by with.
func (r *runner) use(with map[string]string) (log string, code int) {
	steps := decode[struct {
		Jobs map[string]struct{ Steps []step }
	}](r.T, recipe(r.T, "GitHub Actions")).Jobs["plan"].Steps
	inputs, a := steps[len(steps)-1].With, readAction(r.T)
	maps.Copy(inputs, with)
	for name, input := range a.Inputs {
		given, ok := inputs[name]
		if delete(inputs, name); !ok {
			given = input.Default
		}
		r.context["inputs."+name] = r.expand(given)
	}
	if len(inputs) > 0 {
		r.Errorf("the action lacks the inputs %v", inputs)
	}
	for _, s := range a.Runs.Steps[2:] { // the first two build tfblame, as newJob has done
		out, code := r.step(s)
		if log += out; code != 0 && !s.ContinueOnError {
			return log, code
		}
	}
	return log, 0
}

func (r *runner) step(s step) (string, int) {
	outputs := filepath.Join(r.TempDir(), "outputs")
	r.write(outputs, "")
	env := []string{"GITHUB_OUTPUT=" + outputs}
	for name, text := range s.Env {
		env = append(env, name+"="+r.expand(text))
	}
	out, code := r.run(filepath.Join(r.top, cmp.Or(r.expand(s.WorkingDirectory), ".")), s.Run, env...)
	for line := range strings.Lines(contentOf(r.T, outputs)) {
		name, text, _ := strings.Cut(strings.TrimSpace(line), "=")
		r.context["steps."+s.ID+".outputs."+name] = text
	}
	return out, code
}

func (r *runner) want(code int, with map[string]string) string {
	r.Helper()
	log, got := r.use(with)
	if got != code {
		r.Fatalf("with %v the exit code is %d, want %d\n%s", with, got, code, log)
	}
	return log
}

func TestActionUpdatesOneComment(t *testing.T) {
	r := newRunner(t, "vpc-gateway")
	wantText(t, r.want(2, nil), "::error title=tfblame::")
	first := r.ours(t, 1)[0].Body
	wantText(t, first, "<!-- tfblame envs/prod -->\n", "blocked-destroy", "https://github.example/o/r/blob/abc123/envs/prod/main.tf#L8")
	if summary := contentOf(t, r.summary); summary != first {
		t.Errorf("the summary differs from the comment:\n%s", summary)
	}

	r.set("GITHUB_SHA", "def456")
	r.want(0, map[string]string{"fail-on": ""})
	wantText(t, r.ours(t, 1)[0].Body, "/blob/def456/")

	for range 2 {
		r.want(2, map[string]string{"name": "eu --> west"})
	}
	wantText(t, r.ours(t, 2)[1].Body, "<!-- tfblame envs/prod name=eu%20--%3E%20west -->\n", "blocked-destroy")
}

func TestActionFailsAnyGateOnAFailedPlan(t *testing.T) {
	r := newRunner(t, "no-changes")
	r.write(filepath.Join(r.dir, "plan.log"), "Planning failed. Terraform encountered an error while generating this plan.\n\nError: The token is expired\n")
	r.want(2, map[string]string{"plan": "plan.log", "fail-on": "delete"})
	wantText(t, r.ours(t, 1)[0].Body, "Planning failed")
}

func TestActionWithoutAComment(t *testing.T) {
	r := newRunner(t, "vpc-cascade")
	r.want(0, map[string]string{"comment": "false"})
	wantText(t, r.want(0, map[string]string{"token": "read-only"}), "403")
	wantText(t, r.want(1, map[string]string{"plan": "missing.tfplan"}), "missing.tfplan")
	r.context["github.event.pull_request.number"] = ""
	r.want(0, nil)
	r.ours(t, 0)
	wantText(t, contentOf(t, r.summary), "aws_vpc.main")
}

func TestActionInputsStayText(t *testing.T) {
	if i := slices.IndexFunc(readAction(t).Runs.Steps, func(s step) bool { return strings.Contains(s.Run, "${{") }); i >= 0 {
		t.Errorf("step %d puts an expression into its script", i+1)
	}
	const awkward = `-a "b" $(touch ran) ; touch ran`
	r := newRunner(t, "hostile-text")
	must(t, os.Rename(filepath.Join(r.dir, "plan.tfplan"), filepath.Join(r.dir, awkward)))
	r.want(0, map[string]string{"plan": awkward, "name": awkward, "author": awkward, "fail-on": ""})
	wantText(t, r.ours(t, 1)[0].Body, "5 changes")
	wantText(t, r.want(1, map[string]string{"plan": awkward, "fail-on": "$(touch ran)"}), `does not know "$(touch ran)"`)
	if ran := r.succeed(r.top, "find . -name ran"); ran != "" {
		t.Errorf("an input ran as a command, and made %s", ran)
	}
}
