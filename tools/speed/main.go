//go:build linux

// Speed times `tfblame explain` beside `terraform show -json` on saved plans.
//
//	speed [-tfblame BINARY] [-terraform BINARY] [-runs N] DIR...
//
// Each directory is an initialised root module that holds plan.tfplan.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

const planFile = "plan.tfplan"

func main() {
	if err := run(context.Background(), os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "speed:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, w io.Writer) error {
	flags := flag.NewFlagSet("speed", flag.ExitOnError)
	tfblame := flags.String("tfblame", "tfblame", "`binary` to time")
	terraform := flags.String("terraform", "terraform", "`binary` that wrote the plans")
	runs := flags.Int("runs", 5, "runs of each command")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() == 0 || *runs < 1 {
		return errors.New("usage: speed [-tfblame BINARY] [-terraform BINARY] [-runs N] DIR")
	}
	table := "| Plan | `tfblame` | CPU | Peak | Lines | `terraform show -json` | CPU | Peak | Faster by | In CPU time |\n" +
		"|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n"
	for _, dir := range flags.Args() {
		var ours, theirs []cost
		// In turn, so that other load on the machine falls on both.
		for range *runs {
			explain, explainErr := measure(ctx, dir, *tfblame, "explain", planFile)
			show, showErr := measure(ctx, dir, *terraform, "show", "-json", planFile)
			if err := errors.Join(explainErr, showErr); err != nil {
				return err
			}
			ours, theirs = append(ours, explain), append(theirs, show)
		}
		explain, show := summarize(ours), summarize(theirs)
		table += fmt.Sprintf("| %s | %s | %d | %s | %.1fx | %.1fx |\n",
			filepath.Base(dir), explain, explain.lines, show, show.wall.Seconds()/explain.wall.Seconds(), show.cpu.Seconds()/explain.cpu.Seconds())
	}
	_, err := io.WriteString(w, table)
	return err
}

// cost is what one run of a command takes.
type cost struct {
	wall, cpu time.Duration
	peakKiB   int64 // of its largest process
	lines     int
}

func (c cost) String() string {
	return fmt.Sprintf("%.3f s | %.3f s | %d MiB", c.wall.Seconds(), c.cpu.Seconds(), c.peakKiB>>10)
}

// summarize returns the run of median time, with the highest peak of any.
func summarize(runs []cost) cost {
	median := slices.SortedFunc(slices.Values(runs), func(a, b cost) int { return int(a.wall - b.wall) })[len(runs)/2]
	for _, run := range runs {
		median.peakKiB = max(median.peakKiB, run.peakKiB)
	}
	return median
}

// lineCounter keeps no output, because a child's peak memory starts from that of this process.
type lineCounter int

func (n *lineCounter) Write(text []byte) (int, error) {
	*n += lineCounter(bytes.Count(text, []byte("\n")))
	return len(text), nil
}

func measure(ctx context.Context, dir, binary string, args ...string) (c cost, err error) {
	if filepath.Base(binary) != binary {
		if binary, err = filepath.Abs(binary); err != nil {
			return c, err
		}
	}
	var lines lineCounter
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &lines, &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return c, fmt.Errorf("%s in %s: %w\n%s", cmd, dir, err, &stderr)
	}
	state := cmd.ProcessState
	return cost{time.Since(start), state.UserTime() + state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss, int(lines)}, nil
}
