package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The outcomes of `tfblame fix --write` on a case.
const (
	fixNone    = "nothing written"
	fixFailed  = "tfblame failed"
	fixHelps   = "written, and the plan is smaller"
	fixIdle    = "written, and the plan is no smaller"
	fixHarmful = "HARMFUL"
)

// scoreFixes has tfblame write its fixes in each case, and judges them by a plan of its own.
func scoreFixes(ctx context.Context, o options, w io.Writer) error {
	counts, text := map[string]int{}, ""
	err := eachRoot(ctx, o, func(r *recorder, ctx context.Context) error {
		cases, err := loadCases(ctx, r.cache, r.root.name)
		for _, c := range cases[:min(len(cases), r.count)] {
			outcome, detail, err := r.fix(ctx, c)
			if err != nil {
				return err
			}
			counts[outcome]++
			if o.verbose && outcome != fixNone {
				text += fmt.Sprintf("%s %s: %s\n", filepath.Base(c.dir), outcome, detail)
			}
		}
		return err
	})
	for _, outcome := range slices.Sorted(maps.Keys(counts)) {
		text += fmt.Sprintf("%4d %s\n", counts[outcome], outcome)
	}
	_, writeErr := io.WriteString(w, text)
	return errors.Join(err, writeErr)
}

func (r *recorder) fix(ctx context.Context, c recorded) (outcome, detail string, err error) {
	dir := filepath.Join(r.cache, ".fixed", filepath.Base(c.dir))
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(filepath.Dir(dir), 0o750)); err != nil {
		return "", "", err
	}
	if _, err := output(ctx, r.cache, nil, "cp", "-a", c.dir, dir); err != nil {
		return "", "", err
	}
	if _, err := output(ctx, dir, r.tf.env, r.tfblame, "fix", planFile, "--write", "--terraform", r.terraform); err != nil {
		return fixFailed, err.Error(), ctx.Err()
	}
	written, err := output(ctx, dir, nil, "git", "status", "--porcelain")
	if err != nil || len(written) == 0 {
		return fixNone, "", err
	}
	changes, err := r.tf.changes(ctx, dir)
	if err != nil {
		return fixHarmful, err.Error(), ctx.Err()
	}
	outcome, detail = c.judgeFix(changes)
	return outcome, detail, nil
}

// judgeFix compares the plan after a fix with the one before. A fix does harm if it destroys another
// object, or if a value that an edit gives is no longer planned.
func (c recorded) judgeFix(fixed []resourceChange) (outcome, detail string) {
	destroyed := func(change resourceChange) bool { return slices.Contains(change.Change.Actions, "delete") }
	var comes, came []string
	weight := 0
	for _, change := range c.changes {
		came = append(came, change.effect().Comes...)
		weight += change.effect().size()
	}
	for _, change := range fixed {
		comes = append(comes, change.effect().Comes...)
		weight -= change.effect().size()
		if destroyed(change) && !slices.ContainsFunc(c.changes, func(old resourceChange) bool {
			return destroyed(old) && old.Type == change.Type && old.Change.Before["id"] == change.Change.Before["id"]
		}) {
			return fixHarmful, "destroys " + change.Address
		}
	}
	for _, m := range c.Mutations {
		var gives []string
		for _, alone := range m.Effects {
			gives = append(gives, alone.known()...)
		}
		if m.Answers[0].Kind == "edit" && share(gives, came) && !share(gives, comes) {
			return fixHarmful, "hides " + m.String()
		}
	}
	detail = fmt.Sprintf("%d changes, from %d: %s", len(fixed), len(c.changes), strings.Trim(fmt.Sprint(c.Mutations), "[]"))
	if weight > 0 {
		return fixHelps, detail
	}
	return fixIdle, detail
}
