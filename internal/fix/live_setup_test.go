package fix_test

import (
	"path/filepath"
	"strings"
	"testing"
)

const countedUsers = `variable "names" {}

resource "terraform_data" "user" {
  count            = length(var.names)
  triggers_replace = var.names[count.index]
}
`

func TestOtherCallersAreNamedAndSpared(t *testing.T) {
	t.Parallel()
	s := newStack(t, "terraform")
	top, root := s.dir, "module \"users\" {\n  source = \"../modules/users\"\n  names  = [\"ann\", \"bob\"]\n}\n"
	s.write("modules/users/main.tf", countedUsers)
	s.write("prod/main.tf", root)
	s.write("staging/main.tf", root)
	s.dir = filepath.Join(top, "staging")
	s.tf("init")
	s.tf("workspace", "new", "blue")
	s.tf("workspace", "select", "default")
	s.tf("apply", "-auto-approve")
	s.change("main.tf", `"ann", `, "")
	s.plan()
	before := s.files(top)
	says(t, s.fix("--write", "plan.tfplan"), "root ../prod and workspace blue", "--allow-shared")
	same(t, "the files", before, s.files(top))
	says(t, s.fix("--write", "--allow-shared", "plan.tfplan"), "It is not proven for root ../prod")
	says(t, s.files(top)["modules/users/main.tf"], "for_each")
}

func TestTrialsGetEphemeralVariables(t *testing.T) {
	for _, tool := range []string{"terraform", "tofu"} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			s := newStack(t, tool)
			s.write("main.tf", "variable \"token\" {\n  type      = string\n  ephemeral = true\n}\n\nresource \"terraform_data\" \"stamp\" {\n  input = timestamp()\n}\n")
			s.write("token.tfvars", `token = "hunter2"`)
			s.tf("apply", "-auto-approve", "-var=token=hunter2")
			s.plan("-var=token=hunter2")
			says(t, s.fix("plan.tfplan"), "No value for required variable", "does not keep the ephemeral token")
			says(t, s.fix("plan.tfplan", "--", "-var-file=token.tfvars"), "Fix (proven)")
			says(t, s.fix("--", "-var", "token=hunter2"), "Fix (proven)")
		})
	}
}

func TestTrialsRunUnderEnforcedEncryption(t *testing.T) {
	const encryption = `key_provider "pbkdf2" "main" {
  passphrase = "a passphrase that is long enough"
  iterations = 200000
}
method "aes_gcm" "main" {
  keys = key_provider.pbkdf2.main
}
state {
  method   = method.aes_gcm.main
  enforced = true
}
`
	for _, place := range []string{"file", "environment"} {
		t.Run(place, func(t *testing.T) {
			t.Parallel()
			s, main := newStack(t, "tofu"), "resource \"terraform_data\" \"stamp\" {\n  input = timestamp()\n}\n"
			if place == "file" {
				main += "terraform {\nencryption {\n" + encryption + "}\n}\n"
			} else {
				s.env = append(s.env, "TF_ENCRYPTION="+encryption)
			}
			s.write("main.tf", main)
			s.tf("apply", "-auto-approve")
			s.plan()
			says(t, s.fix("--write", "plan.tfplan"), "Fix (proven)")
			same(t, "the mentions of enforced", strings.Count(main, "enforced"), strings.Count(s.files(s.dir)["main.tf"], "enforced"))
			same(t, "the fixed plan", nil, s.plan())
		})
	}
}
