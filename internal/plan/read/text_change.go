package read

import (
	"regexp"
	"strings"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
)

// addressPattern matches an address loosely: spaces may stand only inside a key.
const addressPattern = `((?:[^\s\["]|\["(?:[^"\\]|\\.)*"\]|\[[^\]"]*\])+)`

var (
	headerLine = regexp.MustCompile(`^#\s+` + addressPattern + `(?: \(deposed object (\w+)\))? ((?:will|must|is|has|was) .*)$`)
	// blockLine opens a resource. GitHub Actions masks the brace when a secret has one on a line of its own.
	blockLine = regexp.MustCompile(`^(?:([-+.]/[-+.]|<=|[-+~!.±∓])\s+)?(resource|data) "([^"]+)" "([^" ]+)"? +(\{\}?|\*\*\*)(?:\s+#.*)?$`)
	// anyBlockLine opens a block of any kind.
	anyBlockLine = regexp.MustCompile(`^(?:\S{1,3}\s+)?([a-z_]+) "[^"]+" "[^"]+" \{$`)
	knownBlocks  = setOf("resource data ephemeral")

	importedNote = regexp.MustCompile(`^\(imported from "(.*)"\)$`)
	bareKey      = regexp.MustCompile(`\[([^\]"]*[^\]"\d][^\]"]*)\]`)
	legacyIndex  = regexp.MustCompile(`\.(\d+)$`)
	movedNote    = regexp.MustCompile(`^\(moved from (.+)\)$`)
	removedBlock = regexp.MustCompile(`^\(because ` + addressPattern + ` is not in configuration\)`)
)

// header is what the comment above a resource says.
type header struct {
	address string
	drift   bool
	// deferred is set on a change that a later plan will make.
	deferred bool
	change   plan.Change
}

// phrases are matched by prefix, in this order.
var phrases = []struct {
	text   string
	action plan.Action
	reason plan.Reason
	drift  bool
}{
	{text: "will be created", action: plan.Create},
	{text: "will be updated", action: plan.Update},
	{text: "will be destroyed", action: plan.Delete},
	{text: "will be read", action: plan.Read},
	{text: "must be replaced", action: plan.Replace, reason: plan.CannotUpdate},
	{text: "is tainted", action: plan.Replace, reason: plan.Tainted},
	{text: "will be replaced, as requested", action: plan.Replace, reason: plan.Requested},
	{text: "will be replaced due to changes in replace_triggered_by", action: plan.Replace, reason: plan.Triggered},
	{text: "will be replaced", action: plan.Replace},
	{text: "will no longer be managed", action: plan.Forget},
	{text: "will be removed from", action: plan.Forget},
	{text: "will be imported", action: plan.NoOp},
	{text: "has moved to ", action: plan.NoOp},
	{text: "has changed", action: plan.Update, drift: true},
	{text: "has been changed", action: plan.Update, drift: true},
	{text: "has been deleted", action: plan.Delete, drift: true},
}

var noteReasons = []struct {
	text   string
	reason plan.Reason
}{
	{"(because resource ", plan.WrongRepetition},
	{"(because index ", plan.CountIndex},
	{"(because key ", plan.EachKey},
	{"(because enabled is false", plan.EnabledFalse},
	{"(config refers to values not yet known", plan.ConfigUnknown},
	{"(depends on a resource or a module with changes pending", plan.DependencyPending},
	{"(config will be reloaded to verify a check block", plan.CheckNested},
}

var symbols = map[string]plan.Change{
	"+": {Action: plan.Create}, "-": {Action: plan.Delete}, "~": {Action: plan.Update}, "!": {Action: plan.Update},
	"<=": {Action: plan.Read}, ".": {Action: plan.Forget},
	"-/+": {Action: plan.Replace}, "+/-": {Action: plan.Replace, CreateFirst: true},
	"∓": {Action: plan.Replace}, "±": {Action: plan.Replace, CreateFirst: true},
	"./+": {Action: plan.Replace, KeepsOld: true}, "+/.": {Action: plan.Replace, CreateFirst: true, KeepsOld: true},
}

func parseHeader(line string) (header, bool) {
	if !strings.HasPrefix(line, "#") || strings.HasPrefix(line, "# (") {
		return header{}, false
	}
	match := headerLine.FindStringSubmatch(line)
	if match == nil || !strings.Contains(match[1], ".") {
		return header{}, false
	}
	if match[3] == "was deferred" {
		return header{address: match[1], deferred: true}, true
	}
	for _, phrase := range phrases {
		rest, ok := strings.CutPrefix(match[3], phrase.text)
		if !ok {
			continue
		}
		h := header{address: match[1], drift: phrase.drift, change: plan.Change{Action: phrase.action, Reason: phrase.reason, Deposed: match[2]}}
		h.change.KeepsOld = phrase.action == plan.Replace && strings.Contains(rest, " will not be destroyed")
		h.change.Importing = phrase.text == "will be imported"
		if phrase.text == "has moved to " {
			h.address, h.change.MovedFrom = rest, shownAddress(match[1])
		}
		return h, true
	}
	return header{}, false
}

