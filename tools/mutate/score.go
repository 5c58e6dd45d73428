package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/tfblame/tfblame/internal/plan/read"
	"github.com/tfblame/tfblame/internal/report"
)

const explainTimeout = time.Minute

// tally counts by grade.
type tally [wrongAndProven + 1]int

// scores holds a tally for each row of the tables.
type scores struct{ mutations, changes map[string]tally }

func score(ctx context.Context, o options, w io.Writer) error {
	files, _ := filepath.Glob(filepath.Join(o.cache, "*", truthFile))
	if len(files) == 0 {
		return fmt.Errorf("no mutations in %s: run `mutate record` first", o.cache)
	}
	if _, err := exec.LookPath(o.tfblame); err != nil {
		return err
	}
	var out bytes.Buffer
	s := scores{map[string]tally{}, map[string]tally{}}
	for _, file := range files {
		dir := filepath.Dir(file)
		t, err := readTruth(dir)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		if !slices.Contains(o.modules, t.Module) {
			continue
		}
		got, err := explain(ctx, o.tfblame, dir)
		if err != nil {
			fmt.Fprintf(&out, "%s: tfblame failed: %v\n", filepath.Base(dir), err)
		}
		plans, err := read.File(filepath.Join(dir, planFile))
		if err != nil {
			return err
		}
		judged := judge(t, readingsOf(plans[0]), got)
		s.add(judged, t.Module, "("+string(t.Kind)+")", "total")
		if o.verbose {
			listMiss(&out, dir, t, judged)
		}
	}
	rows := append(slices.Clone(o.modules), "("+string(kindLiteral)+")", "("+string(kindDependsOn)+")", "("+string(kindRename)+")", "total")
	out.WriteString(table("mutations", rows, s.mutations) + table("changes", rows, s.changes))
	_, err := out.WriteTo(w)
	return err
}

func explain(ctx context.Context, binary, dir string) (got report.Report, err error) {
	ctx, cancel := context.WithTimeout(ctx, explainTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, binary, "explain", planFile, "--format", "json")
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = dir, &stderr
	text, err := cmd.Output()
	if err != nil {
		first, _, _ := strings.Cut(stderr.String(), "\n")
		return got, fmt.Errorf("%w: %s", err, first)
	}
	err = json.Unmarshal(text, &got)
	return got, err
}

func (s scores) add(judged []judgement, rows ...string) {
	count := func(in map[string]tally, g grade) {
		for _, row := range rows {
			t := in[row]
			t[g]++
			in[row] = t
		}
	}
	for _, j := range judged {
		count(s.changes, j.grade)
	}
	count(s.mutations, worst(judged).grade)
}

func worst(judged []judgement) judgement {
	return slices.MaxFunc(judged, func(a, b judgement) int { return int(a.grade - b.grade) })
}

// listMiss names the mutation and its worst change, if that is not exact.
func listMiss(out *bytes.Buffer, dir string, t truth, judged []judgement) {
	misses := slices.DeleteFunc(slices.Clone(judged), func(j judgement) bool { return j.grade == exact })
	if len(misses) > 0 {
		j := worst(misses)
		fmt.Fprintf(out, "%s %s (%d of %d missed): %s\n    %s %s: %s\n",
			filepath.Base(dir), j.grade, len(misses), len(judged), t.mutation, j.change.Action, j.change.Address, j.blamed)
	}
}

func table(title string, rows []string, tallies map[string]tally) string {
	text := "\n" + title + "\tcount\texact\tunexplained\twrong\tof them proven\n"
	for _, row := range rows {
		t, ok := tallies[row]
		if !ok {
			continue
		}
		count := t[exact] + t[unexplained] + t[wrong] + t[wrongAndProven]
		share := func(n int) string { return fmt.Sprintf("%d (%.1f%%)", n, 100*float64(n)/float64(count)) }
		text += fmt.Sprintf("%s\t%d\t%s\t%s\t%s\t%d\n",
			row, count, share(t[exact]), share(t[unexplained]), share(t[wrong]+t[wrongAndProven]), t[wrongAndProven])
	}
	var aligned strings.Builder
	columns := tabwriter.NewWriter(&aligned, 0, 0, 3, ' ', 0)
	_, _ = io.WriteString(columns, text) // a Builder never fails
	_ = columns.Flush()
	return aligned.String()
}
