package history

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"io"
	"strings"

	"github.com/tfblame/tfblame/internal/config"
)

// An object is an entry of a git tree.
type object struct {
	repo       *Repo
	mode, hash string
}

func (o object) isDirectory() bool { return o.mode == directoryMode || o.mode == submoduleMode }

func (o object) content() ([]byte, error) { return o.repo.read(o.hash) }

// entries lists a tree, or the tree of a commit. Git stores each entry as its mode, a space, its
// name, a zero and the bytes of its hash.
func (o object) entries() (map[string]object, error) {
	if entries := o.repo.trees[o.hash]; entries != nil {
		return entries, nil
	}
	rest, err := o.repo.read(o.hash + "^{tree}")
	if err != nil {
		return nil, err
	}
	entries, size := map[string]object{}, len(o.hash)/2
	for len(rest) > 0 {
		label, after, _ := bytes.Cut(rest, []byte{0})
		if len(after) < size {
			return nil, fmt.Errorf("git's tree %.7s is damaged", o.hash)
		}
		mode, name, _ := strings.Cut(string(label), " ")
		entries[name], rest = object{o.repo, strings.TrimPrefix(mode, "0"), hex.EncodeToString(after[:size])}, after[size:]
	}
	if o.repo.trees == nil {
		o.repo.trees = map[string]map[string]object{}
	}
	o.repo.trees[o.hash] = entries
	return entries, nil
}

// read asks one long run of git for an object, since a search reads thousands.
func (r *Repo) read(name string) (content []byte, err error) {
	if r.objects == nil {
		if r.objects, err = r.start("cat-file", "--batch"); err != nil {
			return nil, err
		}
	}
	if content, err = r.objects.object(name); err != nil {
		r.objects.stop()
		r.objects = nil
	}
	return content, err
}

func (p *process) object(name string) ([]byte, error) {
	_, _ = io.WriteString(p.in, name+"\n") // if git has gone, there is no header
	header, _ := p.out.ReadString('\n')
	var hash, kind string
	var size int
	if _, err := fmt.Sscan(header, &hash, &kind, &size); err != nil {
		return nil, fmt.Errorf("the repository lacks the object %.7s", name)
	}
	if size > config.MaxFileSize {
		return nil, config.ErrTooLarge
	}
	content := make([]byte, size+len("\n"))
	_, err := io.ReadFull(p.out, content)
	return content[:size], err
}
