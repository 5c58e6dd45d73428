package main

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// rootFiles holds one directory a root. The files beside the directories belong to those that are applied to a mock.
//
//go:embed roots
var rootFiles embed.FS

// root is a root configuration: its files by name, as text and as syntax.
type root struct {
	name   string
	files  map[string][]byte
	bodies []*hclsyntax.Body // in the order of the files' names
	offline
}

const offlineFile = "offline.json"

// offline describes a root whose state is made up, and lists the mutations that take knowledge of it.
type offline struct {
	// Filled gives the form of a made-up value, by "type.attribute". NAME stands for the object's name.
	Filled map[string]string
	Edits  []listedEdit
	Stored []listedValue
	// Hazards are those that can be real here, each as "kind type".
	Hazards []string

	madeUp bool
}

func rootNames() []string {
	mains, _ := fs.Glob(rootFiles, "roots/*/main.tf") // the pattern is well formed
	for i, main := range mains {
		mains[i] = path.Base(path.Dir(main))
	}
	return mains
}

func loadRoot(name string) (*root, error) {
	if !slices.Contains(rootNames(), name) {
		return nil, fmt.Errorf("no root named %q; there are %v", name, rootNames())
	}
	files, dir := map[string][]byte{}, "roots/"+name
	err := fs.WalkDir(rootFiles, dir, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[strings.TrimPrefix(file, dir+"/")], err = rootFiles.ReadFile(file)
		}
		return err
	})
	settings, madeUp := files[offlineFile]
	delete(files, offlineFile)
	if err == nil && !madeUp {
		files["providers.tf"], err = rootFiles.ReadFile("roots/providers.tf")
	}
	if err != nil {
		return nil, err
	}
	r, err := parseRoot(name, files)
	if err != nil || !madeUp {
		return r, err
	}
	r.madeUp = true
	return r, json.Unmarshal(settings, &r.offline)
}

func parseRoot(name string, files map[string][]byte) (*root, error) {
	r := &root{name: name, files: files}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		if ext := path.Ext(file); ext != ".tf" && ext != ".tfvars" {
			continue
		}
		parsed, diags := hclsyntax.ParseConfig(files[file], file, hcl.InitialPos)
		if diags.HasErrors() {
			return nil, diags
		}
		r.bodies = append(r.bodies, parsed.Body.(*hclsyntax.Body))
	}
	return r, nil
}

// blocks returns the top-level blocks of the given types.
func (r *root) blocks(types ...string) (found []*hclsyntax.Block) {
	for _, body := range r.bodies {
		for _, block := range body.Blocks {
			if slices.Contains(types, block.Type) {
				found = append(found, block)
			}
		}
	}
	return found
}

// place is a byte of a file, as the file is before any edit.
type place struct {
	File   string `json:"file"`
	Offset int    `json:"offset"`
}

func startOf(at hcl.Range) place { return place{at.Filename, at.Start.Byte} }

// edit replaces the text at a place.
type edit struct {
	place
	Old string `json:"old"`
	New string `json:"new"`
}

func (e edit) overlaps(other edit) bool {
	return e.File == other.File && e.Offset <= other.Offset+len(other.Old) && other.Offset <= e.Offset+len(e.Old)
}

func (r *root) replace(at hcl.Range, text string) edit {
	return edit{startOf(at), string(at.SliceBytes(r.files[at.Filename])), text}
}

// find returns the first place in the file that has the text.
func (r *root) find(file, text string) place {
	return place{file, bytes.Index(r.files[file], []byte(text))}
}

// line says where a place stands once the edits are made.
func (r *root) line(at place, edits []edit) int {
	line := 1 + bytes.Count(r.files[at.File][:at.Offset], []byte("\n"))
	for _, e := range edits {
		if e.File == at.File && e.Offset < at.Offset {
			line += strings.Count(e.New, "\n") - strings.Count(e.Old, "\n")
		}
	}
	return line
}

// edited returns the root's files with the edits made.
func (r *root) edited(edits []edit) map[string][]byte {
	files := maps.Clone(r.files)
	for _, e := range slices.SortedFunc(slices.Values(edits), func(a, b edit) int { return b.Offset - a.Offset }) {
		files[e.File] = slices.Replace(bytes.Clone(files[e.File]), e.Offset, e.Offset+len(e.Old), []byte(e.New)...)
	}
	return files
}

func writeFiles(dir string, files map[string][]byte) error {
	for name, text := range files {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o750); err != nil {
			return err
		}
		if err := os.WriteFile(file, text, 0o600); err != nil {
			return err
		}
	}
	return nil
}
