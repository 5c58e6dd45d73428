package evidence_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfblame/tfblame/internal/casefile"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/value"
)

func TestRelated(t *testing.T) {
	for _, c := range []struct{ configured, stored, want string }{
		{`["a", "b"]`, `["b", "a"]`, "telling"},
		{`"a,b"`, `"b, a"`, "telling"},
		{`"8.0"`, `"8.0.35"`, "telling"},
		{`"/roles/reader"`, `"/subscriptions/1/roles/reader"`, "telling"},
		{`"example.com"`, `"example.com."`, "telling"},
		{`"{\"a\": 1}"`, `"{\"a\": 1, \"b\": []}"`, "telling"},
		{`"a: 1\nb: 2\n"`, `"b: 2\na: 1\n"`, "telling"},
		{`"app.example.com"`, `"app"`, "weak"},
		{`"Prod"`, `"prod"`, "weak"},
		{`"{\"a\": 1}"`, `"{\"a\": 1, \"b\": 2}"`, "added"},
		{`"web"`, `"web-1"`, ""},
		{`"8.0"`, `"8.01"`, ""},
		{`1`, `1.5`, ""},
		{`""`, `"a.b"`, ""},
		{`["a", "a", "b"]`, `["a", "b", "b"]`, ""},
		{`"{\"a\": 1}"`, `"{\"a\": 2}"`, ""},
		{`"same"`, `"same"`, ""},
	} {
		configured, _ := value.FromJSON(c.configured)
		stored, _ := value.FromJSON(c.stored)
		got := ""
		switch likeness := evidence.Related(configured, stored); {
		case likeness == nil:
		case likeness.Telling:
			got = "telling"
		case likeness.Added:
			got = "added"
		default:
			got = "weak"
		}
		if got != c.want {
			t.Errorf("%s against %s is %q, want %q", c.configured, c.stored, got, c.want)
		}
	}
}

func TestWhatTheRefreshFound(t *testing.T) {
	t.Parallel()
	r := casefile.NewRepo(t)
	r.Commit("Start", "main.tf", "resource \"acme_server\" \"web\" {\n  image  = \"app:1\"\n  labels = { team = \"shop\" }\n  policy = jsonencode({ allow = \"read\" })\n}\n")
	configured := `{"image": "app:1", "labels": {"team": "shop"}, "policy": "{\"allow\":\"read\"}"}`
	for _, c := range [][3]string{
		{`app:1`, `app:1.4`, "likely normalization main.tf:2"},
		{`app:1`, `app:2`, "proven drift main.tf:2"},
		{`"shop"`, `"shop", "owner": "ops"`, "proven drift main.tf:3"},
		{`\"read\"`, `\"read\",\"deny\":[]`, "likely normalization main.tf:4"},
		{`\"read\"`, `\"read\",\"who\":\"anyone\"`, "proven drift main.tf:4"},
	} {
		want(t, r.Dir, planOf(t, object{web, configured, strings.Replace(configured, c[0], c[1], 1), configured}), c[2])
	}
}

func TestAValueThatIsReadBackUnderAnotherArgumentIsOneCause(t *testing.T) {
	t.Parallel()
	r := casefile.NewRepo(t)
	r.Commit("Start", "main.tf", "resource \"acme_table\" \"main\" {\n  route {\n    range   = \"0.0.0.0/0\"\n    gateway = \"nat-0123\"\n  }\n}\n")
	configured, read := `{"route": [{"range": "0.0.0.0/0", "gateway": "nat-0123", "nat": ""}]}`, `{"route": [{"range": "0.0.0.0/0", "gateway": "", "nat": "nat-0123"}]}`
	want(t, r.Dir, planOf(t, object{"acme_table.main", configured, read, configured}), "likely normalization main.tf:4")
}

func TestASiblingThatGivesWhatThePlanRemoves(t *testing.T) {
	t.Parallel()
	r := casefile.NewRepo(t)
	r.Commit("Start", "main.tf", `resource "acme_group" "ops" {
  members = ["first"]
  labels  = {}
}
resource "acme_membership" "second" {
  group  = acme_group.ops.id
  member = "second"
  labels = { team = "shop" }
}
`)
	configured := `{"id": "g-1", "members": ["first"], "labels": {}}`
	sibling := unchanged("acme_membership.second", `{"id": "m-1", "group": "g-1", "member": "second", "labels": {"team": "shop"}}`)
	for _, c := range [][3]string{
		{`"first"`, `"first", "second"`, "likely conflict main.tf:2"},
		{`"first"`, `"first", "third"`, "proven drift main.tf:2"},
		{`{}`, `{"team": "shop"}`, "proven drift main.tf:3"}, // the sibling's labels are its own
	} {
		want(t, r.Dir, planOf(t, object{"acme_group.ops", configured, strings.Replace(configured, c[0], c[1], 1), configured}, sibling), c[2])
	}
}

func TestTwoResourcesForOneObject(t *testing.T) {
	t.Parallel()
	r := casefile.NewRepo(t)
	r.Commit("Start", "main.tf", "resource \"acme_grants\" \"a\" {\n  catalog = \"shop\"\n  group   = \"sales\"\n}\nresource \"acme_grants\" \"b\" {\n  catalog = \"shop\"\n  group   = \"finance\"\n}\n")
	grants := func(id, group string) string {
		return fmt.Sprintf(`{"id": %q, "catalog": "shop", "group": %q}`, id, group)
	}
	flipped := object{"acme_grants.a", grants("1", "sales"), grants("1", "finance"), grants("1", "sales")}
	want(t, r.Dir, planOf(t, flipped, unchanged("acme_grants.b", grants("1", "finance"))), "likely conflict main.tf:3")
	want(t, r.Dir, planOf(t, flipped, unchanged("acme_grants.b", grants("2", "finance"))), "proven drift main.tf:3")
}
