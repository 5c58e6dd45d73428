package purpose

import (
	"path"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// Influence says whether a change can alter what a data source answers.
type Influence uint8

// The degrees. A read is rightly deferred at Likely, and its wait is dropped only at None.
const (
	None Influence = iota
	Possible
	Likely
)

// A Read is a data source that waits.
type Read struct {
	Addr addr.Instance
	// Wanted are the attributes that the configuration takes from it. "" stands for all.
	Wanted []string
	// Own says that the depends_on is on the data block itself, and so was written for this read.
	Own bool
}

// Awaits reports whether the influence of a pending change is Likely. It is quick where it is not.
func (s *Stack) Awaits(pending *plan.Change, read Read) bool {
	return (s.RunsScript(pending) || len(s.Facts.Traits(pending.Addr.Type).Files) > 0 || s.looksUpType(read.Addr, pending.Addr.Type)) &&
		s.Influence(pending, read) == Likely
}

// Influence judges a pending change that the read waits for.
func (s *Stack) Influence(pending *plan.Change, read Read) Influence {
	traits, script := s.Facts.Traits(read.Addr.TypeName()), s.RunsScript(pending)
	switch {
	case traits.Pure:
		return None
	case s.sharesFile(pending.Addr, read.Addr):
		return Likely
	case len(traits.Files) > 0:
		return when(script, Likely)
	case s.looksUpType(read.Addr, pending.Addr.Type):
		return s.influenceOfType(pending, read)
	}
	if object := s.LookedUp(read.Addr); object != nil {
		return when(script && read.Own || s.addsTo(pending, object, read.Wanted), Possible)
	}
	asked := s.asked(read.Addr)
	switch {
	case s.asksForSelf(read.Addr):
		return None
	case script && (read.Own || traits.SideEffects):
		return Likely
	case script:
		return Possible
	case s.Facts.Traits(pending.Addr.Type).Signal:
		return None
	case mentions(pending, asked):
		return Possible
	case s.onlyTags(pending):
		return None
	}
	// What one provider makes often shows through another, as a chart's load balancer does.
	opaque := traits.SideEffects || provider(read.Addr.Type) != provider(pending.Addr.Type)
	return when(opaque || read.Own && (pending.Action != plan.Update || lists(read.Addr)), Possible)
}

// Feeds reports whether some later change of the block could alter the answer, and nothing but the
// wait would then hold the read back.
func (s *Stack) Feeds(block *config.Resource, read Read) bool {
	traits, object := s.Facts.Traits(read.Addr.TypeName()), s.LookedUp(read.Addr)
	switch {
	case traits.Pure, s.asksForSelf(read.Addr):
		return false
	case hasScript(block) && (read.Own || traits.SideEffects || len(traits.Files) > 0):
		return true
	case s.RefersTo(read.Addr, block.Addr):
		return false
	case object != nil:
		return object.Addr.Static() == block.Addr
	}
	return slices.ContainsFunc(s.World.Instances(block), func(writer addr.Instance) bool { return s.sharesFile(writer, read.Addr) })
}

func when(condition bool, influence Influence) Influence {
	if condition {
		return influence
	}
	return None
}

func provider(typeName string) string {
	name, _, _ := strings.Cut(typeName, "_")
	return name
}

// lists reports whether a data source has the plural name that providers give to a search.
func lists(read addr.Instance) bool { return strings.HasSuffix(read.Type, "s") }

func (s *Stack) looksUpType(read addr.Instance, typeName string) bool {
	return s.Facts.Reads(read.Type) == typeName || read.Type == typeName+"s"
}

// asksForSelf reports whether a lookup names nothing, as one of the caller's account or region does.
func (s *Stack) asksForSelf(read addr.Instance) bool {
	body := s.World.Body(read)
	return body != nil && len(body.Keys()) == 0 && !lists(read)
}

// influenceOfType judges a change to an object of the type that the read looks up.
func (s *Stack) influenceOfType(pending *plan.Change, read Read) Influence {
	if read.Addr.Type == pending.Addr.Type+"s" {
		return max(Possible, when(pending.Action != plan.Update, Likely))
	}
	object, alters := s.LookedUp(read.Addr), s.altersWanted(pending, read)
	switch {
	case object == pending, s.names(read.Addr, pending):
		return when(alters, Likely)
	case object != nil:
		return None
	}
	return when(alters || pending.Action != plan.Update, Possible)
}

func (s *Stack) altersWanted(pending *plan.Change, read Read) bool {
	if pending.Before == nil || pending.After == nil {
		return true
	}
	answer, _ := s.Tracer.Answers(read.Addr)
	return slices.ContainsFunc(read.Wanted, func(wanted string) bool {
		for key, old := range value.Members(pending.Before.Value()) {
			// The lookup may give the changed value under another name.
			same := wanted == "" || key == addr.NameKey(wanted) || !value.Empty(old) && value.Same(old, value.Attr(answer, wanted))
			if same && !value.Alike(old, value.At(pending.After.Value(), key)) {
				return true
			}
		}
		return false
	})
}

// names reports whether the lookup's plain arguments are those of the object after its change.
func (s *Stack) names(read addr.Instance, pending *plan.Change) bool {
	body, shared := s.World.Body(read), false
	if body == nil {
		return false
	}
	for key, asked := range value.Members(body.Value()) {
		has := value.At(pending.After.Value(), key)
		if _, plain := value.Text(asked); plain && has.IsKnown() && !has.IsNull() {
			if shared = true; !value.Same(asked, has) {
				return false
			}
		}
	}
	return shared
}

// addsTo reports whether the change points at the object, as a route does at its table, and the
// read wants a collection in which that could show.
func (s *Stack) addsTo(pending, object *plan.Change, wanted []string) bool {
	held := slices.Concat(value.Texts(pending.Before.Value()), value.Texts(pending.After.Value()))
	points := slices.ContainsFunc(s.Facts.IDs(object.Addr.Type), func(name string) bool {
		id, _ := value.Text(value.Attr(object.Before.Value(), name))
		return id != "" && slices.Contains(held, id)
	})
	return points && slices.ContainsFunc(wanted, func(name string) bool {
		attribute, has := value.Member(object.Before.Value(), addr.NameKey(name))
		return !has || value.IsCollection(attribute)
	})
}

// asked lists the texts in a lookup's arguments.
func (s *Stack) asked(read addr.Instance) []string {
	if body := s.World.Body(read); body != nil {
		return value.Texts(body.Value())
	}
	return nil
}

// mentions reports whether the change brings or takes away one of the texts.
func mentions(pending *plan.Change, texts []string) bool {
	before, after := value.Texts(pending.Before.Value()), value.Texts(pending.After.Value())
	return slices.ContainsFunc(texts, func(text string) bool {
		return !slices.Contains([]string{"", "true", "false"}, text) && slices.Contains(before, text) != slices.Contains(after, text)
	})
}

func (s *Stack) onlyTags(pending *plan.Change) bool {
	for key, after := range value.Members(pending.After.Value()) {
		if name, _ := key.Name(); !s.holdsTags(pending.Addr.Type, name) && !value.Alike(value.At(pending.Before.Value(), key), after) {
			return false
		}
	}
	return pending.Action == plan.Update
}

// RefersTo reports whether an argument of the lookup takes a value from the block.
func (s *Stack) RefersTo(read addr.Instance, block addr.Resource) bool {
	if body := s.World.Body(read); body != nil {
		for _, source := range body.Sources() {
			if source.Instance.Static() == block {
				return true
			}
		}
	}
	return false
}

// sharesFile reports whether the resource writes a file that the lookup reads, or one in its directory.
func (s *Stack) sharesFile(writer, read addr.Instance) bool {
	written := s.files(writer, s.Facts.Traits(writer.Type).Files)
	if len(written) == 0 {
		return false
	}
	traits := s.Facts.Traits("data." + read.Type)
	if traits.SideEffects && len(traits.Files) == 0 {
		return true // a program may read any file
	}
	return slices.ContainsFunc(s.files(read, traits.Files), func(place string) bool {
		return slices.ContainsFunc(written, func(file string) bool { return holdsFile(place, file) || holdsFile(file, place) })
	})
}

// holdsFile reports whether the file may be the place or lie in it. "." holds any.
func holdsFile(place, file string) bool {
	// An absolute and a relative path cannot be compared without the directory of the plan.
	if path.IsAbs(place) && !path.IsAbs(file) {
		return strings.HasSuffix(place, "/"+file) || strings.HasSuffix(place, "/"+path.Dir(file))
	}
	return place == "." || file == place || strings.HasPrefix(file, place+"/")
}

// files returns the paths in the named arguments of an instance, and "." for one that is not known.
func (s *Stack) files(instance addr.Instance, arguments []string) []string {
	var paths []string
	for _, name := range arguments {
		given := value.Null
		if body := s.World.Body(instance); body != nil {
			given = body.Attr(name).Value()
		} else if s.Plan != nil {
			given = value.Attr(s.Plan.Prior[instance].Value(), name)
		}
		if text, ok := value.Text(given); ok || !given.IsKnown() {
			paths = append(paths, path.Clean(text))
		}
	}
	return paths
}

// LookedUp returns the object of this plan that a data source finds, by the id in its last answer or
// else in its arguments. It is nil if there is none.
func (s *Stack) LookedUp(read addr.Instance) *plan.Change {
	if s.Plan == nil {
		return nil
	}
	answer, _ := s.Tracer.Answers(read)
	if body := s.World.Body(read); answer.IsNull() && body != nil {
		answer = body.Value()
	}
	managed := s.Facts.Reads(read.Type)
	for _, name := range s.Facts.IDs(managed) {
		for _, object := range s.Index.OfType(managed) {
			if id := value.Attr(answer, name); object.Deposed == "" && !value.Empty(id) && value.Same(id, value.Attr(object.Before.Value(), name)) {
				return object
			}
		}
	}
	return nil
}
