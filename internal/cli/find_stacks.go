package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/fleet"
	"github.com/tfblame/tfblame/internal/report"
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
		found, err := c.stacksOf(ctx, dir)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			return nil, errors.New(strings.Join(append([]string{"there is no initialised root module in or below " + dir + ", and no unit to plan"}, c.warnings...), ". "))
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

func (c *planCommand) stacksOf(ctx context.Context, dir string) ([]string, error) {
	tree, unreadable := terragrunt.Walk(dir)
	_, isUnit := terragrunt.Find(dir)
	// A unit with others below it stands for them all, as it does for terragrunt run --all.
	if _, err := config.Load(dir, config.Options{}); !c.recursive && !errors.Is(err, config.ErrNoConfiguration) && (!isUnit || !tree.HasOthers()) {
		if !isUnit {
			c.noteUnseen("Only --recursive plans the units below a root module", tree.Units)
		}
		return []string{dir}, nil
	}
	if unreadable != nil {
		return nil, unreadable
	}
	units, excluded, err := c.units(ctx, tree)
	if err != nil {
		return nil, err
	}
	roots, err := fleet.Discover(dir, slices.Concat(units, excluded))
	if err != nil {
		return nil, err
	}
	stacks := slices.Concat(units, roots.Stacks)
	c.warnOfUnplanned("Terragrunt leaves such units out, by an exclude block or a filter", excluded)
	if c.init {
		stacks = append(stacks, roots.Uninitialised...)
	} else {
		c.noteUnseen("Only --init plans what has no backend, state or .terraform", roots.Uninitialised)
	}
	slices.Sort(stacks)
	return stacks, nil
}

// units asks Terragrunt which of the tree's units it would plan.
func (c *planCommand) units(ctx context.Context, tree terragrunt.Tree) (planned, excluded []string, err error) {
	// A unit that is named by itself is planned whatever excludes it from a run of many.
	if !tree.HasOthers() {
		return tree.Units, nil, nil
	}
	tool, err := trial.Terragrunt(c.binary)
	if err != nil && !tree.HasStacks {
		return tree.Units, nil, nil // each unit fails by itself, and other stacks go on
	} else if err != nil {
		return nil, nil, err
	}
	if tree.HasStacks && !isSet("TG_NO_STACK_GENERATE") {
		if _, err := tool.Output(ctx, tree.Dir, "stack", "generate"); err != nil {
			return nil, nil, err
		}
		if tree, err = terragrunt.Walk(tree.Dir); err != nil {
			return nil, nil, err
		}
	}
	found, _ := tool.Output(ctx, tree.Dir, terragrunt.FindArguments...) // without a list, no filter drops a unit
	planned, excluded = tree.Divide(found)
	return planned, excluded, context.Cause(ctx)
}

// noteUnseen is warnOfUnplanned for directories that nobody asked to leave out.
func (c *planCommand) noteUnseen(why string, dirs []string) {
	if c.warnOfUnplanned(why, dirs); len(dirs) > 0 {
		c.unseen = append(c.unseen, report.Unseen{Kind: report.UnseenUnplanned, Summary: c.warnings[len(c.warnings)-1]})
	}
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
