// Command tfblame names the root cause of every change in a Terraform or OpenTofu plan.
package main

import (
	"os"
	"runtime"

	"github.com/tfblame/tfblame/internal/cli"
)

// headroom is allocated and never touched, so it takes no memory. It raises the heap's goal, which
// spares an ordinary plan any garbage collection, and a large one the many early rounds.
const headroom = 32 << 20

func main() {
	ballast := make([]byte, headroom)
	code := cli.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	runtime.KeepAlive(ballast)
	os.Exit(code)
}
