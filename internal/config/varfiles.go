package config

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// The search for files that a -var-file may have named is bounded, since the root can be anywhere.
const (
	candidateDepth = 3
	maxCandidates  = 200
	maxSearched    = 500 // directories
)

// siblingNames are the usual names of a directory of tfvars files beside the root module.
var siblingNames = []string{"config", "configs", "env", "environments", "envs", "tfvars", "variables", "vars"}

func isVarFile(name string) bool {
	return strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".tfvars")
}

func (l *loader) readVarFiles() error {
	c := l.config
	names, _, _ := l.Files.List(".") // a plan can be read with no directory
	var automatic []string
	for _, name := range []string{"terraform.tfvars", "terraform.tfvars.json"} {
		if slices.Contains(names, name) {
			automatic = append(automatic, name)
		}
	}
	for _, name := range names {
		if strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".auto.tfvars") {
			automatic = append(automatic, name)
		}
	}
	var loaded []*VarFile
	for _, name := range automatic {
		if file, err := l.varFile(name); err != nil {
			l.warn("A file of variables is left out: %v.", err)
		} else {
			file.Auto = true
			loaded = append(loaded, file)
		}
	}
	for _, name := range l.VarFiles {
		file, err := l.varFile(name)
		if err != nil {
			return fmt.Errorf("reading a file of variables: %w", err)
		}
		file.Auto, file.Given = true, true
		loaded = append(loaded, file)
	}
	for _, name := range l.candidates() {
		if slices.ContainsFunc(loaded, func(file *VarFile) bool { return file.Name == c.FileName(name) }) {
			continue
		}
		// One that cannot be read, such as an encrypted one, was not given to Terraform either.
		if file, err := l.varFile(name); err == nil {
			c.VarFiles = append(c.VarFiles, file)
		}
	}
	c.VarFiles = append(c.VarFiles, loaded...)
	l.findPassed(loaded)
	return nil
}

// findPassed follows Terraform's order of precedence: the environment, the files that load by
// default, then each -var and -var-file in turn.
func (l *loader) findPassed(loaded []*VarFile) {
	if l.Invocation == nil {
		return
	}
	passed := map[string]string{}
	for _, name := range l.Invocation.Environment {
		passed[name] = "the environment variable TF_VAR_" + name
	}
	overrideBy := func(file *VarFile) {
		for name := range file.Values {
			delete(passed, name)
		}
	}
	for _, file := range loaded {
		overrideBy(file)
	}
	for _, flag := range l.Invocation.Flags {
		if flag.File == "" {
			passed[flag.Variable] = "-var " + flag.Where
		} else if i := slices.IndexFunc(loaded, func(file *VarFile) bool { return file.Name == l.config.FileName(flag.File) }); i >= 0 {
			overrideBy(loaded[i])
		}
	}
	l.config.Passed = passed
}

func (l *loader) varFile(name string) (*VarFile, error) {
	source, err := l.config.ReadFile(name)
	if err != nil {
		return nil, err
	}
	name = l.config.FileName(name)
	body, err := parse(name, source, literalShape)
	if err != nil {
		return nil, err
	}
	return &VarFile{Name: name, Values: body.Attributes}, nil
}

// candidates finds tfvars files near the root module, but not those of another module.
func (l *loader) candidates() (found []string) {
	// Where all the flags of the run are known, a file that they do not name was not passed.
	if len(l.config.Root.Variables) == 0 || l.Invocation != nil && !l.Invocation.Wrapped {
		return nil
	}
	if l.Downloads != nil { // only the files that are still there can matter, and a search of git is slow
		for _, file := range l.Downloads.VarFiles {
			found = append(found, file.Name)
		}
		return found
	}
	type place struct {
		dir   string
		depth int
	}
	queue := []place{{".", 0}, {"..", candidateDepth}}
	for _, name := range siblingNames {
		queue = append(queue, place{"../" + name, 1})
	}
	for i := 0; i < min(len(queue), maxSearched); i++ {
		at := queue[i]
		files, dirs, _ := l.Files.List(at.dir)
		if i > 0 && len(configurationFiles(files, true)) > 0 {
			continue
		}
		for _, name := range files {
			if isVarFile(name) && len(found) < maxCandidates {
				found = append(found, path.Join(at.dir, name))
			}
		}
		for _, name := range dirs {
			if at.depth < candidateDepth && !strings.HasPrefix(name, ".") && name != "node_modules" {
				queue = append(queue, place{path.Join(at.dir, name), at.depth + 1})
			}
		}
	}
	return found
}
