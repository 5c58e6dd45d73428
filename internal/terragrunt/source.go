package terragrunt

import (
	"cmp"
	"crypto/sha1" // Terragrunt names its cache with it
	"encoding/base64"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/value"
)

// sourceArgument gives the source of the unit's module, evaluated, or nil if it has none.
func (r *reader) sourceArgument() (source *hclsyntax.Attribute) {
	for _, f := range r.layers() {
		for _, settings := range blocksOf(f.body, "terraform") {
			if written := settings.Body.Attributes["source"]; written != nil {
				evaluated := *written
				evaluated.Expr = literal(r.value(f.definition(written)), written.Expr.Range())
				source = &evaluated
			}
		}
	}
	return source
}

// view works out which files Terragrunt would put in the working directory.
func (r *reader) view() *view {
	own := r.sources.FileName(r.original(r.dir))
	v := &view{sources: r.sources, unit: own, module: own, generated: map[string]*generated{}}
	if source := r.sourceArgument(); source != nil {
		var pkg string
		pkg, v.subdir = splitSource(config.Text(source))
		v.module = r.sources.FileName(r.original(path.Join(r.unit.absolute(pkg), v.subdir)))
		if _, _, err := r.sources.Files.List(v.module); pkg == "" || err != nil && !strings.HasPrefix(pkg, ".") {
			v.module, v.remote = path.Join(config.SourceDir, v.subdir), source
		}
	}
	for _, f := range r.layers() {
		f.addGenerated(v)
	}
	return v
}

// splitSource parts a source at the double slash, after which comes the module's place in the package.
func splitSource(source string) (pkg, subdir string) {
	source, _, _ = strings.Cut(strings.TrimPrefix(source, "file://"), "?")
	scheme := 0
	if i := strings.Index(source, "://"); i >= 0 {
		scheme = i + len("://")
	}
	pkg, subdir, _ = strings.Cut(source[scheme:], "//")
	return source[:scheme] + pkg, strings.TrimPrefix(path.Clean("/"+subdir), "/")
}

func (f *file) addGenerated(v *view) {
	r := f.reader
	origin := func(attribute *hclsyntax.Attribute) config.Template {
		return config.Template{Source: r.sources.Sources[attribute.SrcRange.Filename], At: attribute.Expr.Range()}
	}
	for _, block := range blocksOf(f.body, "generate") {
		name, known := f.text(block.Body, "path")
		rule, _ := f.text(block.Body, "if_exists")
		contents := block.Body.Attributes["contents"]
		if name = path.Clean(name); !known || contents == nil || r.value(f.argument(block.Body, "disable")).RawEquals(cty.True) {
			continue
		}
		if rule != "skip" || !exists(r.sources.Files, v.name(name)) {
			v.generated[name] = &generated{origin(contents), r.value(f.definition(contents))}
		}
	}
	for _, block := range blocksOf(f.body, "remote_state") {
		setting := block.Body.Attributes["generate"]
		if name, known := value.Text(value.At(r.value(f.definition(setting)), addr.NameKey("path"))); known {
			v.generated[path.Clean(name)] = &generated{origin(setting), value.Unknown}
		}
	}
}

// workingDir finds the newest copy of the module in the cache, which is laid out as
// UNIT-HASH/SOURCE-HASH/SUBDIR.
func (r *reader) workingDir(subdir string) (newest string) {
	var configured string
	for _, f := range r.layers() {
		name, _ := f.text(f.body, "download_dir")
		configured = cmp.Or(name, configured)
	}
	cache := filepath.Join(r.sources.Dir, cacheName)
	units := subdirectories(cache)
	if shared := cmp.Or(os.Getenv("TG_DOWNLOAD_DIR"), os.Getenv("TERRAGRUNT_DOWNLOAD"), configured); shared != "" {
		hash := sha1.Sum([]byte(r.unit.dir()))
		units = []string{filepath.Join(r.unit.absolute(shared), base64.RawURLEncoding.EncodeToString(hash[:]))}
	}
	var latest time.Time
	for _, unit := range units {
		for _, source := range subdirectories(unit) {
			dir := filepath.Join(source, filepath.FromSlash(subdir))
			if info, err := os.Stat(filepath.Join(dir, unitFile)); err == nil && info.ModTime().After(latest) {
				newest, latest = dir, info.ModTime()
			}
		}
	}
	return newest
}

func subdirectories(dir string) []string {
	_, names, _ := config.Disk(dir).List(".") // a missing directory has none
	for i, name := range names {
		names[i] = filepath.Join(dir, name)
	}
	return names
}

func repositoryOf(dir string) (string, bool) {
	for ; dir != path.Dir(dir); dir = path.Dir(dir) {
		if _, err := os.Lstat(path.Join(dir, ".git")); err == nil {
			return dir, true
		}
	}
	return "", false
}
