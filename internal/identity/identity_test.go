package identity_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/tfblame/tfblame/internal/identity"
	"github.com/tfblame/tfblame/internal/plan"
)

// Two passwords that look alike. By the order of their names, a would become x and b would become y.
const (
	twoPasswords = `resource "random_password" "x" { length = 20 }; resource "random_password" "y" { length = 20 };`
	twoRenames   = `
		- random_password.a {before = {length = 20, result = "secret-of-a"}}
		- random_password.b {before = {length = 20, result = "secret-of-b"}}
		+ random_password.x {after = {length = 20, result = unknown}}
		+ random_password.y {after = {length = 20, result = unknown}}
	`
	crossed = "random_password.b > random_password.x by users\nrandom_password.a > random_password.y by users"
	twoTied = "tie [random_password.a random_password.b] [random_password.x random_password.y]"
)

func TestUsers(t *testing.T) {
	user := func(expression, stored, planned, want string) story {
		return story{
			main:    twoPasswords + `resource "terraform_data" "u" { input = ` + expression + ` }`,
			changes: twoRenames + `~ terraform_data.u {before = {input = ` + stored + `}, after = {input = ` + planned + `}}`,
			want:    want,
		}
	}
	const x, y = "random_password.x.result", "random_password.y.result"
	const thenElimination = "random_password.b > random_password.x by users\nrandom_password.a > random_password.y by arguments"
	tell(t, map[string]story{
		"none":                   {main: twoPasswords, changes: twoRenames, want: twoTied},
		"one, and what is left":  user(x, `"secret-of-b"`, "unknown", thenElimination),
		"inside a string":        user(`"pg://u:${`+x+`}@db"`, `"pg://u:secret-of-b@db"`, "unknown", thenElimination),
		"hashed":                 user("sha256("+x+")", fmt.Sprintf(`"%x"`, sha256.Sum256([]byte("secret-of-b"))), "unknown", thenElimination),
		"keys of a map":          user("{p = "+x+", q = "+y+"}", `{p = "secret-of-b", q = "secret-of-a"}`, "{p = unknown, q = unknown}", crossed),
		"two places of a string": user(`"${`+x+`}/${`+y+`}"`, `"secret-of-b/secret-of-a"`, "unknown", crossed),
		"elements with names": user(`[{k = "p", v = `+x+`}, {k = "q", v = `+y+`}]`, `[{k = "q", v = "secret-of-a"}, {k = "p", v = "secret-of-b"}]`,
			`[{k = "p", v = unknown}, {k = "q", v = unknown}]`, crossed),
		"a set":                  user("toset(["+x+", "+y+"])", `["secret-of-a", "secret-of-b"]`, "unknown", twoTied),
		"a value that both have": user("random_password.x.length", "20", "20", twoTied),
		"hidden by plan text":    user(x, `"`+plan.Masked+`"`, `"`+plan.MaskedChanged+`"`, twoTied),
		"two objects become one": user("{p = "+x+", q = "+x+"}", `{p = "secret-of-a", q = "secret-of-b"}`, "{p = unknown, q = unknown}", "contested [random_password.a random_password.b] [random_password.x]"),
		"one object becomes two": user("{p = "+x+", q = "+y+"}", `{p = "secret-of-a", q = "secret-of-a"}`, "{p = unknown, q = unknown}", "contested [random_password.a] [random_password.x random_password.y]"),
		"an output": {
			main:    twoPasswords + `output "o" { value = ` + x + ` }`,
			changes: twoRenames + `~ output.o {before = "secret-of-b", after = unknown}`,
			want:    thenElimination,
		},
		"a provider's set": {
			main:    twoPasswords + `resource "aws_instance" "u" { vpc_security_group_ids = [` + x + `, ` + y + `] }`,
			changes: twoRenames + `~ aws_instance.u {before = {vpc_security_group_ids = ["secret-of-a", "secret-of-b"]}, after = {vpc_security_group_ids = unknown}}`,
			want:    twoTied,
		},
		"a user that is renamed too": {
			main: twoPasswords + `resource "terraform_data" "v" { input = {role = "admin", held = ` + x + `} }`,
			changes: twoRenames + `
				- terraform_data.u {before = {input = {role = "admin", held = "secret-of-b"}}}
				+ terraform_data.v {after = {input = {role = "admin", held = unknown}}}`,
			want: thenElimination + "\nterraform_data.u > terraform_data.v by arguments",
		},
		"a user that goes over to a longer password": {
			main: `resource "random_password" "x" { length = 30 }; resource "random_password" "y" { length = 20 }; resource "terraform_data" "u" { input = ` + x + ` }`,
			changes: `
				- random_password.a {before = {length = 20, result = "secret-of-a"}}
				+ random_password.x {after = {length = 30, result = unknown}}
				+ random_password.y {after = {length = 20, result = unknown}}
				~ terraform_data.u {before = {input = "secret-of-a"}, after = {input = unknown}}`,
		},
	})
}

