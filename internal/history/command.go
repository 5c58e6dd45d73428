package history

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

const timeout = time.Minute

// inherited are the variables with which a git hook would point git at another repository, and
// those that change how it reads a path.
var inherited = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX",
	"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
}

func (r *Repo) command(ctx context.Context, args ...string) *exec.Cmd {
	settings := []string{"--no-pager", "-c", "core.fsmonitor=false", "-c", "i18n.logOutputEncoding=UTF-8", "-c", "log.follow=false"}
	command := exec.CommandContext(ctx, "git", append(settings, args...)...) // no shell, and no argument of the user's starts with "-"
	command.Dir, command.WaitDelay = r.Top, time.Second
	command.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains(inherited, name)
	})
	// With no protocol allowed, a partial clone cannot fetch what it lacks.
	command.Env = append(command.Env, "GIT_ALLOW_PROTOCOL=", "GIT_NO_LAZY_FETCH=1", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0")
	return command
}

func (r *Repo) git(input string, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	command := r.command(ctx, args...)
	command.Stdin = strings.NewReader(input)
	output, err := command.Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok && len(failure.Stderr) > 0 {
		reason, _, _ := bytes.Cut(failure.Stderr, []byte("\n"))
		err = errors.New(string(reason))
	}
	if err != nil {
		return nil, fmt.Errorf("git %s: %w", args[0], err)
	}
	return output, nil
}

func (r *Repo) line(args ...string) (string, error) {
	output, err := r.git("", args...)
	return strings.TrimSpace(string(output)), err
}

func fields(output []byte) []string {
	return strings.FieldsFunc(string(output), func(c rune) bool { return c == 0 })
}

// A process is a run of git that is read as far as it is needed.
type process struct {
	command *exec.Cmd
	cancel  context.CancelFunc
	in      io.Writer
	out     *bufio.Reader
}

func (r *Repo) start(args ...string) (*process, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	command := r.command(ctx, args...)
	in, inErr := command.StdinPipe()
	out, outErr := command.StdoutPipe()
	if err := cmp.Or(inErr, outErr, command.Start()); err != nil {
		cancel()
		return nil, fmt.Errorf("git %s: %w", args[0], err)
	}
	return &process{command, cancel, in, bufio.NewReader(out)}, nil
}

func (p *process) stop() {
	if p != nil {
		p.cancel()
		_ = p.command.Wait() // it reports the kill
	}
}
