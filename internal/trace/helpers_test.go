package trace_test

import (
	"testing"

	"github.com/tfblame/tfblame/internal/casefile"
	"github.com/tfblame/tfblame/internal/config"
)

// load reads a main.tf, which further files may follow as in a case.
func load(t testing.TB, text string) *config.Config {
	t.Helper()
	cfg, err := config.Load(casefile.Parse("", "-- main.tf --\n"+text+"\n").Unpack(t), config.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}
