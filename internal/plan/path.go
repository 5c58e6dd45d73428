package plan

import "github.com/tfblame/tfblame/internal/addr"

// Path leads into an object of the plan.
type Path = addr.Path

// Attr is the path through the given names.
func Attr(names ...string) Path { return addr.Attr(names...) }
