package check

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/tfblame/tfblame/internal/live"
)

// The configurations that need no download hold the rule to what Terraform and OpenTofu say.
func TestCyclesAreThoseOfTerraform(t *testing.T) {
	text, err := os.ReadFile("testdata/cycle.txt")
	if err != nil {
		t.Fatal(err)
	}
	downloads := regexp.MustCompile(`"(aws_|random|example/)`)
	for _, tool := range []string{"terraform", "tofu"} {
		t.Run(tool, func(t *testing.T) {
			live.NeedRelease(t, tool, "1.9") // for validations that name other variables
			if testing.Short() {
				t.Skip("runs " + tool)
			}
			for _, part := range strings.Split("\n"+string(text), "\n== ")[1:] {
				title, files, _ := strings.Cut(part, "\n")
				if downloads.MatchString(files) {
					continue
				}
				dir := unpack(t, "-- main.tf --\n"+files)
				_ = exec.CommandContext(t.Context(), tool, "-chdir="+dir, "get").Run() // validate says if it failed
				output, err := exec.CommandContext(t.Context(), tool, "-chdir="+dir, "validate", "-no-color").CombinedOutput()
				if want := strings.Contains(files, "# want cycle"); want != strings.Contains(string(output), "Error: Cycle") || !want && err != nil {
					t.Errorf("%s: %s", title, output)
				}
			}
		})
	}
}
