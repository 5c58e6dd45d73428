package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
)

func (l *loader) readManifest() {
	var manifest struct{ Modules []plan.SnapshotModule }
	if l.Snapshot != nil {
		manifest.Modules = l.Snapshot.Modules
	} else {
		name := path.Join(filepath.ToSlash(cmp.Or(os.Getenv("TF_DATA_DIR"), ".terraform")), "modules/modules.json")
		source, err := Read(l.Files, name)
		if err == nil {
			err = json.Unmarshal(source, &manifest)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			l.warn("%s cannot be read: %v.", name, err)
		}
	}
	for _, record := range manifest.Modules {
		l.installed[record.Key] = record
	}
}

func (l *loader) loadCall(call *Call, key string) error {
	caller := call.Module
	record, installed := l.installed[key]
	// OpenTofu can compute a source, and then only the manifest has it.
	source := strings.ReplaceAll(cmp.Or(Text(call.Source), record.Source), `\`, "/")
	local := strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../") || source == "." || source == ".."
	child := &Module{
		Addr: caller.Addr.Child(call.Name, addr.Key{}), Call: call, Downloaded: caller.Downloaded || !local,
		Dir: path.Clean(strings.ReplaceAll(record.Dir, `\`, "/")), Version: record.Version,
	}
	if l.Downloads != nil && child.Downloaded {
		if !l.borrow(child) {
			l.warn("%s is left out: only another version of it is at hand, or none.", child.Addr)
			return nil
		}
	} else if local && l.Snapshot == nil {
		child.Dir, child.Version = path.Join(caller.Dir, source), ""
	} else if !installed {
		l.missing = append(l.missing, child.Addr.String())
		return nil
	}
	if err := checkCycle(child); err != nil {
		return err
	}
	err := l.load(child, key)
	switch {
	case err == nil:
		call.Child = child
	case !errors.Is(err, ErrNoConfiguration):
		return err
	case local:
		l.warn("%s is left out: there are %v in %s.", child.Addr, err, l.config.FileName(child.Dir))
	default:
		l.missing = append(l.missing, child.Addr.String())
	}
	return nil
}

func checkCycle(child *Module) error {
	depth := 0
	for call := child.Call; call != nil; call = call.Module.Call {
		if call.Module.Dir == child.Dir {
			return errorAt(child.Call.Header, "the modules form a cycle: %s calls %s, which led to it", child.Addr, child.Dir)
		}
		if depth++; depth > maxModuleDepth {
			return errorAt(child.Call.Header, "modules are nested deeper than the limit of %d levels", maxModuleDepth)
		}
	}
	return nil
}

// borrow takes a module's files from Downloads, if they are the ones that its call asks for.
func (l *loader) borrow(child *Module) bool {
	installed := l.Downloads.Module(child.Addr)
	if installed == nil || Text(installed.Call.Source) != Text(child.Call.Source) || Text(installed.Call.Version) != Text(child.Call.Version) {
		return false
	}
	child.Dir, child.Version = installed.Dir, installed.Version
	l.directories[installed.Dir] = installed.content
	maps.Copy(l.config.Sources, installed.content.sources)
	return true
}
