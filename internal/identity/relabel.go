package identity

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
)

// Relabellings maps the address of a resource block or a module call to the one that it had
// earlier. Neither has keys.
type Relabellings map[string]string

// Formerly gives the earlier address, without keys, of the block that some steps lead to.
func (r Relabellings) Formerly(steps []addr.Step) string {
	var present, earlier string
	for _, s := range steps {
		present, earlier = strings.TrimPrefix(present+"."+s.Name, "."), strings.TrimPrefix(earlier+"."+s.Name, ".")
		if old, relabelled := r[present]; relabelled {
			earlier = old
		}
	}
	return earlier
}

// A writtenBlock is a resource block or a module call as its file has it.
type writtenBlock struct {
	address string
	// kind is the resource's type, or "module".
	kind string
	meta *config.Meta
	// lines are those of its body, with their spacing evened out.
	lines []string
}

// Relabelled compares two revisions of a configuration. A block was relabelled or moved if its
// body is that of no other, or if it stands where one that is gone stood, and is mostly the same.
func Relabelled(earlier, present *config.Config) Relabellings {
	was, is := writtenBlocks(earlier), writtenBlocks(present)
	gone, come := only(was, is), only(is, was)
	found, taken := Relabellings{}, map[string]bool{}
	body := func(b *writtenBlock) string { return b.kind + "\n" + strings.Join(b.lines, "\n") }
	olds := groupBy(gone, body)
	for text, blocks := range groupBy(come, body) {
		if len(blocks) == 1 && len(olds[text]) == 1 {
			found[blocks[0].address], taken[olds[text][0].address] = olds[text][0].address, true
		}
	}
	gaps := gapsAmong(was, gone)
	for at, blocks := range gapsAmong(is, come) {
		for i, block := range blocks {
			if len(blocks) != len(gaps[at]) || len(blocks) > maxCompared {
				break
			}
			old := gaps[at][i]
			// Blocks that are relabelled may be sorted anew, too.
			closer := func(other *writtenBlock) bool {
				return other.kind == block.kind && distance(other, block) < distance(old, block)
			}
			mostlySame := 2*distance(old, block) <= len(old.lines)+len(block.lines)
			if found[block.address] == "" && !taken[old.address] && old.kind == block.kind && mostlySame && !slices.ContainsFunc(gaps[at], closer) {
				found[block.address] = old.address
			}
		}
	}
	return found
}

// writtenBlocks lists the blocks of each module, in the order of its files.
func writtenBlocks(cfg *config.Config) []*writtenBlock {
	var all []*writtenBlock
	for _, module := range cfg.Modules() {
		var blocks []*writtenBlock
		for resource, block := range module.Resources {
			if resource.Mode == addr.Managed {
				blocks = append(blocks, &writtenBlock{address: resource.String(), kind: resource.Type, meta: &block.Meta})
			}
		}
		for name, call := range module.Calls {
			blocks = append(blocks, &writtenBlock{address: module.Addr.Child(name, addr.Key{}).String(), kind: "module", meta: &call.Meta})
		}
		blocks = slices.DeleteFunc(blocks, func(b *writtenBlock) bool { return b.meta.Block == nil })
		slices.SortFunc(blocks, func(a, b *writtenBlock) int {
			return cmp.Or(cmp.Compare(a.meta.Header.Filename, b.meta.Header.Filename), cmp.Compare(a.meta.Header.Start.Byte, b.meta.Header.Start.Byte))
		})
		for _, b := range blocks {
			at := b.meta.Block.Body.SrcRange
			for line := range strings.Lines(strings.Trim(string(at.SliceBytes(cfg.Sources[at.Filename])), "{}")) {
				if fields := strings.Fields(line); len(fields) > 0 {
					b.lines = append(b.lines, strings.Join(fields, " "))
				}
			}
		}
		all = append(all, blocks...)
	}
	return all
}

// only returns the blocks whose address none of the others has.
func only(blocks, others []*writtenBlock) []*writtenBlock {
	had := groupBy(others, func(b *writtenBlock) string { return b.address })
	return slices.DeleteFunc(slices.Clone(blocks), func(b *writtenBlock) bool { return had[b.address] != nil })
}

func groupBy(blocks []*writtenBlock, key func(*writtenBlock) string) map[string][]*writtenBlock {
	groups := map[string][]*writtenBlock{}
	for _, block := range blocks {
		groups[key(block)] = append(groups[key(block)], block)
	}
	return groups
}

// A gap is the place in a file after a block that both revisions have, or at its start.
type gap struct {
	module      addr.Module
	file, after string
}

// gapsAmong groups some of the blocks by the gap that they stand in.
func gapsAmong(all, some []*writtenBlock) map[gap][]*writtenBlock {
	gaps := map[gap][]*writtenBlock{}
	var at gap
	for _, block := range all {
		if module, file := block.meta.Module.Addr, block.meta.Header.Filename; at.module != module || at.file != file {
			at = gap{module: module, file: file}
		}
		if len(some) > 0 && some[0] == block {
			gaps[at], some = append(gaps[at], block), some[1:]
		} else {
			at.after = block.address
		}
	}
	return gaps
}

// distance counts the lines that only one of two blocks has.
func distance(a, b *writtenBlock) int {
	return len(without(a.lines, b.lines)) + len(without(b.lines, a.lines))
}
