// Mutate measures tfblame on public modules, with right answers known by construction: it gives a root
// configuration a state, changes several things, and plans. docs/benchmarks.md gives the method.
//
//	mutate record                  write the cases and their plans to the cache
//	mutate score -tfblame BINARY   judge a binary's reports on the cache
//	mutate fix -tfblame BINARY     judge the fixes that it writes, by planning again
//	mutate run ...                 record and score
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
)

type options struct {
	cache     string
	applied   string
	modules   []string
	seed      uint64
	count     int
	endpoint  string
	clones    string
	terraform string
	tfblame   string
	verbose   bool
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "mutate:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	usage := errors.New("usage: mutate record|score|fix|run [flags]; -h after the command lists the flags")
	if len(args) == 0 {
		return usage
	}
	opts, err := parseFlags(args[1:])
	if err != nil {
		return err
	}
	switch args[0] {
	case "record":
		return record(ctx, opts)
	case "score":
		return score(ctx, opts, os.Stdout)
	case "fix":
		return scoreFixes(ctx, opts, os.Stdout)
	case "run":
		if err := record(ctx, opts); err != nil {
			return err
		}
		return score(ctx, opts, os.Stdout)
	}
	return usage
}

func parseFlags(args []string) (options, error) {
	var o options
	flags := flag.NewFlagSet("mutate", flag.ExitOnError)
	flags.StringVar(&o.cache, "cache", filepath.Join(os.TempDir(), "tfblame-mutations"), "`directory` of the recorded cases")
	flags.StringVar(&o.applied, "applied", "", "`directory` of the applied roots (default: .applied in the cache)")
	modules := flags.String("modules", "aws,azure,google,kubernetes", "comma-separated `roots` to use")
	flags.Uint64Var(&o.seed, "seed", 1, "chooses the sample; an odd and an even seed share no mutation")
	flags.IntVar(&o.count, "count", 24, "cases to keep for each root")
	flags.StringVar(&o.endpoint, "endpoint", "", "`URL` of a mock AWS on loopback, for the roots that are applied")
	flags.StringVar(&o.clones, "clones", "", "`directory` of clones named OWNER/NAME.git, used in place of GitHub")
	flags.StringVar(&o.terraform, "terraform", "terraform", "Terraform `binary`")
	flags.StringVar(&o.tfblame, "tfblame", "tfblame", "`binary` to score")
	flags.BoolVar(&o.verbose, "v", false, "list each miss")
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	o.modules = strings.Split(*modules, ",")
	if o.applied == "" {
		o.applied = filepath.Join(o.cache, ".applied")
	}
	return o, o.makeAbsolute()
}

// makeAbsolute lets the paths work from the directories in which commands run.
func (o *options) makeAbsolute() (err error) {
	paths := []*string{&o.cache, &o.applied}
	if o.clones != "" {
		paths = append(paths, &o.clones)
	}
	for _, binary := range []*string{&o.terraform, &o.tfblame} {
		if filepath.Base(*binary) != *binary {
			paths = append(paths, binary)
		}
	}
	for _, path := range paths {
		if *path, err = filepath.Abs(*path); err != nil {
			return err
		}
	}
	return nil
}
