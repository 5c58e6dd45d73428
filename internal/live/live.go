// Package live decides whether a test that runs other programs can run here. It is for tests only.
package live

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/hashicorp/go-version"
)

// oldest are the first releases that have all that the fixtures use, such as terraform_data and removed blocks.
var oldest = map[string]string{"terraform": "1.7", "tofu": "1.7", "terragrunt": "1.0"}

var release = regexp.MustCompile(`\d+\.\d+\.\d+`)

// InCI reports whether nothing may be skipped.
func InCI() bool { return os.Getenv("CI") == "true" }

// Check says why a program cannot be used, if it is missing or too old for the fixtures.
func Check(program string) error { return checkRelease(program, oldest[program]) }

func checkRelease(program, least string) error {
	if _, err := exec.LookPath(program); err != nil || least == "" {
		return err
	}
	command := exec.Command(program, "--version")
	command.Env = append(command.Environ(), "CHECKPOINT_DISABLE=1")
	output, err := command.Output()
	if err != nil {
		return fmt.Errorf("%s --version: %w", program, err)
	}
	// A build that was given no release number, as conda-forge's Terragrunt is, says "latest".
	if bytes.Contains(output, []byte("version latest")) {
		return nil
	}
	found, err := version.NewVersion(string(release.Find(output)))
	if err != nil || found.LessThan(version.Must(version.NewVersion(least))) {
		return fmt.Errorf("%s is not %s or later", program, least)
	}
	return nil
}

// Need skips the test unless Check passes for every program.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		SkipOn(t, Check(program))
	}
}

// NeedRelease is Need for a test of what only later releases do.
func NeedRelease(t testing.TB, program, least string) {
	t.Helper()
	SkipOn(t, checkRelease(program, least))
}

// SkipOn skips the test if something is lacking. In CI it fails the test.
func SkipOn(t testing.TB, lack error) {
	t.Helper()
	switch {
	case lack == nil:
	case InCI():
		t.Fatal(lack)
	default:
		t.Skip(lack)
	}
}
