package facts

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// validate finds an entry that lacks what its kind needs, and so would never apply.
func (in *file) validate() error {
	return cmp.Or(
		each("blockings", in.Blockings, func(b *Blocking) error {
			return need("type target blocker link", b.Type, b.Target, b.Blocker, b.Link)
		}),
		each("uniqueNames", in.UniqueNames, func(n *UniqueName) error { return need("type argument", n.Type, n.Argument) }),
		each("stores", in.Stores, func(s *Store) error { return need("type holds", s.Type, s.Holds) }),
		each("protections", in.Protections, func(p *Protection) error {
			return need("type argument value", p.Type, p.Argument, p.Value)
		}),
		each("abandonments", in.Abandonments, func(a *Abandonment) error {
			return need("type argument value", a.Type, a.Argument, a.Value)
		}),
		each("lostChildren", in.LostChildren, func(l *LostChild) error {
			return need("parent target child link", l.Parent, l.Target, l.Child, l.Link)
		}),
		each("rejectedUpdates", in.RejectedUpdates, func(r *RejectedUpdate) error { return need("type argument", r.Type, r.Argument) }),
		each("applyErrors", in.ApplyErrors, (*ApplyError).validate),
		each("respellings", in.Respellings, (*Respelling).validate),
		each("shapes", in.Shapes, func(s *Shape) error { return need("type attribute sample", s.Type, s.Attribute, s.Sample) }),
		each("ownerships", in.Ownerships, func(o *Ownership) error {
			return need("parent argument child link target", o.Parent, o.Argument, o.Child, o.Link, o.Target)
		}),
		each("rivals", in.Rivals, func(r *Rival) error {
			return need("type other keys owns", r.Type, r.Other, strings.Join(r.Keys, ""), r.Owns)
		}),
		each("attachments", in.Attachments, func(a *Attachment) error {
			return need("child link type childArgument childAttribute parentArgument",
				a.Child, a.Link, a.Type, a.ChildArgument, a.ChildAttribute, a.ParentArgument)
		}),
		each("traits", in.Traits, func(t *typeTraits) error { return need("type", t.Type) }),
		each("defaultTags", in.DefaultTags, func(d *DefaultTags) error {
			return need("for provider own", d.For, strings.Join(d.Provider, ""), d.Own)
		}),
		each("ignoreTags", in.IgnoreTags, func(i *IgnoreTags) error { return need("for block keys", i.For, i.Block, i.Keys) }),
		each("tagBlocks", in.TagBlocks, func(t *Tags) error { return need("type argument", t.Type, t.Argument) }),
		each("versionChanges", in.VersionChanges, (*VersionChange).validate),
	)
}

func each[T any](kind string, entries []*T, validate func(*T) error) error {
	for i, entry := range entries {
		if entry == nil {
			return fmt.Errorf("entry %d of %s is null", i+1, kind)
		}
		if err := validate(entry); err != nil {
			return fmt.Errorf("entry %d of %s: %w", i+1, kind, err)
		}
	}
	return nil
}

// need takes the names of fields, with spaces between, and then their values.
func need(names string, values ...string) error {
	if i := slices.Index(values, ""); i >= 0 {
		return fmt.Errorf("%q is missing", strings.Fields(names)[i])
	}
	return nil
}

func oneOf(name, given string, allowed ...string) error {
	if slices.Contains(allowed, given) {
		return nil
	}
	return fmt.Errorf("%s is %q, which is none of %s", name, given, strings.Join(allowed, ", "))
}

func (e *ApplyError) validate() error {
	if e.Pattern == nil {
		return need("pattern", "")
	}
	return cmp.Or(
		oneOf("hazard", e.Hazard, "blocked-destroy", "name-collision", "deletion-protection", "rejected-update"),
		oneOf("during", e.During, "create", "update", "delete"),
	)
}

func (r *Respelling) validate() error {
	if _, known := rules[r.Rule]; !known {
		return oneOf("rule", r.Rule, slices.Sorted(maps.Keys(rules))...)
	}
	switch {
	case r.Type != "" && r.Argument == "":
		return need("argument", "")
	case r.Written == nil && (r.Perpetual || r.Rule == ruleReplace || r.Rule == ruleMoved || r.Rule == ruleAlias):
		return need("written", "")
	case r.StoredAs == nil && r.Rule == ruleAlias:
		return need("storedAs", "")
	case r.Perpetual && (r.Type == "" || len(r.When) > 0):
		return errors.New(`"perpetual" needs a type, and cannot go with "when"`)
	case (r.MoveTo == "") == (r.Rule == ruleMoved):
		return errors.New(`"moveTo" and the rule "moved" go together`)
	}
	return nil
}

func (v *VersionChange) validate() error {
	if err := need("provider since summary", v.Provider, v.Since, v.Summary); err != nil {
		return err
	}
	if parseVersion(v.Since) == nil {
		return fmt.Errorf("since is %q, which is no version such as 5.0.0", v.Since)
	}
	return nil
}