func TestUniqueNames(t *testing.T) {
	group := func(old, fresh, want string) story {
		return story{
			main:    `resource "aws_security_group" "y" {; for_each = toset(["new"]); name = "web"; vpc_id = "vpc-1"; }`,
			changes: `- aws_security_group.x["old"] {` + old + "}\n" + `+ aws_security_group.y["new"] {after = {name = "web", vpc_id = "vpc-1"}, ` + fresh + `}`,
			want:    want,
		}
	}
	tell(t, map[string]story{
		"outweigh a key": group(`before = {name = "web", vpc_id = "vpc-1", tags = {a = "b"}}`, "", `aws_security_group.x["old"] > aws_security_group.y["new"] by name`),
		"outweigh what the provider filled in": {
			main:    `resource "aws_iam_role" "y" { name = "app" }`,
			changes: `- aws_iam_role.x {before = {name = "app", path = "/"}}` + "\n" + `+ aws_iam_role.y {after = {name = "app", path = null}}`,
			want:    "aws_iam_role.x > aws_iam_role.y by name, replaced",
		},
		"another scope":                  group(`before = {name = "web", vpc_id = "vpc-2"}`, "", ""),
		"another provider configuration": group(`before = {name = "web", vpc_id = "vpc-1"}, provider = "aws.west"`, `provider = "aws"`, ""),
		"the provider's identity": {
			main: `resource "acme_thing" "y" {; slug = "shop"; note = "new"; }; resource "acme_thing" "z" {; slug = "blog"; note = "old"; }`,
			changes: `
				- acme_thing.x {before = {slug = "shop", note = "old"}, identity = {slug = "shop", account = "1"}}
				+ acme_thing.y {after = {slug = "shop", note = "new"}}
				+ acme_thing.z {after = {slug = "blog", note = "old"}}`,
			want: "acme_thing.x > acme_thing.y by name",
		},
		"show a change of keys for the other blocks": {
			main: `resource "aws_iam_role" "r" {; for_each = {b = "app"}; name = each.value; }; resource "random_password" "p" {; for_each = {b = 1}; length = 9; }`,
			changes: `
				- aws_iam_role.r["a"] {before = {name = "app"}}
				+ aws_iam_role.r["b"] {after = {name = "app"}}
				- random_password.p["a"] {before = {length = 9}}
				+ random_password.p["b"] {after = {length = 9}}`,
			want: `aws_iam_role.r["a"] > aws_iam_role.r["b"] by name` + "\n" + `random_password.p["a"] > random_password.p["b"] by arguments`,
		},
		"in a scope that is truly new": {
			main: `resource "aws_vpc" "n" { cidr_block = "10.1.0.0/16" }; resource "aws_security_group" "y" {; name = "web"; vpc_id = aws_vpc.n.id; }`,
			changes: `
				+ aws_vpc.n {after = {id = unknown, cidr_block = "10.1.0.0/16"}}
				- aws_security_group.x {before = {name = "web", vpc_id = "vpc-1"}}
				+ aws_security_group.y {after = {name = "web", vpc_id = unknown}}`,
		},
	})
}

