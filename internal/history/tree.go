package history

import (
	"bytes" // it is how git names an object
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/config"
)

const (
	directoryMode = "40000"
	linkMode      = "120000"
	submoduleMode = "160000"
	maxLinks      = 40
)

// errOutside marks a path that a link leads out of the repository.
var errOutside = errors.New("a link leads out of the repository")

// find follows a path below the top through the revision's links and submodules.
func (v *Revision) find(wanted string, links int) (object, error) {
	found := object{repo: v.repo, mode: directoryMode, hash: v.Hash}
	if wanted == "." {
		return found, nil
	}
	steps := strings.Split(wanted, "/")
	for i, step := range steps {
		if !found.isDirectory() {
			return object{}, fs.ErrNotExist
		}
		entries, err := found.entries()
		if err != nil {
			return object{}, err
		}
		switch found = entries[step]; found.mode {
		case "":
			return object{}, fs.ErrNotExist
		case submoduleMode:
			found.repo = v.repo.submodule(filepath.Join(v.repo.Top, filepath.Join(steps[:i+1]...)))
		case linkMode:
			return v.follow(found, path.Join(steps[:i]...), path.Join(steps[i+1:]...), links)
		}
	}
	return found, nil
}

func (v *Revision) follow(link object, dir, rest string, links int) (object, error) {
	target, err := link.content()
	if err != nil {
		return object{}, err
	}
	next := path.Join(dir, string(target), rest)
	if path.IsAbs(string(target)) || !filepath.IsLocal(next) {
		return object{}, errOutside
	}
	if links == maxLinks {
		return object{}, errors.New("too many links")
	}
	return v.find(next, links+1)
}

// committed reads a file by its path below the top.
func (v *Revision) committed(wanted string) ([]byte, error) {
	found, err := v.find(wanted, 0)
	if err == nil && found.isDirectory() {
		err = errors.New("not a regular file")
	}
	var content []byte
	if err == nil {
		content, err = found.content()
	}
	if err != nil {
		return nil, fmt.Errorf("%s at %.7s: %w", wanted, v.Hash, err)
	}
	return content, nil
}

func (v *Revision) disk() config.Disk { return config.Disk(v.repo.absolute(".")) }

// Open opens a file as it was. One that git cannot know, because it is ignored, downloaded or
// outside the repository, is taken to be as it is on disk.
func (v *Revision) Open(name string) (io.ReadCloser, error) {
	wanted, inside := v.below(name)
	if !inside || isDownload(wanted) {
		return v.disk().Open(name)
	}
	content, err := v.committed(wanted)
	if errors.Is(err, errOutside) || errors.Is(err, fs.ErrNotExist) && len(v.repo.ignored(wanted)) > 0 {
		return v.disk().Open(name)
	}
	if err != nil {
		return nil, err
	}
	return io.NopCloser(bytes.NewReader(content)), nil
}

// List lists a directory as it was, with the files on disk that Open would read from there.
func (v *Revision) List(dir string) (files, dirs []string, err error) {
	wanted, inside := v.below(dir)
	if !inside || isDownload(wanted) {
		return v.disk().List(dir)
	}
	found, err := v.find(wanted, 0)
	if errors.Is(err, errOutside) || errors.Is(err, fs.ErrNotExist) && len(v.repo.ignored(wanted)) > 0 {
		return v.disk().List(dir)
	}
	var entries map[string]object
	if err == nil {
		entries, err = found.entries()
	}
	if err != nil {
		return nil, nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		switch entry := entries[name]; {
		case entry.isDirectory():
			dirs = append(dirs, name)
		case entry.mode != linkMode || v.linksToFile(path.Join(dir, name)):
			files = append(files, name)
		}
	}
	onDisk, _, _ := v.disk().List(dir) // the directory may be gone
	var untracked []string
	for _, name := range onDisk {
		if entries[name].mode == "" {
			untracked = append(untracked, path.Join(wanted, name))
		}
	}
	for _, ignored := range v.repo.ignored(untracked...) {
		files = append(files, path.Base(ignored))
	}
	slices.Sort(files)
	return files, dirs, nil
}

func (v *Revision) linksToFile(name string) bool {
	file, err := v.Open(name)
	return err == nil && file.Close() == nil
}
