package cli

import (
	"os"
	"path/filepath"
)

// fromHere names a directory from the working directory, with forward slashes.
func fromHere(dir string) string {
	here, _ := filepath.Abs(".")
	there, _ := filepath.Abs(dir)
	if way, err := filepath.Rel(here, there); err == nil {
		dir = way
	}
	return filepath.ToSlash(dir)
}

func isDirectory(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}
