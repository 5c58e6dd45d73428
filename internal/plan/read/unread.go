package read

import (
	"fmt"
	"slices"

	"github.com/tfblame/tfblame/internal/plan"
)

// maxUnread bounds the list. One entry is enough to say that a plan was not seen whole.
const maxUnread = 5

// unread records something in the input that the reader does not know. A later release may use
// it for anything, so no reader passes over such a thing in silence. The words hold no value.
func unread(p *plan.Plan, format string, args ...any) {
	if len(p.Unread) >= maxUnread {
		return
	}
	if what := fmt.Sprintf(format, args...); !slices.Contains(p.Unread, what) {
		p.Unread = append(p.Unread, what)
	}
}
