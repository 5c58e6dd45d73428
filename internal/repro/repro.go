// Package repro writes a bug report on one change, in Markdown that is fit to post in public.
package repro

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/explain"
	"github.com/tfblame/tfblame/internal/report"
)

const footer = "<sub>Written by `tfblame repro`. Secrets and comments are left out. Account and resource ids are replaced, " +
	"each by the same stand-in throughout.</sub>"

// Write writes the report on the change at address: an instance, or a block with one instance that changes.
func Write(w io.Writer, a *explain.Analysis, address, version string) error {
	changes, err := pick(a.Changes, address)
	if err != nil {
		return err
	}
	address = changes[0].Change.Addr.String()
	var chain strings.Builder
	r := a.Report()
	for i := range r.Changes {
		r.Changes[i].Identity = nil // It is often the object's id.
	}
	if err := report.Write(&chain, r, report.Options{Detail: []string{address}}); err != nil {
		return err
	}
	on := follow(a, changes)
	blocks := []string{
		fmt.Sprintf("## A plan to %s %s", changes[0].Change.Action, report.Code(address)),
		"### Versions", versions(a, on, version),
		"### The change and its causes", report.CodeBlock("text", strings.Split(strings.TrimRight(chain.String(), "\n"), "\n")),
	}
	if files := excerpts(a, on.places); len(files) > 0 {
		blocks = append(blocks, "### The configuration on the chain")
		for _, file := range files {
			blocks = append(blocks, report.Code(file.name), report.CodeBlock(file.language, file.lines))
		}
	}
	_, err = io.WriteString(w, newStandIns(a.Plan).replace(strings.Join(append(blocks, footer), "\n\n"))+"\n")
	return err
}

// pick returns the changes of one instance. There are several where it has deposed objects.
func pick(all []*cause.Explained, address string) ([]*cause.Explained, error) {
	var picked []*cause.Explained
	var names []string
	for _, explained := range all {
		at := explained.Change.Addr
		if at.String() == address || at.Resource.String() == address || at.Resource.Static().String() == address {
			picked, names = append(picked, explained), append(names, at.String())
		}
	}
	slices.Sort(names)
	switch names = slices.Compact(names); {
	case len(all) == 0:
		return nil, errors.New("this plan has no changes")
	case len(names) == 0:
		return nil, fmt.Errorf("the plan does not change %s: name a resource that it changes, such as '%s'", address, all[0].Change.Addr)
	case len(names) > 1 && slices.Contains(names, address):
		return slices.DeleteFunc(picked, func(e *cause.Explained) bool { return e.Change.Addr.String() != address }), nil
	case len(names) > 1:
		return nil, fmt.Errorf("%d instances of %s change: name one, such as '%s'", len(names), address, names[0])
	}
	return picked, nil
}
