package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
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

// scores holds a tally for each row of the table, and a line for each miss.
type scores struct {
	rows                  map[string]tally
	hazards, falseHazards int
	misses                []string
}

// explainer runs tfblame in a directory, and returns what it prints.
type explainer func(dir string, args ...string) ([]byte, error)

func score(ctx context.Context, o options, w io.Writer) error {
	if _, err := exec.LookPath(o.tfblame); err != nil {
		return err
	}
	s, err := scoreCases(ctx, o, func(dir string, args ...string) ([]byte, error) {
		ctx, cancel := context.WithTimeout(ctx, explainTimeout)
		defer cancel()
		return output(ctx, dir, nil, o.tfblame, args...)
	})
	if err != nil {
		return err
	}
	text := s.table()
	if o.verbose {
		text = strings.Join(append(s.misses, text), "\n")
	}
	_, err = io.WriteString(w, text)
	return err
}

// loadCases reads the cache's cases of the given roots, and gives each its history.
func loadCases(ctx context.Context, cache string, roots ...string) (cases []recorded, err error) {
	files, _ := filepath.Glob(filepath.Join(cache, "*", truthFile))
	for _, file := range files {
		c := recorded{dir: filepath.Dir(file)}
		if c.truth, err = readTruth(c.dir); err != nil {
			return nil, err
		}
		if !slices.Contains(roots, c.Module) {
			continue
		}
		if err := c.load(ctx); err != nil {
			return nil, err
		}
		cases = append(cases, c)
	}
	if len(cases) == 0 {
		return nil, fmt.Errorf("no cases of %v in %s: run `mutate record` first", roots, cache)
	}
	return cases, nil
}

func (c *recorded) load(ctx context.Context) (err error) {
	if c.root, err = loadRoot(c.Module); err != nil {
		return err
	}
	shown, err := os.ReadFile(filepath.Join(c.dir, jsonFile))
	if err != nil {
		return err
	}
	if c.changes, err = readChanges(shown); err != nil {
		return err
	}
	plans, err := read.File(filepath.Join(c.dir, planFile))
	if err != nil {
		return err
	}
	c.also = readingsOf(plans[0])
	c.commits, err = c.commit(ctx)
	return err
}

func scoreCases(ctx context.Context, o options, explain explainer) (scores, error) {
	s := scores{rows: map[string]tally{}}
	cases, err := loadCases(ctx, o.cache, o.modules...)
	for _, c := range cases {
		for _, form := range []string{planFile, jsonFile, textFile} {
			s.add(c, form, explain)
			bare := c
			bare.commits = nil
			s.add(bare, form, explain)
		}
	}
	return s, cmp.Or(err, ctx.Err())
}

// add grades one report. The rows for each root and kind, and the hazards, are of the saved plan with history.
func (s *scores) add(c recorded, form string, explain explainer) {
	args, setting := []string{"explain", form, "--format", "json"}, "history, "+form
	if c.commits == nil {
		args, setting = append(args, "--no-git"), "no "+setting
	}
	miss := func(text any) {
		s.misses = append(s.misses, fmt.Sprintf("%s (%s) %v", filepath.Base(c.dir), setting, text))
	}
	var got report.Report
	text, err := explain(c.dir, args...)
	if err = cmp.Or(err, json.Unmarshal(text, &got)); err != nil {
		miss(err)
	}
	ofPlan, ofMutation := exact, map[int]grade{}
	for _, j := range c.judge(got) {
		s.count("changes: "+setting, j.grade)
		ofPlan = max(ofPlan, j.grade)
		for _, i := range j.of {
			ofMutation[i] = max(ofMutation[i], j.grade)
		}
		if j.grade != exact {
			miss(j.grade.String() + ": " + j.why)
		}
	}
	s.count("plans: "+setting, ofPlan)
	if form != planFile || c.commits == nil {
		return
	}
	s.count("plans of "+c.Module, ofPlan)
	for i, g := range ofMutation {
		s.count("mutations: "+string(c.Mutations[i].Kind), g)
		s.count("mutations", g)
	}
	s.hazards += len(got.Hazards)
	for _, hazard := range c.falseHazards(got) {
		s.falseHazards++
		miss("false hazard: " + hazard)
	}
}

func (s *scores) count(row string, g grade) {
	t := s.rows[row]
	t[g]++
	s.rows[row] = t
}

func (s *scores) table() string {
	text := "\tcount\texact\tincomplete\twrong\tof them proven\n"
	for _, row := range slices.Sorted(maps.Keys(s.rows)) {
		t := s.rows[row]
		count := t[exact] + t[incomplete] + t[wrong] + t[wrongAndProven]
		text += fmt.Sprintf("%s\t%d\t%d (%.1f%%)\t%d\t%d\t%d\n",
			row, count, t[exact], 100*float64(t[exact])/float64(count), t[incomplete], t[wrong]+t[wrongAndProven], t[wrongAndProven])
	}
	var aligned strings.Builder
	columns := tabwriter.NewWriter(&aligned, 0, 0, 3, ' ', 0)
	_, _ = io.WriteString(columns, text) // a Builder never fails
	_ = columns.Flush()
	return fmt.Sprintf("%s\n%d of %d hazards are false\n", &aligned, s.falseHazards, s.hazards)
}
