package evidence

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/plan"
)

// Pin is what is known of the version of a provider or of a downloaded module.
type Pin struct {
	// Source is set for a module. Exact is the version that was installed, where that is on record.
	Source, Constraint, Exact string
	// At is the user's line that sets it.
	At hcl.Range
}

// Versions holds the pins of providers by namespace/type, and of the downloaded modules that the
// user's own code calls by address.
type Versions struct{ Providers, Modules map[string]Pin }

// VersionsOf reads the pins of a configuration, or with none those that plan JSON lists.
func VersionsOf(cfg *config.Config, p *plan.Plan) Versions {
	v := Versions{map[string]Pin{}, map[string]Pin{}}
	if cfg == nil {
		for source, constraint := range p.ProviderConstraints {
			v.Providers[source] = Pin{Constraint: constraint}
		}
		for address, call := range p.ModuleCalls {
			v.Modules[address] = Pin{Source: call.Source, Constraint: call.Constraint}
		}
		return v
	}
	for _, module := range cfg.Modules() {
		if !module.Downloaded {
			v.addOwn(module)
		}
	}
	for address, lock := range cfg.Locks {
		_, source, _ := strings.Cut(address, "/")
		pin := v.Providers[source]
		if pin.Exact = lock.Version; pin.Constraint == "" {
			pin.At = lock.At
		}
		v.Providers[source] = pin
	}
	return v
}

func (v Versions) addOwn(module *config.Module) {
	for _, requirement := range module.Requirements {
		if v.Providers[requirement.Source].Constraint == "" {
			v.Providers[requirement.Source] = Pin{Constraint: requirement.Constraint, At: requirement.At}
		}
	}
	for _, call := range module.Calls {
		pin := Pin{Source: config.Text(call.Source), Constraint: config.Text(call.Version), At: CallPlace(call)}
		if call.Child != nil {
			pin.Exact = call.Child.Version
		}
		if !strings.HasPrefix(pin.Source, ".") {
			v.Modules[module.Addr.Child(call.Name, addr.Key{}).String()] = pin
		}
	}
}

// CallPlace is the line of a call that sets its version.
func CallPlace(call *config.Call) hcl.Range {
	if attribute := cmp.Or(call.Version, call.Source); attribute != nil {
		return attribute.SrcRange
	}
	return call.Header
}

var (
	versionNumber = regexp.MustCompile(`\d+(\.\d+)*(-[0-9A-Za-z.]+)?`)
	gitRef        = regexp.MustCompile(`[?&]ref=([^&]+)`)
	// fixedRef matches a commit or a release's tag. Any other ref is taken for a branch.
	fixedRef = regexp.MustCompile(`^[0-9a-f]{7,64}$|\d+\.\d+\.\d+`)
	// credentials matches the parts of a source address that may hold a token.
	credentials = regexp.MustCompile(`(//)[^/@]*@|\?.*`)
)

func (p Pin) ref() string {
	if match := gitRef.FindStringSubmatch(p.Source); match != nil {
		return match[1]
	}
	return ""
}

// String names the version as closely as it is known.
func (p Pin) String() string {
	return cmp.Or(p.Exact, p.Constraint, p.ref(), credentials.ReplaceAllString(p.Source, "$1"))
}

// Number is the exact version, or else the one that the constraint starts from.
func (p Pin) Number() string { return cmp.Or(p.Exact, versionNumber.FindString(p.Constraint)) }

// Floats reports whether init may install another version though the call stays the same.
func (p Pin) Floats() bool {
	if p.Constraint == "" {
		return !fixedRef.MatchString(p.ref())
	}
	return strings.TrimLeft(p.Constraint, "= v") != p.Number()
}

// Moved reports whether the version cannot be the one of an earlier pin.
func (p Pin) Moved(earlier Pin) bool {
	switch {
	case p.Source != earlier.Source:
		return true
	case p.Exact != "" && earlier.Exact != "":
		return p.Exact != earlier.Exact
	case p.Exact != "":
		return earlier.excludes(p.Exact)
	case earlier.Exact != "":
		return p.excludes(earlier.Exact)
	}
	return p.excludes(earlier.Number()) && earlier.excludes(p.Number())
}

func (p Pin) excludes(number string) bool {
	constraint, err := version.NewConstraint(p.Constraint)
	parsed, _ := version.NewVersion(number)
	return err == nil && parsed != nil && !constraint.Check(parsed)
}

// Versions gives a revision's pins. A lock file that git does not hold was read from the present disk, and is no record of the past.
func (r *Revision) Versions() Versions {
	v := VersionsOf(r.Config, nil)
	for source, pin := range v.Providers {
		if lock := r.Config.Lock(source); lock != nil && !r.Tracks(lock.At.Filename) {
			pin.Exact = ""
			v.Providers[source] = pin
		}
	}
	return v
}
