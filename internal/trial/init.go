package trial

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"sync"

	"github.com/tfblame/tfblame/internal/plan/read"
)

// ErrNotInitialised marks a plan that failed with the advice to run init.
var ErrNotInitialised = errors.New("it needs init")

// asksForInit matches that advice, which may be wrapped and framed.
var asksForInit = regexp.MustCompile(`(?s)Error: .*\b(terraform|tofu|terragrunt)(\s|│|\x1b\[[0-9;]*m)+init\b`)

// initialising lets one init run at a time, since stacks may share a plugin cache that has no lock.
var initialising sync.Mutex

// Init runs init in the run's directory. It asks nothing, so it never migrates a state.
func (t Tool) Init(ctx context.Context, run Run) error {
	initialising.Lock()
	defer initialising.Unlock()
	var output transcript
	cmd := t.interruptible(ctx, "init", "-input=false")
	cmd.Dir, cmd.Stdout, cmd.Stderr = run.Dir, output.beside(run.Stdout), output.beside(run.Stderr)
	failure := cmd.Run()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if failure == nil {
		return nil
	}
	return fmt.Errorf("%s init failed: %w", t.Name(), firstError(last(read.Plans(&output.text)), failure))
}

// Initialised reports whether init has left a data directory for the root module in dir.
func Initialised(dir string) bool {
	_, err := os.Stat(dataDir(dir))
	return err == nil
}

// InitialisedBackend is the type of the backend that init set up for the root module in dir, or "".
func InitialisedBackend(dir string) string {
	var record struct{ Backend struct{ Type string } }
	text, _ := os.ReadFile(filepath.Join(dataDir(dir), stateFile))
	_ = json.Unmarshal(text, &record) // Terraform refuses to plan with a damaged one
	return record.Backend.Type
}
