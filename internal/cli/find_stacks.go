package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/fleet"
	"github.com/tfblame/tfblame/internal/terragrunt"
	"github.com/tfblame/tfblame/internal/trial"
)

// stacks lists what the directories stand for, each once. What it passes over, it warns of.
func (c *planCommand) stacks(ctx context.Context, dirs []string) (stacks []string, err error) {
	seen := map[string]bool{}
	for _, dir := range dirs {
		if !isDirectory(dir) {
			return nil, fmt.Errorf("%s is not a directory; flags for the plan go after --", dir)
		}
		found := []string{dir}
		if _, err := config.Load(dir, config.Options{}); c.recursive || errors.Is(err, config.ErrNoConfiguration) {
			if found, err = c.stacksBelow(ctx, dir); err != nil {
				return nil, err
			}
		}
		if len(found) == 0 {
			return nil, errors.New(strings.Join(append([]string{"there is no initialised root module or unit to plan in or below " + dir}, c.warnings...), ". "))
		}
		for _, stack := range found {
			if fromHere(stack) == fromHere(dir) {
				stack = dir
			}
			if !seen[fromHere(stack)] {
				seen[fromHere(stack)], stacks = true, append(stacks, stack)
			}
		}
	}
	return stacks, nil
}

func (c *planCommand) stacksBelow(ctx context.Context, dir string) ([]string, error) {
	units, excluded, err := c.unitsBelow(ctx, dir)
	if err != nil {
		return nil, err
	}
	roots, err := fleet.Discover(dir, units)
	if err != nil {
		return nil, err
	}
	stacks := append(slices.DeleteFunc(units, func(unit string) bool { return slices.Contains(excluded, unit) }), roots.Stacks...)
	c.warnOfUnplanned("Terragrunt leaves such units out, by an exclude block or a filter", excluded)
	if c.init {
		stacks = append(stacks, roots.Uninitialised...)
	} else {
		c.warnOfUnplanned("Only --init plans what has no backend, state or .terraform", roots.Uninitialised)
	}
	slices.Sort(stacks)
	return stacks, nil
}

// unitsBelow lists the Terragrunt units, and those of them that terragrunt run --all would not plan.
func (c *planCommand) unitsBelow(ctx context.Context, dir string) (units, excluded []string, err error) {
	tree, err := terragrunt.Walk(dir)
	// A unit that is named by itself is planned whatever excludes it from a run of many.
	if err != nil || !tree.HasStacks && (len(tree.Units) == 0 || slices.Equal(tree.Units, []string{filepath.Clean(dir)})) {
		return tree.Units, nil, err
	}
	tool, err := trial.Terragrunt(c.binary)
	if err != nil && !tree.HasStacks {
		return tree.Units, tree.Excluded(nil), nil // each unit fails by itself, and other stacks go on
	} else if err != nil {
		return nil, nil, err
	}
	if skip, _ := strconv.ParseBool(os.Getenv("TG_NO_STACK_GENERATE")); tree.HasStacks && !skip {
		if _, err := tool.Output(ctx, dir, "stack", "generate"); err != nil {
			return nil, nil, err
		}
		if tree, err = terragrunt.Walk(dir); err != nil {
			return nil, nil, err
		}
	}
	found, _ := tool.Output(ctx, dir, terragrunt.FindArguments...) // without a list, no filter drops a unit
	return tree.Units, tree.Excluded(found), context.Cause(ctx)
}

func (c *planCommand) warnOfUnplanned(why string, dirs []string) {
	const shown = 10
	var names []string
	for _, dir := range dirs[:min(len(dirs), shown)] {
		names = append(names, fromHere(dir))
	}
	if len(dirs) > shown {
		names = append(names, fmt.Sprintf("and %d more", len(dirs)-shown))
	}
	if len(dirs) > 0 {
		c.warnings = append(c.warnings, "Not planned: "+strings.Join(names, ", ")+". "+why)
	}
}
