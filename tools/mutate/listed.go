package main

import "strings"

// listedEdit replaces the first Old in a file. At, as "file:text", is the count that an insertion shifts.
type listedEdit struct {
	Kind               kind
	File, Old, New, At string
}

// listedValue is a value that the API might hold. At has the beginnings of the lines that may be blamed for it.
type listedValue struct {
	Kind kind
	storedValue
	At []string
}

// listed returns the mutations that the root's offline.json gives.
func (r *root) listed() (all []mutation) {
	for _, l := range r.Edits {
		e := edit{r.find(l.File, l.Old), l.Old, l.New}
		answers := []answer{{Kind: "module-upgrade", At: e.place}}
		if l.Kind == kindInsertion {
			file, count, _ := strings.Cut(l.At, ":")
			answers = []answer{{Kind: "address", At: r.find(file, count)}, {Kind: "edit", At: e.place}}
		}
		all = append(all, mutation{Kind: l.Kind, Edits: []edit{e}, Answers: answers})
	}
	for _, l := range r.Stored {
		right := answer{Kind: "normalization", Starts: l.At}
		if l.Kind == kindDrift {
			right.Kind = "drift"
		}
		all = append(all, mutation{Kind: l.Kind, Stored: []storedValue{l.storedValue}, Answers: []answer{right}})
	}
	return all
}

// behind turns an edit into one that was applied from another branch. That takes an edit
// which only updates, to values that its plan knows.
func behind(m mutation, changes []resourceChange) (mutation, bool) {
	applied := mutation{Kind: kindBehind, Edits: m.Edits, Answers: []answer{{Kind: "missing-commit", At: m.Edits[0].place}}}
	for _, c := range changes {
		if c.action() != "update" || len(c.effect().unknown()) > 0 {
			return mutation{}, false
		}
		applied.Stored = append(applied.Stored, c.newValues()...)
	}
	return applied, len(changes) > 0
}
