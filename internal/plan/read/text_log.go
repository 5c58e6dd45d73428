package read

import (
	"regexp"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
)

var (
	progressLine = regexp.MustCompile(`^` + addressPattern + `(?: \((?:deposed object |deposed |destroy deposed )?([0-9a-f]{8})\))?: ` +
		`(Refreshing state\.\.\.|Preparing import\.\.\.|(?:Creating|Modifying|Destroying|Reading)\.\.\.|Still (?:creating|modifying|destroying|reading)\.\.\.|` +
		`(?:Creation|Modifications|Destruction|Read) complete)(.*)$`)
	shownID = regexp.MustCompile(`\[id=(.*?)(?:, \w+ elapsed)?\]$|\(ID: (.*?)(?:, \w+ elapsed)?\)$`)
)

// verbs maps the first letters of a progress line's verb or noun to its action.
var verbs = map[string]plan.Action{"crea": plan.Create, "modi": plan.Update, "dest": plan.Delete, "read": plan.Read}

type operationKey struct {
	addr   addr.Instance
	action plan.Action
}

func (r *textReader) progress(line string) bool {
	if !strings.Contains(line, ": ") {
		return false
	}
	match := progressLine.FindStringSubmatch(line)
	if match == nil {
		return false
	}
	address := shownAddress(match[1])
	if address == nil {
		return true
	}
	phrase, still := strings.CutPrefix(match[3], "Still ")
	var id string
	if shown := shownID.FindStringSubmatch(match[4]); shown != nil {
		id, r.legacy = shown[1]+shown[2], r.legacy || shown[2] != ""
		// These lines shorten a long id in its middle.
		if (still || r.legacy) && strings.Contains(id, "...") {
			id = ""
		}
	}
	if phrase == "Preparing import..." {
		r.planning()
		r.run.importIDs[*address] = id
		return true
	}
	r.addOperation(plan.Operation{
		Addr: *address, Deposed: match[2], ID: id,
		Action: verbs[strings.ToLower(phrase[:4])], Done: strings.HasSuffix(phrase, "complete"),
	}, still)
	return true
}

// addOperation records a step of a run. One with no action is a refresh. A continued one may have started earlier.
func (r *textReader) addOperation(op plan.Operation, continued bool) {
	planned := r.run.planned[instanceObject{addr: op.Addr}] != nil
	applying := len(r.run.log.Operations) > 0 && !r.run.ended
	if op.Action == "" || op.Action == plan.Read && !applying && (!planned || r.run.ended) {
		r.planning()
		if r.run.refreshing = true; op.Deposed == "" && (op.Action == "" || op.Done) {
			r.run.Prior[op.Addr] = objectWithID(op.ID)
		}
		return
	}
	if r.run.ended && !continued && !op.Done {
		r.endRun()
	}
	log, key := &r.run.log, operationKey{op.Addr, op.Action}
	index, started := r.run.started[key]
	if !started || !continued && !op.Done || log.Operations[index].Done && !op.Done {
		r.run.started[key] = len(log.Operations)
		log.Operations = append(log.Operations, op)
		return
	}
	earlier := &log.Operations[index]
	if earlier.Done = op.Done; earlier.ID == "" {
		earlier.ID = op.ID
	}
}

func objectWithID(id string) *plan.Object {
	if id == "" {
		return plan.NewObject(cty.EmptyObjectVal)
	}
	return plan.NewObject(cty.ObjectVal(map[string]cty.Value{"id": cty.StringVal(id)}))
}
