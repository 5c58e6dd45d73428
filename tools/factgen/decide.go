package main

import (
	"cmp"
	"slices"

	"github.com/tfblame/tfblame/internal/facts"
)

// decide joins the sources with the labels. Where the two differ, the label counts.
func decide(found *findings, labels map[string]*label) []entry {
	var entries []entry
	for _, typeName := range schema.Types(found.provider) {
		l := cmp.Or(labels[typeName], &label{})
		if name := uniqueName(found.names[typeName], l); name != nil {
			entries = append(entries, newEntry(typeName, "uniqueNames", *name))
		}
		guards := protections(typeName, found, l)
		for _, guard := range guards {
			entries = append(entries, newEntry(typeName, "protections", guard))
		}
		for _, abandonment := range abandonments(typeName, found, l) {
			entries = append(entries, newEntry(typeName, "abandonments", abandonment))
		}
		if l.holds != "" {
			entries = append(entries, newEntry(typeName, "stores", store(l.holds, found.stateful[typeName], guards)))
		}
	}
	for _, r := range found.references {
		if l := labels[r.to]; l != nil && slices.Contains(l.users, r.from) {
			entries = append(entries, newEntry(r.to, "blockings", facts.Blocking{
				Target: r.attribute, Blocker: r.from, Link: r.link, Source: r.source, Inferred: true,
				Attached: schema.ForcesReplacement(r.from, r.link), // it cannot be moved to another object
			}))
		}
	}
	return append(entries, found.entries...)
}

func uniqueName(found *facts.UniqueName, l *label) *facts.UniqueName {
	chosen := cmp.Or(l.name, found)
	if chosen == nil || chosen.Argument == "" {
		return nil
	}
	name := *chosen
	name.Overwrites, name.OverwritesWhen, name.Reserved = name.Overwrites || l.overwrites, l.overwritesWhen, l.reserved
	if l.global {
		name.Global, name.Scope = true, nil
	}
	if l.global || l.reserved {
		name.Inferred = true // a source states only the narrower fact
	}
	if prefix := name.Argument + "_prefix"; settable(name.Type, prefix) {
		name.Prefix = prefix
	}
	return &name
}

// store takes the source that lists the type as stateful, if one does.
func store(holds, source string, guards []facts.Protection) facts.Store {
	s := facts.Store{Holds: holds, Source: cmp.Or(source, labelled), Inferred: source == ""}
	if slices.ContainsFunc(guards, func(p facts.Protection) bool { return p.Argument == deletionPolicy && p.Value == prevent }) {
		s.Unless = map[string]string{deletionPolicy: prevent}
	}
	return s
}