func TestArguments(t *testing.T) {
	rename := func(typeName, body, before, after string, paired bool) story {
		s := story{
			main:    fmt.Sprintf(`resource %q "y" {; %s; }`, typeName, body),
			changes: fmt.Sprintf("- %[1]s.x {before = {%s}}\n+ %[1]s.y {after = {%[3]s}}", typeName, before, after),
		}
		if paired {
			s.want = fmt.Sprintf("%[1]s.x > %[1]s.y by arguments", typeName)
		}
		return s
	}
	tell(t, map[string]story{
		"tags and updates do not count": rename("aws_subnet", `cidr_block = "10.0.0.0/24"; map_public_ip_on_launch = true; tags = {Name = "y"}`,
			`cidr_block = "10.0.0.0/24", availability_zone = "a", map_public_ip_on_launch = false, tags = {Name = "x"}`,
			`cidr_block = "10.0.0.0/24", availability_zone = unknown, map_public_ip_on_launch = true, tags = {Name = "y"}`, true),
		"a forcing argument differs":    rename("random_id", "byte_length = 8", "byte_length = 4", "byte_length = 8", false),
		"a forcing argument is dropped": rename("random_id", "byte_length = 4", `byte_length = 4, keepers = {a = "b"}`, "byte_length = 4, keepers = null", false),
		"a forcing map loses a key":     rename("random_id", `byte_length = 4; keepers = {a = "b"}`, `byte_length = 4, keepers = {a = "b", c = "d"}`, `byte_length = 4, keepers = {a = "b"}`, false),
		"the difference is ignored": rename("random_id", `byte_length = 4; prefix = "n"; lifecycle { ignore_changes = [prefix] }`,
			`byte_length = 4, prefix = "o"`, `byte_length = 4, prefix = "n"`, true),
		"elements in another order":   rename("terraform_data", `triggers_replace = ["a", "b"]`, `triggers_replace = ["b", "a"]`, `triggers_replace = ["a", "b"]`, true),
		"another element":             rename("terraform_data", `triggers_replace = ["a", "b"]`, `triggers_replace = ["a", "c"]`, `triggers_replace = ["a", "b"]`, false),
		"nothing in common":           rename("terraform_data", `input = "b"`, `input = "a"`, `input = "b"`, false),
		"mostly the same":             rename("terraform_data", `input = {app = "a", tier = "b"}`, `input = {app = "a", tier = "c"}`, `input = {app = "a", tier = "b"}`, true),
		"another name":                rename("terraform_data", `input = {name = "a", tier = "b"}`, `input = {name = "c", tier = "b"}`, `input = {name = "a", tier = "b"}`, false),
		"named after its label":       rename("terraform_data", `input = {login = "y@co", tier = "b"}`, `input = {login = "x@co", tier = "b"}`, `input = {login = "y@co", tier = "b"}`, false),
		"a string of an unknown type": rename("acme_thing", `zone = "z"; host = "a"`, `zone = "z", host = "b"`, `zone = "z", host = "a"`, false),
		"a tag of an unknown type":    rename("acme_thing", `zone = "z"; tags = {a = "b"}`, `zone = "z", tags = {a = "c"}`, `zone = "z", tags = {a = "b"}`, true),
		"without a configuration": {
			changes: "- random_id.x {before = {byte_length = 4}}\n+ random_id.y {after = {byte_length = 4}}",
			want:    "random_id.x > random_id.y by arguments",
		},
		"a user that is much like what it uses": {
			main: `resource "terraform_data" "x" { input = {app = "a"} }; resource "terraform_data" "y" { input = {app = "a", held = terraform_data.x.id} }`,
			changes: `
				- terraform_data.a {before = {id = "1", input = {app = "a", held = "2"}}}
				- terraform_data.b {before = {id = "2", input = {app = "a"}}}
				+ terraform_data.x {after = {input = {app = "a"}}}
				+ terraform_data.y {after = {input = {app = "a", held = unknown}}}`,
			want: "terraform_data.b > terraform_data.x by arguments\nterraform_data.a > terraform_data.y by arguments",
		},
		"tags tell look-alikes apart": {
			main: `resource "aws_kms_key" "x" { tags = {For = "logs", Team = "new"} }; resource "aws_kms_key" "y" { tags = {For = "data", Team = "new"} }`,
			changes: `
				- aws_kms_key.a {before = {tags = {For = "data", Team = "old"}}}
				- aws_kms_key.b {before = {tags = {For = "logs", Team = "old"}}}
				+ aws_kms_key.x {after = {tags = {For = "logs", Team = "new"}}}
				+ aws_kms_key.y {after = {tags = {For = "data", Team = "new"}}}`,
			want: "aws_kms_key.b > aws_kms_key.x by arguments\naws_kms_key.a > aws_kms_key.y by arguments",
		},
	})
}

