package funcs

import (
	"encoding/base64"
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/tfblame/tfblame/internal/config"
)

const (
	maxHashedSize = 1 << 30
	maxListed     = 100_000 // names that one fileset looks at
)

func files(cfg *config.Config) table {
	if cfg == nil || cfg.Files == nil {
		return nil
	}
	disk := tree{cfg}
	all := table{
		"file":       ofFile(cty.String, disk.text),
		"filebase64": ofFile(cty.String, disk.base64),
		"fileexists": ofFile(cty.Bool, disk.exists),
		"fileset":    define(cty.Set(cty.String), disk.glob, cty.String, cty.String),
	}
	for name, digest := range digests {
		all["file"+name] = ofFile(cty.String, func(name string) (cty.Value, error) { return disk.hash(name, digest) })
	}
	return all
}

// ofFile makes a function that looks at each file once. A file in the home directory of whoever
// planned gives an unknown.
func ofFile(result cty.Type, read func(name string) (cty.Value, error)) function.Function {
	var readings sync.Map
	return define(result, func(args []cty.Value) (cty.Value, error) {
		name := path.Clean(args[0].AsString())
		if strings.HasPrefix(name, "~") {
			return cty.UnknownVal(result), nil
		}
		stored, _ := readings.LoadOrStore(name, sync.OnceValues(func() (cty.Value, error) { return read(name) }))
		reading, _ := stored.(func() (cty.Value, error))
		return reading()
	}, cty.String)
}

type tree struct{ *config.Config }

func (t tree) text(name string) (cty.Value, error) {
	content, err := t.ReadFile(name)
	if err == nil && !utf8.Valid(content) {
		err = errors.New("the file is not UTF-8")
	}
	return cty.StringVal(string(content)), err
}

func (t tree) base64(name string) (cty.Value, error) {
	content, err := config.Read(t.Files, name)
	return cty.StringVal(base64.StdEncoding.EncodeToString(content)), err
}

func (t tree) exists(name string) (cty.Value, error) {
	file, err := t.Files.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return cty.False, nil
	}
	if err != nil {
		return cty.NilVal, err
	}
	return cty.True, file.Close()
}

func (t tree) hash(name string, digest digest) (cty.Value, error) {
	file, err := t.Files.Open(name)
	if err != nil {
		return cty.NilVal, err
	}
	defer func() { _ = file.Close() }()
	content := &io.LimitedReader{R: file, N: maxHashedSize + 1}
	sum, err := digest.of(content)
	if content.N == 0 {
		return cty.NilVal, errTooLarge
	}
	return cty.StringVal(sum), err
}

func (t tree) glob(args []cty.Value) (cty.Value, error) {
	root, pattern := args[0].AsString(), strings.TrimPrefix(path.Clean(args[1].AsString()), "/")
	if !doublestar.ValidatePattern(pattern) {
		return cty.NilVal, doublestar.ErrBadPattern
	}
	start, _ := doublestar.SplitPattern(pattern)
	var found []cty.Value
	listed := 0
	for queue := []string{start}; len(queue) > 0; queue = queue[1:] {
		names, dirs, _ := t.Files.List(path.Join(root, queue[0])) // a missing directory holds no match
		if listed += len(names) + len(dirs); listed > maxListed {
			return cty.NilVal, errTooLarge
		}
		for _, name := range names {
			if name = path.Join(queue[0], name); doublestar.MatchUnvalidated(pattern, name) {
				found = append(found, cty.StringVal(name))
			}
		}
		for _, dir := range dirs {
			if dir = path.Join(queue[0], dir); strings.Contains(pattern, "**") || strings.Count(dir, "/") < strings.Count(pattern, "/") {
				queue = append(queue, dir)
			}
		}
	}
	if len(found) == 0 {
		return cty.SetValEmpty(cty.String), nil
	}
	return cty.SetVal(found), nil
}
