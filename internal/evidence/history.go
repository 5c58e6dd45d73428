package evidence

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"sync"
	"time"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/history"
	"github.com/tfblame/tfblame/internal/index"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
)

// Bounds on one plan's searches. Past them a search stops early, and refutes nothing.
const (
	maxRevisions = 400
	// maxParsed is in bytes of source that differs from all that was parsed before.
	maxParsed = 3 << 20
	// sureRevisions are loaded whatever their size.
	sureRevisions = 12
	maxReadings   = 400_000
)

// Checkout is the repository that holds a configuration, and how to load its other revisions.
type Checkout struct {
	Repo *history.Repo
	// Options are those that loaded the present configuration, and Load takes their like.
	Options config.Options
	Load    func(config.Options) (*config.Config, error)
	// Planned is when the plan was made, or zero where that is not known.
	Planned time.Time
}

// History searches the commits of one configuration for what the state holds. A nil History knows nothing.
type History struct {
	Checkout
	plan   *plan.Plan
	index  *index.Index
	facts  *facts.Facts
	tracer *trace.Tracer

	present, head *Revision
	// hasHead loads HEAD. It is false before the first commit, where HEAD does not load, and where a saved
	// plan is read in a repository that has no such configuration.
	hasHead   func() bool
	revisions map[string]*Revision
	trees     map[[2]string]*hclsyntax.Body
	parsed    int
	readings  int

	applied                map[[2]*Revision]int
	thrice                 map[*Revision][]addr.Instance
	branches               map[string][2]string
	stateOlder, unfinished func() bool
	stoppedSoon            bool
	found                  func(*config.Config)
}

// NewHistory gives nil where there is no checkout. It reads nothing until the first search.
func NewHistory(checkout *Checkout, cfg *config.Config, p *plan.Plan, x *index.Index, known *facts.Facts, tracer *trace.Tracer) *History {
	if checkout == nil {
		return nil
	}
	h := &History{
		Checkout: *checkout, plan: p, index: x, facts: known, tracer: tracer,
		revisions: map[string]*Revision{}, trees: map[[2]string]*hclsyntax.Body{}, applied: map[[2]*Revision]int{}, branches: map[string][2]string{},
		thrice: map[*Revision][]addr.Instance{},
	}
	h.present = NewRevision("", cfg, func(string) *history.Diff { return &history.Diff{Tracked: true} }, func() *trace.World { return tracer.Applied(nil) })
	h.stateOlder, h.unfinished = sync.OnceValue(h.stateIsOlder), sync.OnceValue(h.applyIsUnfinished)
	h.hasHead = sync.OnceValue(func() bool {
		if head, err := checkout.Repo.At("HEAD"); err == nil {
			h.head = h.load(head)
		}
		return h.head != nil && (!h.head.isEmpty() || len(cfg.Stale) == 0)
	})
	return h
}

// OnFound has each revision that a search reports handed to the function first, once. The state holds
// what such a revision gave, so what was secret there still is.
func (h *History) OnFound(found func(*config.Config)) {
	if h != nil {
		h.found = found
	}
}

func (h *History) announce(r *Revision) {
	if r != nil && !r.announced && h.found != nil {
		r.announced = true
		h.found(r.Config)
	}
}

// StoppedEarly reports whether some search met a limit.
func (h *History) StoppedEarly() bool { return h != nil && h.stoppedSoon }

// Tracks reports whether git can know the past of a file.
func (h *History) Tracks(file string) bool { return h.hasHead() && h.head.Tracks(file) }

func (h *History) spent() bool {
	return h.readings > maxReadings || len(h.revisions) > maxRevisions || h.parsed > maxParsed && len(h.revisions) > sureRevisions
}

// at gives a commit near the revision. It is nil where that does not load, or the limits are reached.
func (h *History) at(near *Revision, hash string) *Revision {
	if r, tried := h.revisions[hash]; tried || h.spent() {
		return r
	}
	return h.load(near.git.Other(hash))
}

// before gives the first parent of a commit near the revision, following a root module that the commit moved.
func (h *History) before(near *Revision, e *history.Entry) *Revision {
	if len(e.Parents) == 0 {
		return h.nothing()
	}
	_, tried := h.revisions[e.Parents[0]]
	r := h.at(near, e.Parents[0])
	if !tried && r != nil && r.isEmpty() {
		if moved := r.git.Moved(e.Hash); moved != nil {
			return h.load(moved)
		}
	}
	return r
}

// nothing is what came before the first commit.
func (h *History) nothing() *Revision {
	if h.revisions[""] == nil {
		cfg := Empty()
		h.revisions[""] = NewRevision("", cfg, func(file string) *history.Diff { return history.Compare(nil, h.present.Config.Sources[file]) }, h.world(cfg))
	}
	return h.revisions[""]
}

// Empty stands in for a root module that is not there yet.
func Empty() *config.Config {
	return &config.Config{Root: &config.Module{Dir: "."}, Sources: map[string][]byte{}}
}

func (r *Revision) isEmpty() bool { return len(r.Config.Sources) == 0 }

func (h *History) load(git *history.Revision) *Revision {
	present := h.present.Config
	options, reads := git.Options(present, h.Options), &recorder{Files: git, names: map[string]bool{}}
	options.Files = reads
	// Terragrunt's generated files have their trees altered, so those cannot be shared.
	if present.Terragrunt == nil {
		options.Parse = h.parse
	}
	cfg, err := h.Load(options)
	if errors.Is(err, config.ErrNoConfiguration) || errors.Is(err, fs.ErrNotExist) && present.Terragrunt != nil {
		cfg, err = Empty(), nil
	}
	if h.revisions[git.Hash] = nil; err != nil {
		return nil
	}
	r := NewRevision(fmt.Sprintf("Commit %.7s", git.Hash), cfg, DiffFrom(git, present), h.world(cfg))
	r.git, r.reads, reads.evaluating = git, reads, true
	h.revisions[git.Hash] = r
	return r
}

// DiffFrom compares the files of a commit with the present ones.
func DiffFrom(git *history.Revision, present *config.Config) func(file string) *history.Diff {
	return func(file string) *history.Diff {
		diff, err := git.Diff(file, present.Sources[file])
		if err != nil {
			return &history.Diff{}
		}
		return diff
	}
}

func (h *History) world(cfg *config.Config) func() *trace.World {
	return func() *trace.World { return h.tracer.Earlier(cfg).Applied(nil) }
}

// parse shares the trees of the files that revisions have in common.
func (h *History) parse(name string, source []byte) (*hclsyntax.Body, error) {
	key := [2]string{name, string(source)}
	if body := h.trees[key]; body != nil {
		return body, nil
	}
	if h.head != nil {
		h.parsed += len(source)
	}
	body, err := config.Parse(name, source)
	if err == nil {
		h.trees[key] = body
	}
	return body, err
}

// A recorder notes the files, other than those of modules, that a revision is made from.
type recorder struct {
	config.Files
	names map[string]bool
	// evaluating is set once the modules are loaded. A directory that is listed from then on is listed by fileset.
	evaluating bool
}

func (r *recorder) Open(name string) (io.ReadCloser, error) {
	if r.evaluating || !config.IsModuleFile(path.Base(name)) {
		r.names[name] = true
	}
	return r.Files.Open(name)
}

func (r *recorder) List(dir string) (files, dirs []string, err error) {
	if r.evaluating {
		r.names[dir] = true
	}
	return r.Files.List(dir)
}
