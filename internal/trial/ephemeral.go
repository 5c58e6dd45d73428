package trial

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/value"
)

// PassEphemeral hands the ephemeral variables of a run on to the trials. A saved plan keeps only
// their names. Those in TF_VAR_ settings and in files that load by default arrive by themselves.
func (c *Copy) PassEphemeral(run Run) error {
	all, err := run.allFlags()
	names := c.origin.EphemeralVariables
	for _, name := range names {
		c.secrets = append(c.secrets, os.Getenv("TF_VAR_"+name))
	}
	for _, f := range all {
		switch name, given, _ := strings.Cut(f.value, "="); {
		case f.name == "var" && slices.Contains(names, name):
			c.passed, c.secrets = append(c.passed, "-var="+f.value), append(c.secrets, given)
		case f.name == "var-file":
			file := f.value
			if !filepath.IsAbs(file) {
				file, _ = filepath.Abs(filepath.Join(run.Dir, file))
			}
			if values, sets := valuesIn(file, names); sets {
				c.passed, c.secrets = append(c.passed, "-var-file="+file), append(c.secrets, values...)
			}
		}
	}
	for _, pattern := range []string{"terraform.tfvars*", "*.auto.tfvars*"} {
		files, _ := filepath.Glob(filepath.Join(c.scratch, c.root, pattern))
		for _, file := range files {
			values, _ := valuesIn(file, names)
			c.secrets = append(c.secrets, values...)
		}
	}
	return err
}

// valuesIn returns the texts that a file of variables gives the named ones, and whether it sets any.
func valuesIn(file string, names []string) (texts []string, sets bool) {
	source, _ := os.ReadFile(file) // a file that cannot be read sets nothing
	body, err := config.Parse(filepath.Base(file), source)
	if err != nil {
		return nil, false
	}
	for _, name := range names {
		if attribute := body.Attributes[name]; attribute != nil {
			given, _ := attribute.Expr.Value(nil)
			texts, sets = append(texts, value.Texts(given)...), true
		}
	}
	return texts, sets
}

// OnlyVariables reports whether every flag is a -var or a -var-file.
func OnlyVariables(args []string) bool {
	return !slices.ContainsFunc(parseFlags(args, ""), func(f flag) bool { return f.name != "var" && f.name != "var-file" })
}
