package terragrunt

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/value"
)

// Run is what a unit's files say about how Terragrunt plans it.
type Run struct {
	// Flags are those of extra_arguments, as far as they can be evaluated.
	Flags []string
	// Backend is the backend's type, or "" where Unread is set or the unit has none.
	Backend string
	// Unread is set where a file that may name a backend cannot be read until init has filled the cache.
	Unread bool
	// WorkingDir is as in config.Unit.
	WorkingDir string
}

// backendInText finds the backend in generated text that cannot be evaluated.
var backendInText = regexp.MustCompile(`\bbackend\s+\\?"(\w+)\\?"|\b(cloud)\s*\{`)

// RunOf reads the unit in dir. What cannot be read is left for Terragrunt to complain of.
func RunOf(dir string) Run {
	r, err := newReader(dir, config.Disk(dir))
	if err != nil {
		return Run{Unread: true}
	}
	files := r.view()
	run := Run{WorkingDir: r.workingDir(files.subdir)}
	run.Backend, run.Unread = r.remoteStateBackend()
	run.Flags = r.flags()
	if run.Backend != "" {
		return run
	}
	for name, file := range files.generated {
		if file.text.IsKnown() || !isConfiguration(name) {
			continue
		}
		if match := backendInText.FindSubmatch(file.At.SliceBytes(file.Source)); match != nil {
			run.Backend = string(match[1]) + string(match[2])
			return run
		}
		run.Unread = true
	}
	cfg, err := Load(dir, config.Options{}, nil)
	if err == nil {
		run.Backend = cfg.Root.BackendType()
	}
	unread := run.Unread || len(r.warnings) > 0 || files.remote != nil || err != nil && !errors.Is(err, config.ErrNoConfiguration)
	run.Unread = run.Backend == "" && run.WorkingDir == "" && unread
	return run
}

// remoteStateBackend gives the backend that remote_state names, unless only a run can tell.
func (r *reader) remoteStateBackend() (backend string, unknown bool) {
	var written hclsyntax.Expression
	for _, f := range r.layers() {
		for _, block := range blocksOf(f.body, "remote_state") {
			written = f.argument(block.Body, "backend")
		}
		if whole := f.argument(f.body, "remote_state"); whole != nil {
			written, _ = r.member(whole, "backend", whole.Range())
		}
	}
	backend, _ = value.Text(r.value(written))
	return backend, !r.value(written).IsKnown()
}

// A fileBlock is a block with the file in which its expressions are resolved.
type fileBlock struct {
	*file
	block *hclsyntax.Block
}

// strings lists the known strings in an argument of the block.
func (b fileBlock) strings(name string) []string {
	return stringsIn(b.reader.value(b.argument(b.block.Body, name)))
}

// extraArguments lists the extra_arguments blocks that may apply to a plan.
func (r *reader) extraArguments() (found []fileBlock) {
	for _, f := range r.layers() {
		for _, settings := range blocksOf(f.body, "terraform") {
			for _, extra := range blocksOf(settings.Body, "extra_arguments") {
				// A block takes the place of an included one with its name.
				found = slices.DeleteFunc(found, func(b fileBlock) bool { return b.file != f && labelOf(b.block) == labelOf(extra) })
				if commands := r.value(f.argument(extra.Body, "commands")); !commands.IsKnown() || slices.Contains(stringsIn(commands), "plan") {
					found = append(found, fileBlock{f, extra})
				}
			}
		}
	}
	return found
}

const varFileFlag = "-var-file="

// flags lists what extra_arguments blocks give to a plan. Of their files of variables it has those
// that exist, each as one flag with an absolute name.
func (r *reader) flags() (flags []string) {
	addFile := func(name string) {
		if name = r.original(r.unit.absolute(name)); exists(r.sources.Files, name) {
			flags = append(flags, varFileFlag+name)
		}
	}
	for _, extra := range r.extraArguments() {
		for arguments := extra.strings("arguments"); len(arguments) > 0; arguments = arguments[1:] {
			switch name, file, joined := strings.Cut(arguments[0], "="); {
			case strings.TrimLeft(name, "-") != "var-file":
				flags = append(flags, arguments[0])
			case joined:
				addFile(file)
			case len(arguments) > 1:
				arguments = arguments[1:]
				addFile(arguments[0])
			}
		}
		for _, file := range slices.Concat(extra.strings("required_var_files"), extra.strings("optional_var_files")) {
			addFile(file)
		}
	}
	return flags
}

// varFiles lists the files that extra_arguments blocks give to a plan.
func (r *reader) varFiles() (names []string) {
	for _, flag := range r.flags() {
		if name, isFile := strings.CutPrefix(flag, varFileFlag); isFile {
			names = append(names, name)
		}
	}
	return names
}
