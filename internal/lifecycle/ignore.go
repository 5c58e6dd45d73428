// Package lifecycle holds Terraform's rules for the lifecycle block: what ignore_changes covers, and
// how create_before_destroy spreads.
package lifecycle

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/facts"
)

// Flaw is why an entry of ignore_changes does nothing, though Terraform accepts it.
type Flaw uint8

// The flaws.
const (
	NoFlaw Flaw = iota
	// DottedKey is a map's key after a dot, as in tags.Name. Terraform looks for an attribute of an
	// object there, finds none, and skips the entry (processIgnoreChangesIndividual).
	DottedKey
	// ComputedOnly is an attribute that only the provider sets, so there is no configured value to ignore.
	ComputedOnly
)

// Ignore is one entry of ignore_changes.
type Ignore struct {
	Entry config.Entry
	// Path is what the entry names. For a DottedKey it ends at the map.
	Path addr.Path
	Flaw Flaw
}

// Entries reads a block's list of ignore_changes, the entries that do nothing included. Without
// the provider's schema no flaw can be seen, and an entry is taken to work.
func Entries(block *config.Resource, known *facts.Facts) []Ignore {
	var entries []Ignore
	for _, entry := range block.IgnoreChanges {
		if path := addr.PathOf(entry.Traversal); len(path) > 0 {
			entries = append(entries, judge(Ignore{Entry: entry, Path: path}, block, known))
		}
	}
	return entries
}

func judge(ignore Ignore, block *config.Resource, known *facts.Facts) Ignore {
	head := ignore.Path.Head()
	// Another version of the provider may let the attribute be set.
	if schema, _ := known.Argument(block.Addr.Type, head); schema.ComputedOnly && !slices.Contains(config.Names(block.Body), head) {
		ignore.Flaw = ComputedOnly
		return ignore
	}
	for i := 1; i < len(ignore.Path); i++ {
		if _, dotted := ignore.Entry.Traversal[i].(hcl.TraverseAttr); !dotted {
			continue
		}
		if holder, _ := known.Argument(block.Addr.Type, ignore.Path[:i].Pattern()); holder.Map {
			return Ignore{ignore.Entry, ignore.Path[:i], DottedKey}
		}
	}
	return ignore
}

// Ignored is a path whose stored value an update keeps, and the entry that says so.
type Ignored struct {
	Path addr.Path
	At   hcl.Range
}

// IgnoredPaths lists what a block ignores. It reads "all" as every argument that is written. The
// block may be nil.
func IgnoredPaths(block *config.Resource, known *facts.Facts) []Ignored {
	if block == nil {
		return nil
	}
	var paths []Ignored
	for _, ignore := range Entries(block, known) {
		if ignore.Flaw == NoFlaw {
			paths = append(paths, Ignored{ignore.Path, ignore.Entry.Expr.Range()})
		}
	}
	if block.IgnoreAll != nil {
		for _, name := range config.Names(block.Body) {
			paths = append(paths, Ignored{addr.Attr(name), block.IgnoreAll.SrcRange})
		}
	}
	return paths
}

// Ignores reports whether ignore_changes covers all that lies at the path. A path that leaves out
// the indexes of nested blocks is covered by an entry with any index. The block may be nil.
func Ignores(block *config.Resource, known *facts.Facts, path addr.Path) bool {
	return block != nil && (block.IgnoreAll != nil || slices.ContainsFunc(block.IgnoreChanges, func(entry config.Entry) bool {
		ignore := Ignore{Entry: entry, Path: addr.PathOf(entry.Traversal)}
		return len(ignore.Path) > 0 && covers(ignore.Path, path) && judge(ignore, block, known).Flaw != DottedKey
	}))
}

func covers(entry, path addr.Path) bool {
	for _, step := range entry {
		_, isIndex := step.Index()
		switch {
		case len(path) == 0:
			return false
		case step == path[0]:
			path = path[1:]
		case !isIndex || !isName(path[0]):
			return false
		}
	}
	return true
}

func isName(step addr.Key) bool {
	_, named := step.Name()
	return named
}
