package fix_test

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/plan/read"
)

var refactorSeeds = flag.String("seeds", "1-4", "the range of seeds for TestRandomRefactors")

// TestRandomRefactors applies a random stack, refactors and edits it, fixes it and applies again.
// No object may reach another's address, and every edit must land. Every object that should survive
// must keep its id and its users, unless the scenario leaves no evidence of which it is.
func TestRandomRefactors(t *testing.T) {
	var first, last uint64
	if _, err := fmt.Sscanf(*refactorSeeds, "%d-%d", &first, &last); err != nil {
		t.Fatalf("-seeds takes FIRST-LAST: %v", err)
	}
	for seed := first; seed <= last; seed++ {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			t.Parallel()
			s := newStack(t, []string{"terraform", "tofu"}[seed%2])
			needProviders(t)
			scene := newScenario(seed)
			t.Logf("%s: %s", s.refactor(scene), strings.Join(scene.steps, "; "))
		})
	}
}

// A stored object is what the test reads of an instance in the state.
type stored struct {
	id    string
	input struct{ Name, Tier, Held string }
}

// refactor plays a scenario, and says whether it was fixed, refused or harmed, or needed no fix.
func (s *stack) refactor(scene *scenario) string {
	s.configure(scene.before)
	s.tf("apply", "-auto-approve")
	old := thingsIn(s.state(), objectsOf(scene.before))
	s.configure(scene.after)
	was, is := byAddress(objectsOf(scene.before)), byAddress(objectsOf(scene.after))
	sizes := map[string]int{}
	for _, o := range was {
		sizes[o.thing] = o.size
	}
	if scene.halfway != nil {
		s.tf("apply", "-auto-approve", "-target="+scene.halfway[0], "-target="+scene.halfway[1])
		redone := is[scene.halfway[1]]
		old[redone.thing], sizes[redone.thing] = s.state()[scene.halfway[1]], redone.size
		// Its user has yet to take the new value.
		user := old[redone.name+"/true"]
		user.input.Held = ""
		old[redone.name+"/true"] = user
	}
	unfixed := s.changes()
	given := s.files(s.dir)
	output := s.fix("--write", "plan.tfplan")
	untouched := maps.Equal(given, s.files(s.dir))
	fixed := s.changes()
	s.tf("apply", "plan.tfplan")
	now := thingsIn(s.state(), objectsOf(scene.after))

	var harms, losses []string
	destroyed := map[string]bool{}
	for from, change := range fixed {
		thing := cmp.Or(was[from].thing, is[from].thing)
		if destroyed[thing] = change.Destroys(); change.MovedFrom != nil && !change.Destroys() && is[change.Addr.String()].thing != thing {
			harms = append(harms, fmt.Sprintf("%s is moved to %s", from, change.Addr))
		}
		if spared := !unfixed[from].Destroys() && is[from].thing == thing; spared && change.Destroys() {
			harms = append(harms, from+" is destroyed only after the fix")
		}
	}
	for _, o := range objectsOf(scene.after) {
		before, existed := old[o.thing]
		after, u := now[o.thing], scene.after[o.unit]
		replaced := o.size != sizes[o.name+"/false"]
		switch {
		case after.id == "":
			harms = append(harms, o.addresses[0]+" is missing")
		case (o.isUser || u.takes("TIER")) && after.input.Tier != o.tier, o.isUser && after.input.Name != o.name,
			existed && replaced && !o.isUser && after.id == before.id:
			harms = append(harms, "the edit of "+o.addresses[0]+" has not landed")
		case !existed || before.id == "" || replaced && !o.isUser:
		case after.id != before.id || destroyed[o.thing], !replaced && before.input.Held != "" && after.input.Held != before.input.Held:
			if losses = append(losses, o.addresses[0]); !scene.unsure[o.unit] {
				s.t.Errorf("%s has lost its object, or the value that it held", o.addresses[0])
			}
		}
	}
	for _, harm := range harms {
		s.t.Error(harm)
	}
	if s.t.Failed() {
		s.t.Logf("before: %q\nafter: %q\n%s", filesOf(scene.before), filesOf(scene.after), output)
	}
	switch {
	case len(harms) > 0:
		return "harmed"
	case len(losses) > 0:
		return "refused"
	case untouched:
		return "nothing to fix"
	}
	return "fixed"
}

func (s *stack) configure(units []unit) {
	for name, text := range filesOf(units) {
		s.write(name, string(hclwrite.Format([]byte(text))))
	}
	s.tf("init")
}

// changes plans, and gives the change of each existing object by its address in the state.
func (s *stack) changes() map[string]*plan.Change {
	s.tf("plan", "-out=plan.tfplan")
	plans, err := read.File(filepath.Join(s.dir, "plan.tfplan"))
	if err != nil {
		s.t.Fatal(err)
	}
	changes := map[string]*plan.Change{}
	for _, change := range plans[0].Changes {
		if change.Before != nil {
			changes[change.OldAddr().String()] = change
		}
	}
	return changes
}

func (s *stack) state() map[string]stored {
	var state struct {
		Resources []struct {
			Module, Type, Name string
			Instances          []struct {
				Key        json.RawMessage `json:"index_key"`
				Attributes struct {
					ID, Result string
					Input      struct {
						Value struct{ Name, Tier, Held string }
					}
				}
			}
		}
	}
	text, err := os.ReadFile(filepath.Join(s.dir, "terraform.tfstate"))
	if err = cmp.Or(err, json.Unmarshal(text, &state)); err != nil {
		s.t.Fatal(err)
	}
	objects := map[string]stored{}
	for _, r := range state.Resources {
		for _, instance := range r.Instances {
			address := strings.TrimPrefix(r.Module+"."+r.Type+"."+r.Name, ".")
			if instance.Key != nil {
				address += "[" + string(instance.Key) + "]"
			}
			// The id of every password is "none".
			objects[address] = stored{instance.Attributes.ID + instance.Attributes.Result, instance.Attributes.Input.Value}
		}
	}
	return objects
}

func thingsIn(state map[string]stored, objects []object) map[string]stored {
	things := map[string]stored{}
	for _, o := range objects {
		if at := slices.IndexFunc(o.addresses, func(address string) bool { return state[address].id != "" }); at >= 0 {
			things[o.thing] = state[o.addresses[at]]
		}
	}
	return things
}

func byAddress(objects []object) map[string]object {
	found := map[string]object{}
	for _, o := range objects {
		for _, address := range o.addresses {
			found[address] = o
		}
	}
	return found
}
