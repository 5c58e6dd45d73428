package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/check"
	"github.com/tfblame/tfblame/internal/config"
)

const (
	settingsFile = ".tfblame.hcl"
	settingsFlag = "config"
)

// A setting gives the flag of its name a value, in each command that has the flag.
type setting struct {
	example string
	// single marks a string, where the others are lists of strings.
	single bool
	// names lists the values that are allowed. Where it is nil, a value is a path from the settings file.
	names func() []string
}

var settings = map[string]setting{
	"fail-on":  {example: `["hazard", "avoidable"]`, names: failOnNames},
	"silence":  {example: `["quoted-reference"]`, names: ruleNames},
	"facts":    {example: `["facts.json"]`},
	"baseline": {example: `"baseline.json"`, single: true},
}

func ruleNames() (names []string) {
	for _, rule := range check.Rules() {
		names = append(names, rule.Name)
	}
	return names
}

// useSettings makes every command take the flags that it was not given from the settings file.
func useSettings(root *cobra.Command) {
	named := root.PersistentFlags().String(settingsFlag, "", "settings `FILE` (default: the nearest "+settingsFile+")")
	root.PersistentPreRunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Lookup("facts") == nil { // a command that reads no plan or configuration has no settings
			return nil
		}
		name := *named
		if !cmd.Flags().Changed(settingsFlag) {
			name = findSettings(startOfSearch(cmd, args))
		}
		if name == "" {
			return nil
		}
		values, err := readSettings(name)
		if err != nil {
			return err
		}
		return applySettings(cmd.Flags(), values)
	}
}

// startOfSearch is the directory that the command works on.
func startOfSearch(cmd *cobra.Command, args []string) string {
	if cmd.Flags().Changed("dir") {
		return cmd.Flags().Lookup("dir").Value.String()
	}
	if dash := cmd.ArgsLenAtDash(); dash > 0 {
		args = args[:dash] // the rest are flags for the plan
	}
	if len(args) == 1 && isDirectory(args[0]) {
		return args[0]
	}
	return "."
}

// findSettings looks in dir and then above it, as far as the top of the repository.
func findSettings(dir string) string {
	for {
		name := filepath.Join(dir, settingsFile)
		if _, err := os.Lstat(name); err == nil {
			return name
		}
		absolute, err := filepath.Abs(dir)
		if _, missing := os.Stat(filepath.Join(dir, ".git")); !errors.Is(missing, fs.ErrNotExist) || err != nil || absolute == filepath.Dir(absolute) {
			return ""
		}
		dir = filepath.Join(dir, "..")
	}
}

func readSettings(name string) (map[string][]string, error) {
	source, err := config.Read(config.Disk("."), name)
	if err != nil {
		return nil, err
	}
	body, err := config.Parse(name, source)
	if err != nil {
		return nil, err
	}
	known := strings.Join(slices.Sorted(maps.Keys(settings)), ", ")
	if len(body.Blocks) > 0 {
		return nil, settingError(body.Blocks[0].TypeRange, "this file takes no blocks, only the settings %s", known)
	}
	values := map[string][]string{}
	for _, key := range slices.Sorted(maps.Keys(body.Attributes)) {
		attribute := body.Attributes[key]
		s, ok := settings[key]
		if !ok {
			return nil, settingError(attribute.NameRange, "there is no setting %q: use %s", key, known)
		}
		if values[key], err = s.read(key, attribute.Expr, filepath.Dir(name)); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (s setting) read(key string, expr hcl.Expression, dir string) ([]string, error) {
	items := []hcl.Expression{expr}
	if !s.single {
		var problems hcl.Diagnostics
		if items, problems = hcl.ExprList(expr); problems.HasErrors() {
			return nil, settingError(expr.Range(), "%s takes a list, as in %[1]s = %s", key, s.example)
		}
	}
	var texts []string
	for _, item := range items {
		v, problems := item.Value(nil)
		if problems.HasErrors() || v.Type() != cty.String || v.IsNull() {
			return nil, settingError(item.Range(), "expected a string in quotes, as in %s = %s", key, s.example)
		}
		text := v.AsString()
		switch {
		case s.names != nil && !slices.Contains(s.names(), text):
			return nil, settingError(item.Range(), "%s does not know %q: use %s", key, text, strings.Join(s.names(), ", "))
		case s.names == nil && !filepath.IsAbs(text):
			text = filepath.Join(dir, text)
		}
		texts = append(texts, text)
	}
	return texts, nil
}

func settingError(at hcl.Range, format string, args ...any) error {
	return fmt.Errorf("%s:%d:%d: %s", at.Filename, at.Start.Line, at.Start.Column, fmt.Sprintf(format, args...))
}

func applySettings(flags *pflag.FlagSet, values map[string][]string) (err error) {
	for key, texts := range values {
		flag := flags.Lookup(key)
		if flag == nil || flag.Changed {
			continue
		}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			err = errors.Join(err, list.Replace(texts))
		} else {
			err = errors.Join(err, flag.Value.Set(texts[0]))
		}
	}
	return err
}