func TestLookAlikesThatAreNoRename(t *testing.T) {
	tell(t, map[string]story{
		"one key for another": {
			main: `resource "random_password" "p" {; for_each = toset(["v2"]); length = 9; }; resource "terraform_data" "u" { input = random_password.p["v2"].result }`,
			changes: `
				- random_password.p["v1"] {before = {length = 9, result = "secret-one"}}
				+ random_password.p["v2"] {after = {length = 9, result = unknown}}
				~ terraform_data.u {before = {input = "secret-one"}, after = {input = unknown}}`,
		},
		"green for blue": {
			main: `resource "random_password" "blue" {; count = 0; length = 9; }; resource "random_password" "green" {; count = 1; length = 9; }`,
			changes: `
				- random_password.blue[0] {before = {length = 9}}
				+ random_password.green[0] {after = {length = 9}}`,
		},
		"a block goes, and someone joins a for_each": {
			main: `resource "random_password" "p" {; for_each = toset(["ann", "bob", "db"]); length = 9; }`,
			changes: `
				- random_password.db {before = {length = 9}}
				- random_password.legacy {before = {length = 9}}
				+ random_password.p["bob"] {after = {length = 9}}
				+ random_password.p["db"] {after = {length = 9}}`,
			want: `random_password.db > random_password.p["db"] by arguments`,
		},
		"someone leaves a for_each, and a block comes": {
			main: `resource "random_password" "p" {; for_each = toset(["ann"]); length = 9; }; resource "random_password" "db" { length = 9 }`,
			changes: `
				- random_password.p["bob"] {before = {length = 9}}
				+ random_password.db {after = {length = 9}}`,
		},
		"a user does without, and a new one needs a password": {
			main: `resource "random_password" "y" { length = 9 }; resource "terraform_data" "u" {}; resource "terraform_data" "v" { input = random_password.y.result }`,
			changes: `
				- random_password.x {before = {length = 9, result = "secret-one"}}
				+ random_password.y {after = {length = 9, result = unknown}}
				~ terraform_data.u {before = {input = "secret-one"}, after = {input = null}, uses = ["random_password.x"]}
				+ terraform_data.v {after = {input = unknown}}`,
		},
		"one service for another": {
			main: `resource "random_password" "y" { length = 9 }; resource "terraform_data" "v" { input = {host = "cache", held = random_password.y.result} }`,
			changes: `
				- random_password.x {before = {length = 9, result = "secret-one"}}
				+ random_password.y {after = {length = 9, result = unknown}}
				- terraform_data.u {before = {input = {host = "crm", held = "secret-one"}}, uses = ["random_password.x"]}
				+ terraform_data.v {after = {input = {host = "cache", held = unknown}}}`,
		},
		"a user that stays, for another person": {
			main: `resource "random_password" "bob" { length = 9 }; resource "terraform_data" "u" { input = {login = "bob", held = random_password.bob.result} }`,
			changes: `
				- random_password.ann {before = {length = 9, result = "secret-one"}}
				+ random_password.bob {after = {length = 9, result = unknown}}
				~ terraform_data.u {before = {input = {login = "ann", held = "secret-one"}}, after = {input = {login = "bob", held = unknown}}}`,
		},
		"one tenant for another": {
			main:  `module "y" {; source = "./child"; host = "cache"; }`,
			child: `variable "host" {}; resource "random_password" "p" { length = 9 }; resource "terraform_data" "u" { input = var.host }`,
			changes: `
				- module.x.random_password.p {before = {length = 9}}
				- module.x.terraform_data.u {before = {input = "crm"}}
				+ module.y.random_password.p {after = {length = 9}}
				+ module.y.terraform_data.u {after = {input = "cache"}}`,
		},
		"a count that shrinks as it is renamed": {
			main: `resource "random_password" "y" {; count = 1; length = 9; }`,
			changes: `
				- random_password.x[0] {before = {length = 9}}
				- random_password.x[1] {before = {length = 9}}
				+ random_password.y[0] {after = {length = 9}}`,
			want: "tie [random_password.x[0] random_password.x[1]] [random_password.y[0]]",
		},
	})
}

func TestSiblings(t *testing.T) {
	tell(t, map[string]story{
		"two calls of one module": {
			main:  `module "x" {; source = "./child"; role = "two"; size = 9; }; module "y" {; source = "./child"; role = "one"; size = 12; }`,
			child: `variable "role" {}; variable "size" {}; resource "aws_iam_role" "r" { name = var.role }; resource "random_password" "p" { length = var.size }`,
			changes: `
				- module.a.aws_iam_role.r {before = {name = "one"}}
				- module.a.random_password.p {before = {length = 9}}
				- module.b.aws_iam_role.r {before = {name = "two"}}
				- module.b.random_password.p {before = {length = 9}}
				+ module.x.aws_iam_role.r {after = {name = "two"}}
				+ module.x.random_password.p {after = {length = 9}}
				+ module.y.aws_iam_role.r {after = {name = "one"}}
				+ module.y.random_password.p {after = {length = 12}}`,
			want: `
				module.b.aws_iam_role.r > module.x.aws_iam_role.r by name
				module.b.random_password.p > module.x.random_password.p by siblings
				module.a.aws_iam_role.r > module.y.aws_iam_role.r by name
				module.a.random_password.p > module.y.random_password.p by siblings, replaced`,
		},
		"a count of the same size": {
			main: `resource "random_password" "y" {; count = 2; length = 9; }`,
			changes: `
				- random_password.x[0] {before = {length = 9}}
				- random_password.x[1] {before = {length = 9}}
				+ random_password.y[0] {after = {length = 9}}
				+ random_password.y[1] {after = {length = 9}}`,
			want: "random_password.x[0] > random_password.y[0] by arguments\nrandom_password.x[1] > random_password.y[1] by arguments",
		},
	})
}

