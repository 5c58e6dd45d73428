package history

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// match gives the old line that each present line continues, or -1. Lines that stand once on both
// sides are paired first: blocks share so many lines that a shortest diff pairs those of different
// blocks, and the library's search gives up after a hundred edits. Of those, the headers of blocks
// come first, so that two blocks which swap a value keep their own lines.
func match(old, present []string) []int {
	origins := slices.Repeat([]int{-1}, len(present))
	isHeader := func(line string) bool { return strings.HasSuffix(line, "{") && strings.TrimSpace(line) == line }
	matchAround(old, present, 0, origins, isHeader, func(string) bool { return true })
	return origins
}

// matchAround pairs the unique lines that the first test picks, and the gaps between them by the other tests.
func matchAround(old, present []string, offset int, origins []int, tests ...func(line string) bool) {
	if len(tests) == 0 {
		matchGap(old, present, offset, origins)
		return
	}
	anchors := slices.DeleteFunc(uniquePairs(old, present), func(p pair) bool { return !tests[0](old[p.old]) })
	from := pair{}
	for _, anchor := range append(rising(anchors), pair{len(old), len(present)}) {
		matchAround(old[from.old:anchor.old], present[from.present:anchor.present], offset+from.old, origins[from.present:anchor.present], tests[1:]...)
		if anchor.present < len(present) {
			origins[anchor.present] = offset + anchor.old
		}
		from = pair{anchor.old + 1, anchor.present + 1}
	}
}

type pair struct{ old, present int }

// matchGap first extends the match of the line above, so that a block keeps its own closing lines.
func matchGap(old, present []string, offset int, origins []int) {
	for len(old) > 0 && len(present) > 0 && old[0] == present[0] {
		origins[0] = offset
		old, present, origins, offset = old[1:], present[1:], origins[1:], offset+1
	}
	if len(old) == 0 || len(present) == 0 {
		return
	}
	at := pair{}
	for _, edit := range append(lcs.DiffLines(old, present), lcs.Diff{Start: len(old)}) {
		for ; at.old < edit.Start; at = (pair{at.old + 1, at.present + 1}) {
			origins[at.present] = offset + at.old
		}
		at = pair{edit.End, edit.ReplEnd}
	}
}

func uniquePairs(old, present []string) (pairs []pair) {
	inOld, inPresent := soleIndexes(old), soleIndexes(present)
	for i, line := range present {
		if origin, ok := inOld[line]; ok && origin >= 0 && inPresent[line] == i {
			pairs = append(pairs, pair{origin, i})
		}
	}
	return pairs
}

// soleIndexes maps each line to its index, or to -1 if it repeats.
func soleIndexes(lines []string) map[string]int {
	indexes := make(map[string]int, len(lines))
	for i, line := range lines {
		if _, repeated := indexes[line]; repeated {
			i = -1
		}
		indexes[line] = i
	}
	return indexes
}

// rising keeps the longest series of pairs that is in order on the old side too.
func rising(pairs []pair) []pair {
	var ends []int // ends[n] is the lowest pair that ends a series of n+1
	previous := make([]int, len(pairs))
	for i, p := range pairs {
		n, _ := slices.BinarySearchFunc(ends, p.old, func(end, old int) int { return pairs[end].old - old })
		if n > 0 {
			previous[i] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, i)
		}
		ends[n] = i
	}
	series := make([]pair, len(ends))
	for n := len(ends) - 1; n >= 0; n-- {
		if series[n] = pairs[ends[n]]; n > 0 {
			ends[n-1] = previous[ends[n]]
		}
	}
	return series
}