// shownAddress also takes keys whose quotes a shell ate, and the a.b.0 of old releases. It gives nil for no address.
func shownAddress(text string) *addr.Instance {
	instance, err := addr.ParseInstance(text)
	if err != nil {
		instance, err = addr.ParseInstance(legacyIndex.ReplaceAllString(bareKey.ReplaceAllString(text, `["$1"]`), "[$1]"))
	}
	if err != nil {
		return nil
	}
	return &instance
}

func (h *header) addNote(note string) {
	for _, known := range noteReasons {
		if strings.HasPrefix(note, known.text) {
			h.change.Reason = known.reason
			return
		}
	}
	if match := movedNote.FindStringSubmatch(note); match != nil {
		h.change.MovedFrom = shownAddress(match[1])
	} else if match := removedBlock.FindStringSubmatch(note); match != nil {
		h.change.Reason = plan.NoResourceConfig
		if _, err := addr.ParseModule(match[1]); err == nil {
			h.change.Reason = plan.NoModule
		}
	} else if rest, ok := strings.CutPrefix(note, "(because "); ok && strings.Contains(rest, " was moved to ") {
		from, _, _ := strings.Cut(rest, " was moved to ")
		h.change.Reason, h.change.MovedFrom = plan.NoMoveTarget, shownAddress(from)
	} else if match := importedNote.FindStringSubmatch(note); match != nil {
		h.change.Importing, h.change.ImportID = true, match[1]
	} else if strings.Contains(note, "imported") {
		h.change.Importing = true
	}
}

// change reads one resource. A paste may lack its header or its body.
func (r *textReader) change() bool {
	h, headed := parseHeader(r.peek())
	if headed {
		r.next()
		r.notes(&h)
	} else if match := headerLine.FindStringSubmatch(r.peek()); match != nil && r.run.listing() {
		if address := shownAddress(match[1]); address != nil && address.Mode != addr.Ephemeral {
			unread(r.run.Plan, "that %s %.60s", address, match[3])
			r.next()
			r.notes(&h)
			r.skipBlock()
			return true
		}
	}
	if h.deferred {
		r.run.Deferred = true
		r.skipBlock()
		return true
	}
	block := blockLine.FindStringSubmatch(r.peek())
	if !headed && block == nil {
		return false
	}
	change, address := &h.change, shownAddress(h.address)
	guessed := address == nil
	if block != nil {
		symbol := symbols[block[1]]
		if change.CreateFirst, change.KeepsOld = symbol.CreateFirst, change.KeepsOld || symbol.KeepsOld; !headed {
			change.Action = symbol.Action
		}
		if guessed {
			address = shownAddress(strings.TrimPrefix(block[2]+".", "resource.") + block[3] + "." + block[4])
		}
		if r.next(); block[5] == "{}" {
			fillUnshown(change)
		} else {
			readBody(&r.cursor, change, block[5] == "***")
		}
	} else if startsWithMarker(r.peek()) {
		readBody(&r.cursor, change, false)
	} else {
		fillUnshown(change)
	}
	if change.Action == "" && len(change.ReplacePaths) > 0 { // the paste starts after the symbol
		change.Action = plan.Replace
	}
	switch {
	case change.Action == "": // configuration, not a change
		return true
	case address == nil:
		r.run.Incomplete = true
		return true
	case h.drift:
		r.planning()
		r.run.Drift = append(r.run.Drift, change)
		change.Addr = *address
	default:
		change.Addr = *address
		r.addChange(change)
		if change.Importing && change.ImportID == "" {
			change.ImportID = r.run.importIDs[*address]
		}
	}
	r.run.Incomplete = r.run.Incomplete || guessed
	return true
}

// skipBlock passes over the block that starts at the next line, if one does.
func (r *textReader) skipBlock() {
	if anyBlockLine.MatchString(r.peek()) {
		r.next()
		readBody(&r.cursor, &plan.Change{}, false)
	}
}

func (r *textReader) notes(h *header) {
	for r.more() {
		line := r.peek()
		isNote := line == "" || isEllipsis(line) || strings.HasPrefix(line, "#") || strings.HasPrefix(line, "(because ")
		if !isNote || isLandmark(line) || projectLine.MatchString(line) {
			return
		}
		h.addNote(strings.TrimLeft(line, "# "))
		r.next()
	}
}
