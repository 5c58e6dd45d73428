// Command tfblame names the root cause of every change in a Terraform or OpenTofu plan.
package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/tfblame/tfblame/internal/cli"
)

// headroom is allocated and never touched, so it takes no memory. It raises the heap's goal, which
// spares an ordinary plan any garbage collection, and a large one the many early rounds.
const headroom = 160 << 20

// growth is by how many percent the heap may grow between collections. Most of a large plan stays in
// memory to the end, so Go's default would double the peak for nothing.
const growth = 24

func main() {
	debug.SetGCPercent(growth)
	ballast := make([]byte, headroom)
	code := cli.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	runtime.KeepAlive(ballast)
	os.Exit(code)
}
