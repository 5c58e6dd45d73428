package report

import (
	"slices"
	"strings"
	"testing"
)

func TestHeadline(t *testing.T) {
	edit := func(id, confidence string) Cause {
		return Cause{ID: id, Kind: "edit", Verdict: "intended", Confidence: confidence, Blame: &Blame{Uncommitted: true}}
	}
	update := func(address string, causes ...string) Change {
		return Change{Address: address, Action: "update", Causes: causes}
	}
	mixed := func(forcedBy string) *Report {
		r := deferredLookup()
		r.Changes = []Change{{Address: "a.b", Action: "replace", Causes: []string{"c1", "c2"}, Differences: []Difference{
			{Path: "tags", Causes: []string{"c1"}, Forces: forcedBy != "c2"}, {Path: "vpc_id", Causes: []string{"c2"}, Forces: true},
		}}}
		r.Causes[0].Kind, r.Causes[0].Verdict = "drift", "review"
		return r
	}
	failing := func(h Hazard) *Report { return &Report{Hazards: []Hazard{h}} }
	for want, r := range map[string]*Report{
		"No changes.":  {},
		"No findings.": {Command: CommandCheck},
		"2 findings.":  {Command: CommandCheck, Findings: make([]Finding, 2)},

		"The apply will fail. 1 hazard.":                          failing(Hazard{Kind: "name-collision", Confidence: "proven"}),
		"The apply will likely fail. 1 hazard.":                   failing(Hazard{Kind: "later-kind", Error: "No", Confidence: "likely"}),
		"The apply failed in prod. 1 hazard.":                     failing(Hazard{Happened: true, Stack: "prod"}),
		"Planning failed. 1 hazard.":                              {Gap: GapFailed, Hazards: []Hazard{{Kind: "cycle", Happened: true}}},
		"1 hazard.":                                               failing(Hazard{Kind: "lost-child"}),
		"No changes. 2 stacks.":                                   {Stacks: []Stack{{Name: "a"}, {Name: "b"}}},
		"No changes. 1 object was changed outside, and stays so.": {Drift: []KeptDrift{{Address: "a.b"}}},

		"1 of 1 stack failed. No change to a resource was seen. 1 stack.":        {Stacks: []Stack{{Name: "a", Error: "unreadable"}}},
		"The plan is limited to some targets. No change to a resource was seen.": {Unseen: []Unseen{{Kind: UnseenTargeted}}},
		"The plan may do more than is shown. No change to a resource was seen.":  {Unseen: []Unseen{{Kind: UnseenUnread}}},

		"No resource is created, updated or destroyed. The plan changes 1 output.": {Outputs: []Change{{Address: "output.url", Action: "delete"}}},
		"No resource is created, updated or destroyed. The plan runs 1 action, imports 1 object and moves 2 objects.": {
			Actions: make([]Invocation, 1), Imports: make([]Import, 1), Moves: make([]Move, 2),
		},

		"The plan destroys a.b. 1 change, 2 causes. 1 replacement is avoidable.": mixed("c2"),
		"The plan destroys a.b. 1 change, 2 causes. 1 replacement needs review.": mixed("both"),

		"Nothing is deleted or replaced. 1 change, 1 cause. The change comes from 1 edit, which history does not confirm.": {
			Causes: []Cause{edit("c1", "likely")}, Changes: []Change{update("a.b", "c1")},
		},
		"Nothing is deleted or replaced. 1 change, 1 cause. The change comes from 1 edit, which the state confirms.": {
			Causes: []Cause{{ID: "c1", Kind: "edit", Verdict: "intended", Confidence: "proven"}}, Changes: []Change{update("a.b", "c1")},
		},
		"Nothing is deleted or replaced. 2 changes, 2 causes. The changes come from 2 edits, of which history confirms 1.": {
			Causes: []Cause{edit("c1", "likely"), edit("c2", "proven")}, Changes: []Change{update("a.b", "c1"), update("a.c", "c2")},
		},
		"Nothing is deleted or replaced. 2 changes, 2 causes. 1 update needs review. 1 change comes from 1 edit, which history confirms.": {
			Causes:  []Cause{{ID: "c1", Kind: "drift", Verdict: "review", Confidence: "proven"}, edit("c2", "proven")},
			Changes: []Change{update("a.b", "c1"), update("a.c", "c2")},
		},
	} {
		if got := r.Headline(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheOutcomeClaimsNoMoreThanIsKnown(t *testing.T) {
	loss := func(confidence string) Hazard {
		return Hazard{Kind: "data-loss", Address: "a.b", Confidence: confidence}
	}
	done := Hazard{Kind: "data-loss", Address: "a.b", Happened: true}
	guard := func(address string) Hazard { return Hazard{Kind: "deletion-protection", Address: address} }
	failure := Hazard{Kind: "unclassified-error", Address: "a.c", Happened: true}
	deleted := []Change{{Address: "a.b", Action: "delete"}}
	for want, r := range map[string]*Report{
		"The plan destroys a.b. Data is lost.":        {Changes: deleted, Hazards: []Hazard{loss("likely"), loss("proven")}},
		"The plan destroys a.b. Data is likely lost.": {Changes: deleted, Hazards: []Hazard{loss("likely")}},

		"The apply will fail. The plan destroys a.b. Data would be lost.":     {Changes: deleted, Hazards: []Hazard{guard("a.b"), loss("proven")}},
		"The apply will fail. The plan destroys a.b. Data is lost.":           {Changes: deleted, Hazards: []Hazard{guard("a.c"), loss("proven")}},
		"The apply failed. The plan destroys a.b. Data would likely be lost.": {Changes: deleted, Hazards: []Hazard{failure, loss("likely")}},
		"The apply failed. The plan destroys a.b. Data is lost.":              {Changes: deleted, Hazards: []Hazard{failure, done}},
		"Planning failed. The plan would destroy a.b. Data would be lost.":    {Changes: deleted, Hazards: []Hazard{loss("proven")}, Gap: GapFailed},

		"The plan stops managing a.b.":                   {Changes: []Change{{Address: "a.b", Action: "forget"}}},
		"The plan stops managing a.b (old object kept).": {Changes: []Change{{Address: "a.b", Action: "delete", KeepsOld: true}}},
	} {
		if got := newOutline(r, true).outcome(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// pullRequest has a harmless lookup, and edits that tag, loosen and destroy, in that order.
func pullRequest() *Report {
	cause := func(id, verdict, summary, author string) Cause {
		return Cause{
			ID: id, Kind: "edit", Verdict: verdict, Confidence: "proven", Summary: summary,
			Location: at(id+".tf", 4, "x = 1"), Blame: &Blame{Commit: "0123456789", Author: author, Subject: "Work"},
		}
	}
	tag := Difference{Path: "tags.Team", Before: "null", After: `"shop"`, Causes: []string{"tags"}}
	return &Report{
		Causes: []Cause{
			{ID: "lookup", Kind: "deferred-read", Verdict: "avoidable", Confidence: "proven", Summary: "A lookup waits"},
			cause("tags", "intended", "tags.Team is new", "finance"),
			cause("policy", "intended", "The policy has changed", "backend"),
			cause("name", "review", "name has changed", "data"),
		},
		Changes: []Change{
			{Address: "data.a_zone.main", Action: "read", Causes: []string{"lookup"}},
			{Address: "a_queue.jobs", Action: "update", Causes: []string{"tags"}, Differences: []Difference{tag}},
			{
				Address: "a_policy.app", Action: "update", Causes: []string{"policy"},
				Differences: []Difference{{Path: "policy", Before: `"{\"Action…`, After: `"{\"Action…`, Causes: []string{"policy"}, Parts: []Part{
					{Path: "policy.Action", Before: `"s3:GetObject"`, After: `"s3:*"`},
					{Path: "policy.Note", Diff: []string{"  one", "- two", "+ three"}},
				}}},
				Risks: []Risk{{Kind: "wildcard", Path: "policy", Summary: `policy now allows "s3:*"`, Causes: []string{"policy"}}},
			},
			{
				Address: "a_table.orders", Action: "replace", Causes: []string{"tags", "name"},
				Identity:    &Identity{Before: `name = "orders"`, After: `name = "orders-v2"`},
				Differences: []Difference{tag, {Path: "name", Before: `"orders"`, After: `"orders-v2"`, Forces: true, Causes: []string{"name"}}},
			},
		},
		Hazards: []Hazard{{Kind: "data-loss", Address: "a_table.orders", Confidence: "proven", Summary: "a_table.orders is replaced, and its items go with it"}},
	}
}

func TestCausesAreInOrderOfHarm(t *testing.T) {
	var got []string
	for _, s := range newOutline(pullRequest(), true).sections {
		got = append(got, s.ID)
	}
	// The tag is set on the replaced table too, but is not why it is replaced.
	if want := []string{"name", "policy", "tags", "lookup"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestNoFormatApproves(t *testing.T) {
	r := pullRequest()
	r.Causes, r.Changes, r.Hazards = r.Causes[1:2], r.Changes[1:2], nil
	for _, format := range []Format{FormatText, FormatMarkdown, FormatHTML, FormatSARIF} {
		out := render(t, r, Options{Format: format})
		if strings.Contains(out, "All intended") || strings.Contains(out, "INTENDED") || !strings.Contains(out, "shop") {
			t.Errorf("%s approves the edit, or lacks its value:\n%.1000s", format, out)
		}
	}
}

func TestOnlyAlikeHazardsFold(t *testing.T) {
	hazard := func(address, failure string) Hazard {
		return Hazard{Kind: "unclassified-error", Address: address, Happened: true, Error: failure, Location: at("main.tf", 1, "")}
	}
	r := &Report{Hazards: []Hazard{
		hazard("a.b[0]", `creating "one" (id-17): denied`), hazard("a.b[1]", `creating "two" (id-18): denied`),
		hazard("a.b[2]", "creating: too many\nTry later"),
	}}
	text := render(t, r, Options{})
	if strings.Count(text, "HAZARD") != 2 || !strings.Contains(text, "Likewise: a.b[1]\n") || !strings.Contains(text, "too many\n    Try later\n") {
		t.Errorf("got:\n%s", text)
	}
}
