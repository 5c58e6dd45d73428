package read

import (
	"strings"
	"testing"
)

func TestRunsWithNoPlanAreNotPassedOver(t *testing.T) {
	const (
		clean   = "No changes. Your infrastructure matches the configuration.\n"
		unitA   = "10:00:00.000 STDOUT [a] tofu: " + clean
		refresh = "a.b: Refreshing state... [id=1]\n"
		failed  = "Planning failed. Terraform encountered an error while generating this plan.\n"
		listed  = "Terraform will perform the following actions:\n  # a.b will be created\n  + resource \"a\" \"b\" {}\nPlan: 1 to add, 0 to change, 0 to destroy.\n"
		denied  = ": StatusCode: 403, RequestID: 1\n"
	)
	for name, test := range map[string]struct{ input, want string }{
		"a hook":               {unitA + "10:00:00.000 ERROR  [b] Hook failed\n10:00:00.000 ERROR  Run failed: 1 error occurred:\n", "a whole, b failed: Hook failed"},
		"a hook, in pairs":     {unitA + "time=now level=error prefix=b msg=Hook failed\n", "a whole, b failed: Hook failed"},
		"a hook, in JSON":      {unitA + `{"level":"error", "working-dir":"b", "msg":"Error: Unknown variable"}`, "a whole, b failed: Unknown variable"},
		"only the verdict":     {unitA + "10:00:00.000 ERROR  Run failed: 1 error occurred:\n", "a whole, failed: Run failed: 1 error occurred"},
		"a try that is redone": {"10:00:00.000 ERROR  [a] Retrying\n" + unitA, "a whole"},
		"detailed exit code":   {listed + "10:00:00.000 ERROR  [a] tofu invocation failed in a\n10:00:00.000 ERROR  1 error occurred:\n", "whole"},
		"a unit is cut off":    {unitA + "10:00:00.000 STDOUT [b] tofu: " + refresh, "a whole, b fragment"},
		"the last is cut off":  {clean + refresh, "whole, fragment"},
		"a locked project": {
			"### 1. dir: `a` workspace: `default`\n" + clean + "### 2. dir: `b` workspace: `default`\n**Plan Failed**: It is locked.\n",
			"a whole, b failed: It is locked.",
		},
		"no error output":         {refresh + failed, "failed"},
		"no error output, of two": {failed + listed, "whole, failed"},
		"the error comes first":   {"Error: Invalid index\n" + refresh + failed, "failed: Invalid index"},
		"the error comes last":    {refresh + failed + "Error: Invalid index\n", "failed: Invalid index"},
		"summaries alone":         {clean + "Plan: 0 to add, 0 to change, 3 to destroy.\n", "fragment"},
		"the next stack's error":  {listed + "Error: Unsupported argument\n", "failed: Unsupported argument"},
		"an error after nothing":  {clean + "Error: Invalid index\n", "failed: Invalid index"},
		"an error of the apply":   {listed + "Error: rpc error\n", "whole: rpc error"},
		"a read is denied":        {"data.a.b: Reading...\nError: no\nhttps" + denied, "failed: no"},
		"the state is locked":     {"Error: Error acquiring the state lock\nPutItem" + denied, "failed: Error acquiring the state lock"},
		"words of an apply":       {refresh + "Error: creating a client\n", "failed: creating a client"},
		"a create is denied":      {"Error: creating it\nhttps" + denied, "fragment: creating it"},
		"a labelled stream":       {`web | {"@level":"error","type":"diagnostic","diagnostic":{"severity":"error","summary":"no"}}`, "web failed: no"},
	} {
		plans, err := Plans(strings.NewReader(test.input))
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
		var got []string
		for _, p := range plans {
			outcome := "whole"
			if p.Errored {
				outcome = "failed"
			} else if p.Incomplete {
				outcome = "fragment"
			}
			if p.Log != nil {
				outcome += ": " + p.Log.Failures[0].Summary
			}
			got = append(got, strings.TrimSpace(p.Name+" "+outcome))
		}
		same(t, name, strings.Join(got, ", "), test.want)
	}
}