func TestHistory(t *testing.T) {
	block := func(label, note string) string {
		return fmt.Sprintf(`resource "random_password" %q {; length = 20; %s; };`, label, note)
	}
	const kept = `resource "terraform_data" "kept" {};`
	const byHistory = "random_password.b > random_password.x by history\nrandom_password.a > random_password.y by history"
	tell(t, map[string]story{
		"in place": {earlier: block("b", "") + kept + block("a", ""), main: block("x", "") + kept + block("y", ""), changes: twoRenames, want: byHistory},
		"a body outweighs the place": {
			earlier: block("a", "# admin") + block("b", "# reader"), main: block("x", "# reader") + block("y", "# admin"), changes: twoRenames, want: byHistory,
		},
		"sorted anew, and edited": {
			earlier: block("a", "# admin; # secret") + block("b", "# reader; # secret"), main: block("x", "# reader") + block("y", "# admin"), changes: twoRenames, want: twoTied,
		},
		"elsewhere": {earlier: block("a", "") + block("b", "") + kept, main: kept + block("x", "") + block("y", ""), changes: twoRenames, want: twoTied},
		"users outweigh it": {
			earlier: block("a", "") + block("b", ""),
			main:    block("x", "") + block("y", "") + `resource "terraform_data" "u" { input = random_password.x.result }`,
			changes: twoRenames + `~ terraform_data.u {before = {input = "secret-of-b"}, after = {input = unknown}}`,
			want:    "random_password.b > random_password.x by users\nrandom_password.a > random_password.y by arguments",
		},
	})
}

// manyRenames relabels n blocks, in the reverse order. body and attributes give those of the i-th.
func manyRenames(n int, body, before, after func(i int) string) story {
	var main, changes strings.Builder
	for i := range n {
		fmt.Fprintf(&main, "resource \"terraform_data\" \"new%d\" { %s }\n", i, body(i))
		fmt.Fprintf(&changes, "- terraform_data.old%d {before = {id = \"id-%d\", %s}}\n", n-i, i, before(i))
		fmt.Fprintf(&changes, "+ terraform_data.new%d {after = {id = unknown, %s}}\n", i, after(i))
	}
	return story{main: main.String(), changes: changes.String()}
}

func distinctInput(i int) string { return fmt.Sprintf(`input = "v%d"`, i) }

func TestManyRenames(t *testing.T) {
	const n = 100
	link := func(first, format string) func(int) string {
		return func(i int) string {
			if i == 0 {
				return first
			}
			return strings.ReplaceAll(format, "N", fmt.Sprint(i-1))
		}
	}
	const start = `triggers_replace = "start"`
	for name, s := range map[string]story{
		"distinct": manyRenames(n, distinctInput, distinctInput, distinctInput),
		"a chain":  manyRenames(n, link(start, "triggers_replace = terraform_data.newN.id"), link(start, `triggers_replace = "id-N"`), link(start, "triggers_replace = unknown")),
	} {
		found := identity.Find(s.input(t))
		for i := range n {
			if got, want := found.OldAddresses()[instance(t, fmt.Sprint("terraform_data.new", i))].Name, fmt.Sprint("old", n-i); got != want {
				t.Fatalf("%s: new%d was %q, not %s", name, i, got, want)
			}
		}
	}
	same := func(int) string { return `input = "v"` }
	found := identity.Find(manyRenames(n, same, same, same).input(t))
	if len(found.Renames) > 0 || len(found.Ties) != 1 || len(found.Ties[0].Old) != n || len(found.Ties[0].New) != n {
		t.Errorf("look-alikes: got %v", describe(found))
	}
}

func BenchmarkRenames(b *testing.B) {
	same := func(int) string { return `input = "v"` }
	for _, n := range []int{300, 3000} {
		for name, attributes := range map[string]func(int) string{"distinct": distinctInput, "alike": same} {
			in := manyRenames(n, attributes, attributes, attributes).input(b)
			b.Run(fmt.Sprint(name, n), func(b *testing.B) {
				for b.Loop() {
					identity.Find(in)
				}
			})
		}
	}
}
